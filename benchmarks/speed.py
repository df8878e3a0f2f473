"""The speed and memory of whole `referee match` runs.

Name some of PARTS to run only those. `against=COMMIT` holds this checkout against that commit.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import yardsticks
from benchmarks.measuring import CORES, on_cores, server_rate, timed
from referee_sandbox.backends import Unavailable, open_sandbox
from referee_sandbox.cache import Cache
from tests.support import ROOT, SAMPLES
from tests.support.cli import Cli

ROUNDS = 3
CLOSE_ROUNDS = 9
"""For a difference of a few percent."""
GAMES = {"battle": 8000, "durak": 1600}
"""About 300,000 decisions of each."""
PYTHON_BOT = [Path(sys.base_prefix, "bin/python3"), SAMPLES / "random/main.py"]


def match_rate(cli, bot, game, games, *flags, jobs=1, per="decisions"):
    flags = ("--game", game, "--games", games, "--jobs", jobs, "--save", "games", *flags)
    started = time.perf_counter()
    summary = cli.json("match", bot, bot, *flags)
    assert not any(each["faults"] for each in summary["bots"])
    return summary[per] / (time.perf_counter() - started)


def row(name, measure, yardstick, rounds=ROUNDS, decimals=0):
    """A machine's speed drifts, so each run is held against the yardstick before and after it."""
    figures = []
    ratios = []
    before = yardstick()
    for _ in range(rounds):
        figures.append(measure())
        after = yardstick()
        ratios.append(figures[-1] * 2 / (before + after))
        before = after
    spread = f"  ({min(ratios):.2f} to {max(ratios):.2f})" if rounds > 1 else ""
    print(f"{name:52}{median(figures):9,.{decimals}f}{median(ratios):7.2f}{spread}", flush=True)


def floors(cli):
    c_floor = partial(yardsticks.floor, yardsticks.barest_c_bot(cli.folder))
    return [("Python", "random", partial(yardsticks.floor, PYTHON_BOT)), ("C", "c", c_floor)]


@on_cores(1)
def bubblewrap(cli):
    for title, bot, floor in floors(cli):
        cli("check", bot)  # so that it is built
        row(f"the floor, {title} bots", floor, floor)
        for game, games in GAMES.items():
            row(f"{game}, {title} bots", partial(match_rate, cli, bot, game, games), floor)


@on_cores(1)
def others(cli):
    floor = partial(yardsticks.floor, PYTHON_BOT)
    for game in GAMES:
        row(f"{game}, a bare loop", partial(yardsticks.bare_loop, PYTHON_BOT, game), floor)
    if yardsticks.kaggle():
        row("kaggle-environments, connectx", yardsticks.kaggle, floor)
    else:
        print("kaggle-environments is not installed (KAGGLE_PYTHON can name a Python that has it).")


def short_match_seconds(cli, game, *flags):
    return timed(partial(cli, "match", "random", "greedy", "--game", game, *flags))


def docker(cli):
    try:
        open_sandbox("docker", Cache(), say=print).close()
    except Unavailable as error:
        print(f"Docker is left out. {error}")
        return
    direct = Cli(cli.folder, REFEREE_SANDBOX="docker")
    relayed = Cli(cli.folder, REFEREE_SANDBOX="docker", REFEREE_DOCKER_RELAY=1)
    floor = partial(yardsticks.floor, PYTHON_BOT)
    for each in (cli, direct):
        short_match_seconds(each, "battle", "--games", 2)  # so that the bots are built
    for game, games in GAMES.items():
        with on_cores(1):
            rate = partial(match_rate, direct, "random", game, games)
            row(f"{game}, Python bots, Docker", rate, floor)
            rate = partial(match_rate, relayed, "random", game, games // 8)
            row(f"{game}, Python bots, Docker relayed", rate, floor, rounds=1)
        short = [partial(short_match_seconds, each, game) for each in (direct, cli)]
        row(f"{game}, seconds for 200 games, Docker / bubblewrap", *short, decimals=2)


def installed(commit, folder):
    """That commit's `referee` command, with our Python and libraries."""
    archive = folder / "source.tar.gz"
    subprocess.run(
        ["git", "archive", "--prefix=source/", "-o", archive, commit], cwd=ROOT, check=True
    )
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps"]
    install += ["--compile-bytecode", "--target", folder / "site", archive]
    subprocess.run(install, env=os.environ | {"UV_SYSTEM_CERTS": "1"}, check=True)
    places = {"PYTHONPATH": folder / "site", "REFEREE_CACHE": folder / "cache"}
    return Cli(folder, REFEREE_SANDBOX="bubblewrap", **places)


def against(cli, commit):
    both = (cli, installed(commit, cli.folder))
    for each in both:
        short_match_seconds(each, "battle", "--games", 2)
    for game, games in GAMES.items():
        with on_cores(1):
            rates = [partial(match_rate, each, "random", game, games // 2) for each in both]
            row(f"{game}, Python bots, now / {commit}", *rates, CLOSE_ROUNDS)
        short = [partial(short_match_seconds, each, game) for each in both]
        row(f"{game}, seconds for 200 games, now / {commit}", *short, CLOSE_ROUNDS, decimals=2)


@on_cores(2)
def jobs(cli):
    for game, games in GAMES.items() if len(CORES) > 1 else ():
        rate = partial(match_rate, cli, "random", game, games)
        row(f"{game}, --jobs 2 / --jobs 1", partial(rate, jobs=2), rate)


@on_cores(1)
def worker(cli):
    for game in GAMES:
        rate, length = server_rate(cli.folder / game, game)
        own = median(match_rate(cli, "random", game, length, per="games") for _ in range(5))
        name = f"{game}, a worker / the CLI, matches of {length} games"
        print(f"{name:52}{rate:9,.0f}{rate / own:7.2f}", flush=True)


def start_up(cli):
    for command in ("match random greedy", "--help"):
        print(f"referee {command}: {timed(partial(cli, *command.split()), 7):.2f} s", flush=True)


def memory(cli):
    # By way of a small process, since a child starts out with its parent's peak.
    code = "import os, sys; child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])"
    code += "; _, status, used = os.wait4(child, 0); print(used.ru_maxrss); sys.exit(status > 0)"
    for games in (1000, 100_000):
        match = [cli.program, "match", "c", "c", "--games", str(games), "--save", os.devnull]
        peak_kb = int(subprocess.check_output([sys.executable, "-c", code, *match]).split()[-1])
        print(f"the largest process in {games:,} games: {peak_kb / 1024:.1f} MB", flush=True)


PARTS = {
    part.__name__: part for part in (bubblewrap, others, jobs, worker, start_up, memory, docker)
}

if __name__ == "__main__":
    print(f"{'':52}{'a second':>9}{'ratio':>7}")
    for asked in sys.argv[1:] or PARTS:
        name, *arguments = asked.split("=")
        part = against if name == "against" else PARTS[name]
        with tempfile.TemporaryDirectory() as scratch:
            part(Cli(Path(scratch), REFEREE_SANDBOX="bubblewrap"), *arguments)
