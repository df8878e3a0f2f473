"""How long `referee similar` takes on a class, and how planted copies rank against honest pairs."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.support import bots, copies

PLANTED = {
    **{disguise: (1, [disguise]) for disguise in copies.DISGUISES},
    "all of those": (1, copies.DISGUISES),
    "a third, with all of those": (1 / 3, copies.DISGUISES),
}


def make_class(folder, size, length):
    """Half of it writes Python. Each language has one copy with every disguise, and one partial."""
    languages = [
        each for other in copies.SYNTAXES if other != "python" for each in ("python", other)
    ]
    plan = [("python", kind) for kind in copies.DISGUISES]
    plan += [(language, kind) for language in copies.SYNTAXES for kind in list(PLANTED)[-2:]]
    planted = {}
    for number, (language, kind) in enumerate(plan):
        share, disguises = PLANTED[kind]
        original = copies.functions(language, f"original {number}", length)
        taken = original[: round(length * share)]
        own = copies.functions(language, f"copier {number}", length - len(taken))
        bots.write_folder(folder / f"original{number}", copies.bot(language, original))
        bots.write_folder(folder / f"copy{number}", copies.bot(language, taken + own, disguises))
        planted[frozenset((f"original{number}", f"copy{number}"))] = kind
    for number in range(size - 2 * len(plan)):
        language = languages[number % len(languages)]
        written = copies.functions(language, number, length * (number % 10 > 0))
        bots.write_folder(folder / f"honest{number}", copies.bot(language, written))
    return planted


@click.command()
@click.option("--size", default=150, help="Submissions.")
@click.option("--length", default=50, help="Functions that each adds to its starter.")
def main(size, length):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        planted = make_class(folder, size, length)
        lines = sum(path.read_text().count("\n") for path in folder.rglob("*.*"))
        started = time.perf_counter()
        command = [sys.executable, "-m", "referee", "similar", scratch, "--json"]
        pairs = json.loads(subprocess.check_output(command))["pairs"]
        seconds = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{size} submissions, {lines:,} lines: {seconds:.1f} s,", end=" ")
    print(f"{used.ru_utime + used.ru_stime:.1f} CPU-seconds, {used.ru_maxrss / 1024:.0f} MB")
    scores = {frozenset((each["a"], each["b"])): each["similarity"] for each in pairs}
    honest = [score for pair, score in scores.items() if pair not in planted]
    print(f"Honest pairs listed: {len(honest)}; the highest: {max(honest, default=0):.0%}")
    for kind in PLANTED:
        found = [scores.get(pair, 0) for pair in planted if planted[pair] == kind]
        above = sum(score > max(honest, default=0) for score in found)
        print(f"{kind:28} {min(found):4.0%} to {max(found):4.0%}", end="  ")
        print(f"{above} of {len(found)} above every honest pair")


if __name__ == "__main__":
    main()
