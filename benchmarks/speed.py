"""Decisions a second of whole `referee match` runs, against the floor. `--docker` adds Docker."""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from referee_server.db import Match
from tests.support import SAMPLES, wait_for
from tests.support.cli import Cli
from tests.support.site import Site

ROUNDS = 3
CORES = sorted(os.sched_getaffinity(0))
GAMES = {"battle": {"random": 3000, "c": 4000}, "durak": {"random": 500, "c": 1000}}
BAREST_C = r"""
#include <unistd.h>
int main(void) {
    char line[4096];
    while (read(0, line, sizeof line) > 0 && write(1, "{\"move\": \"take\"}\n", 17) > 0) {}
}
"""
KAGGLE = """
import time, kaggle_environments
game, decisions, started = kaggle_environments.make("connectx"), 0, time.perf_counter()
while time.perf_counter() - started < 3:
    decisions += len(game.run(["random", "random"])) - 1
print(decisions / (time.perf_counter() - started))
"""


@contextmanager
def on_cores(count):
    os.sched_setaffinity(0, CORES[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def turn_of_800_bytes():
    """A real turn of durak's shape, padded with discards."""
    view = {
        "hand": ["4D", "9H", "KS", "5C", "7D", "JH", "2S"],
        "hand_sizes": [7, 6, 8, 7],
        "known": [[], [], ["7D", "JH"], []],
        "trump_card": "8C",
        "stock": 12,
        "table": [["6H", "9S"], ["6D", None]],
        "discard": [],
        "attacker": 2,
        "defender": 0,
    }
    events = [{"seat": seat, "move": "beat 9S"} for seat in range(4)]
    turn = {"type": "turn", "events": events, "view": view, "legal": ["beat 9H", "beat KS", "take"]}
    while len(line := json.dumps(turn, separators=(",", ":"))) < 795:
        view["discard"].append("3H")
    return line.ljust(799).encode() + b"\n"


def floor(command, decisions):
    """A loop that only writes a fixed line to two bots in turn, and reads each reply."""
    line, pipes = turn_of_800_bytes(), dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    bots = [subprocess.Popen(command, **pipes) for _ in range(2)]
    ends = [(bot.stdin.fileno(), bot.stdout.fileno()) for bot in bots]
    for count in (100, decisions // 2):  # the first warms up
        started = time.perf_counter()
        for _ in range(count):
            for into, out_of in ends:
                os.write(into, line)
                os.read(out_of, 4096)
    rate = decisions / (time.perf_counter() - started)
    for bot in bots:
        bot.communicate()
    return rate


def match_rate(cli, bot, game, games, *flags, jobs=1, per="decisions"):
    started = time.perf_counter()
    summary = cli.json(
        "match",
        bot,
        bot,
        "--game",
        game,
        "--games",
        games,
        "--jobs",
        jobs,
        "--save",
        "games",
        *flags,
    )
    assert not any(each["faults"] for each in summary["bots"])
    return summary[per] / (time.perf_counter() - started)


def row(name, *pairs):
    """Each pair is a figure and what it is compared with, measured side by side."""
    figure, ratio = (
        statistics.median(a for a, _ in pairs),
        statistics.median(a / b for a, b in pairs),
    )
    print(f"{name:46}{figure:10,.0f}{ratio:8.2f}", flush=True)


def against_the_floor(cli):
    build = ["gcc", "-O2", "-x", "c", "-", "-o", cli.folder / "floor"]
    subprocess.run(build, input=BAREST_C, text=True, check=True)
    floors = {
        "random": ([Path(sys.base_prefix, "bin/python3"), SAMPLES / "random/main.py"], 60_000),
        "c": ([cli.folder / "floor"], 400_000),
    }
    print(f"{'One core':46}{'a second':>10}{'ratio':>8}")
    for bot, title in (("random", "Python"), ("c", "C")):
        cli("check", bot)  # so that it is built
        rates = {name: [] for name in ("floor", *GAMES)}
        for _ in range(ROUNDS):
            rates["floor"].append(floor(*floors[bot]))
            for game, games in GAMES.items():
                rates[game].append(match_rate(cli, bot, game, games[bot]))
        for name, measured in rates.items():
            row(f"{name}, {title} bots", *zip(measured, rates["floor"], strict=True))
        for game, games in GAMES.items() if "--docker" in sys.argv else ():
            cli("check", bot, "--sandbox", "docker")
            row(
                f"{game}, {title} bots, Docker",
                (
                    match_rate(cli, bot, game, games[bot] // 3, "--sandbox", "docker"),
                    floor(*floors[bot]),
                ),
            )
    python = os.environ.get("KAGGLE_PYTHON") or (
        importlib.util.find_spec("kaggle_environments") and sys.executable
    )
    if python:
        rate = float(
            subprocess.check_output([python, "-c", KAGGLE], stderr=subprocess.DEVNULL).split()[-1]
        )
        row("kaggle-environments, connectx", (rate, floor(*floors["random"])))
    else:
        print("kaggle-environments is not installed (KAGGLE_PYTHON can name a Python that has it).")


def server_rate(folder, game, workers=1, seconds=10):
    """Games a second on a ladder of two random bots, and the games in each of its matches."""
    folder.mkdir()
    with Site(folder) as site:
        site.make_quick(games=10**8)
        site.set_contest("durak" if game == "battle" else "battle", is_paused=True)
        token = site.user("organiser", is_organiser=True)
        site.start("site", "scheduler", *(f"worker{number + 1}" for number in range(workers)))
        greedy = next(
            row["bot"]
            for row in wait_for(lambda: site.get(f"contests/{game}/leaderboard")["bots"], "play")
            if row["name"] == "greedy"
        )
        site.ask("POST", f"bots/{greedy}/withdraw", token)
        site.verdict(site.upload(token, "twin", (SAMPLES / "random/main.py").read_bytes(), game))
        time.sleep(3)
        started = time.time()
        time.sleep(seconds)
        played = site.read(
            select(Match).where(Match.finished_at > started).order_by(Match.finished_at)
        )
    return sum(match.games for match in played[1:]) / (
        played[-1].finished_at - played[0].finished_at
    ), played[-1].games


def seconds(cli, *arguments):
    def once():
        started = time.perf_counter()
        cli(*arguments)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(7))


def peak_mb(cli, games):
    """By way of a small process, since a child starts out with its parent's peak."""
    code = "import os, sys; child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])"
    code += "; print(os.wait4(child, 0)[2].ru_maxrss)"
    match = [cli.program, "match", "c", "c", "--games", str(games), "--save", os.devnull]
    return int(subprocess.check_output([sys.executable, "-c", code, *match]).split()[-1]) / 1024


def main(folder):
    cli = Cli(folder, REFEREE_SANDBOX="bubblewrap")
    with on_cores(1):
        against_the_floor(cli)
        for game in GAMES:
            rate, length = server_rate(folder / game, game)
            own = statistics.median(
                match_rate(cli, "random", game, length, per="games") for _ in range(5)
            )
            row(f"{game}, one worker / CLI, {length} games a match", (rate, own))
    for game, games in GAMES.items() if len(CORES) > 1 else ():
        with on_cores(2):
            pair = [match_rate(cli, "random", game, games["random"] * 2, jobs=n) for n in (2, 1)]
        row(f"{game}, --jobs 2 / --jobs 1", pair)
    print(f"referee match random greedy: {seconds(cli, 'match', 'random', 'greedy'):.2f} s")
    print(f"referee --help: {seconds(cli, '--help'):.2f} s")
    print(
        f"The referee's largest process: {peak_mb(cli, 1000):.0f} MB for 1,000 games,"
        f" {peak_mb(cli, 100_000):.0f} MB for 100,000"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
