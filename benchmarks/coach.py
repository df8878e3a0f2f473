"""Whether `referee analyse` names a planted habit, and how often it accuses a sound bot.

make bench-coach ARGS="planted ends-early" runs a part of it.
"""

import shutil
import tempfile
import time
from pathlib import Path

import click

from referee.kit.greedy import greedy
from tests.support import flawed
from tests.support.cli import Cli
from tests.support.coaching import games_against_greedy, save

GAMES = 200
_BOT = """from flawed import FLAWS, mended
from referee.kit import run

run({bot})
"""


def _write_bot(folder, bot):
    folder.mkdir()
    shutil.copy(flawed.__file__, folder)
    (folder / "main.py").write_text(_BOT.format(bot=bot))


def _in_words(habit):
    low, high = habit["interval"]
    return f"{habit['played']} → {habit['better']}, {habit['cost']:.3f} ({low:.3f} to {high:.3f})"


@click.group()
def main():
    pass


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(flawed.FLAWS)))
def planted(names):
    """Real bots, and every default."""
    for name in names or flawed.FLAWS:
        game, _, habit = flawed.FLAWS[name]
        with tempfile.TemporaryDirectory() as folder:
            referee = Cli(Path(folder))
            _write_bot(referee.folder / "bot", f"FLAWS[{name!r}][1]")
            playing = ("--game", game, "--seed", "bench")
            referee("match", "bot", "greedy", *playing, "--games", GAMES, "--save", "games.jsonl")
            started = time.monotonic()
            found = referee.json("analyse", "games.jsonl", "--bot", "bot")
            seconds = time.monotonic() - started
            print(f"{name} ({game}, planted {' → '.join(habit)}): {seconds:.0f} s,", end=" ")
            print(f"{found['playouts']:,} playouts:", [*map(_in_words, found["habits"])])
            if found["habits"]:
                named = found["habits"][0]["played"], found["habits"][0]["better"]
                _write_bot(referee.folder / "mended", f"mended(FLAWS[{name!r}][1], *{named})")
                print("   ", referee("compare", "mended", "bot", *playing, status=None).stdout)


@main.command()
@click.argument("game")
@click.option("--runs", default=20)
@click.option("--playouts", default=160_000)
@click.option("--longer", default=10, help="How many times longer the confirming run is.")
def sound(game, runs, playouts, longer):
    """The bot is greedy itself."""
    with tempfile.TemporaryDirectory() as folder:
        referee = Cli(Path(folder))

        def habits(seed, size):
            save(games_against_greedy(game, greedy, GAMES * size, seed), Path(folder, "games"))
            flags = ("--bot", "ours", "--seed", seed, "--playouts", playouts * size)
            found = referee.json("analyse", "games", *flags)["habits"]
            print(f"{seed}:", [*map(_in_words, found)], flush=True)
            return {(habit["played"], habit["better"]) for habit in found}

        named = [habits(f"run {run}", 1) for run in range(runs)]
        confirmed = habits("long", longer) if any(named) else set()
    print(f"{sum(bool(each - confirmed) for each in named)} of {runs} runs were not confirmed.")


if __name__ == "__main__":
    main()
