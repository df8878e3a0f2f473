"""`referee new --game-package` and `referee check-game`, as a game's author uses them."""

import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support import ROOT, installs, need
from tests.support.cli import Cli

QUICK = ("--players", 2, "--option", "hand_size=3", "--seeds", 3)


def new_game(referee, old="", new=""):
    referee("new", "--game-package", "mine")
    rules = referee.folder / "mine/game_mine/__init__.py"
    assert old in rules.read_text()
    rules.write_text(rules.read_text().replace(old, new, 1))


def checks_of(referee, *arguments, status=0):
    report = referee.json("check-game", *arguments, status=status)
    assert report["passed"] == (status == 0)
    return {each["check"]: each for each in report["games"][0]["checks"]}


def test_the_next_steps_work_from_a_wheel(wheel, tmp_path):
    program = installs.install(wheel, sys.executable, tmp_path / "no pip here")
    referee = Cli(tmp_path, program)
    said = referee("new", "--game-package", "Crazy Eights").stdout
    check, install, match = (shlex.split(line) for line in said.splitlines() if line[:2] == "  ")
    assert "No check failed" in referee(*check[1:], "--seeds", 2).stdout
    assert install[0] == "uv"
    installs.uv("--directory", tmp_path, *install[1:])
    assert "greedy is better" in referee(*match[1:]).stdout


@pytest.mark.parametrize(("typed", "name"), [("My_Game", "my-game"), ("json",) * 2, ("2048",) * 2])
def test_a_new_game_passes_its_own_tests(referee, typed, name):
    assert f"--game {name}" in referee("new", "--game-package", typed).stdout
    pytest_there = [sys.executable, "-m", "pytest", "-q", "-k", "highest or unseen"]
    subprocess.run(pytest_there, cwd=referee.folder / typed, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Durak"], "a game called durak already"),
        (["Дурак"], "Latin letters"),
        (["taken"], "exists already"),
        (["mine", "--game", "durak"], "are for bots"),
    ],
)
def test_a_refused_package_writes_nothing(referee, arguments, message):
    (referee.folder / "taken").write_text("kept")
    assert message in referee("new", "--game-package", *arguments, status=2).stderr
    assert [path.name for path in referee.folder.iterdir()] == ["taken"]


def test_new_names_a_rival_that_can_play(referee):
    need(find_spec("pyspiel"), "OpenSpiel")
    said = referee("new", "mine", "--game", "openspiel:hearts").stdout
    assert "referee match mine random --game openspiel:hearts" in said
    assert "hearts" in (referee.folder / "mine/RULES.md").read_text()


def test_every_game_of_a_folder_is_checked(referee):
    said = referee("check-game", ROOT / "docs/examples", "--seeds", 1).stdout
    hearts, spades = said.split("\nspades\n")
    assert "passed  sealed_moves_stay_secret" in hearts
    assert "skipped sealed_moves_stay_secret      no move was sealed" in spades


def test_a_plug_in_of_the_first_release_passes(referee):
    checks = checks_of(referee, ROOT / "tests/plugin", "--option", "hands=2", "--seeds", 10)
    assert checks["unseen_cards_stay_unseen"]["detail"] == "10 games"


def test_a_leak_under_one_option_at_one_size_is_found(referee):
    leak = '"gone": self.gone, "top": self.stock[:1] if len(self.stock) == 10 else [],'
    new_game(referee, '"gone": self.gone,', leak)
    failed = checks_of(referee, "mine", "--players", 3, "--seeds", 2, status=1)
    detail = failed["unseen_cards_stay_unseen"]["detail"]
    assert "view['top']" in detail
    assert "3 players, hand_size=10, seed 0" in detail


def test_an_exception_is_shown_with_its_traceback(referee):
    new_game(referee, "self.scores[taker] += 1", "print('noise'); self.scores[taker + 9] += 1")
    checks = checks_of(referee, "mine/game_mine:Rules", *QUICK, status=1)
    for words in ("in end_trick", "IndexError", "seed 0"):
        assert words in checks["games_end"]["detail"]
    assert "/referee/" not in checks["games_end"]["detail"]
    assert checks["it_can_be_rated"]["status"] == "skipped"


def test_the_order_of_a_set_is_caught_before_installing(referee):
    new_game(referee, "self.ask(taker)", "self.ask(int(set(map(str, self.gone)).pop()) % 2)")
    referee.environment["PYTHONHASHSEED"] = "1"
    checks = checks_of(referee, "mine", *QUICK, status=1)
    assert "chance of their own" in checks["it_can_be_rated"]["detail"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def ask(self, seat):", "def ask(self, seat)", "SyntaxError"),
        ('name = "mine"', 'name = "other"', "its entry point must have that too"),
        ("usual_size = 3", "usual_size = 9", "2 to 4 players, not 9"),
    ],
)
def test_a_game_that_does_not_load_fails(referee, old, new, message):
    new_game(referee, old, new)
    assert message in checks_of(referee, "mine", status=1)["it_loads"]["detail"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "give its folder"),
        (["."], "names no game"),
        (["durak", "--players", 0], "not 0"),
        (["durak", "--option", "x=1"], "no option 'x'"),
    ],
)
def test_a_wrong_call_is_not_a_failed_check(referee, arguments, message):
    (referee.folder / "pyproject.toml").write_text("[project]")
    assert message in referee("check-game", *arguments, status=2).stderr
