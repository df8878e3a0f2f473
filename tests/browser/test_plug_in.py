"""A game in a package of its own works everywhere, with no change to Referee."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, bots, installs
from tests.support.site import Site

SUITE = """
from referee.games import find_game, suite
for check in suite.CHECKS:
    for seed in range(60):
        check(suite.Trial(find_game("kuhn"), players=2, seed=seed))
"""


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug-in")
    source = shutil.copytree(ROOT / "tests/plugin", folder / "source")
    installs.uv(
        "pip", "install", "--python", sys.executable, "--target", folder / "packages", source
    )
    return str(folder / "packages")


def test_it_passes_the_generic_suite(packages):
    subprocess.run([sys.executable, "-c", SUITE], env={"PYTHONPATH": packages}, check=True)


def test_matches_ratings_and_the_kit(packages, each_back_end):
    referee = each_back_end
    referee.environment["PYTHONPATH"] = packages
    assert "--option hands=5" in referee("games").stdout
    played = referee.match(
        "search", "random", "--game", "kuhn", "--option", "hands=2", "--move-ms", 20, games=10
    )
    assert played.faults == {} and "imagined games" in referee("replay", "saved.jsonl").stdout
    assert len(referee.json("rate", "saved.jsonl")["bots"]) == 2


def test_on_the_server(packages, tmp_path, visit):
    with Site(tmp_path) as site:
        site.cli.environment["PYTHONPATH"] = packages
        site.pause_the_first_contests()
        site.user("teacher", is_organiser=True)
        site.start("serve")
        teacher = visit(site.url)
        teacher.page.goto("/organise/new")
        teacher.log_in("teacher")
        teacher.fill({"Title": "Poker", "Game": "kuhn", "Ladder: games": "64"})
        teacher.click("Create the contest")
        teacher.click("Rules of kuhn")
        site.make_quick(games=64)
        teacher.sees("the higher card takes the pot")
        teacher.page.goto("/contests/poker/upload")
        teacher.upload("caller", bots.source())
        teacher.sees("Ranked")
        teacher.page.goto("/contests/poker/play")
        teacher.click("Deal")
        teacher.page.locator("#moves button").first.click()
        teacher.sees("@teacher: c")
        teacher.page.goto("/contests/poker/matches")
        teacher.click("Ladder")
        teacher.click("Game 1")
        teacher.page.keyboard.press("End")
        teacher.sees("chips")
        teacher.inspect("plug-in")
