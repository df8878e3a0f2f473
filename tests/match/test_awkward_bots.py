import shutil

import pytest

from tests.support import INPUTS, awkward, need_program


@pytest.mark.parametrize("name", awkward.BOTS)
def test_each_gets_its_verdict(confined, name):
    kind, words = awkward.BOTS[name]
    if name.endswith(".c") and confined.environment["REFEREE_SANDBOX"] != "docker":
        need_program("gcc")
    played = confined.match(shutil.copy(INPUTS / name, confined.folder), "random")
    assert played.faults == ({kind: 2} if kind else {})
    assert all(word in played.detail for word in words), played.detail
    assert all(word in played.log for word in awkward.LOGS.get(name, ()))
    assert len(played.log) < 600_000


@pytest.mark.parametrize("name", awkward.REFUSED)
def test_each_is_refused_with_its_reason(referee, name):
    said = referee("match", INPUTS / name, "random", status=2).stderr
    assert all(word in said for word in awkward.REFUSED[name]), said


def test_a_crash_is_noticed_without_waiting_for_the_clock(referee):
    """With an hour on it, waiting would outlast the test's own limit."""
    played = referee.match(INPUTS / "bots/raises.py", "random", "--move-ms", 3_600_000)
    assert played.detail.endswith("KeyError: 'missing'")


def test_when_no_bot_starts_nobody_wins(referee):
    bot = INPUTS / "bots/dies_at_launch.py"
    played = referee.match(bot, bot, games=6)
    assert [game["winners"] for game in played.games] == [[]] * 6
    assert [(each["points"], each["elo"]) for each in played.summary["bots"]] == [(0, None)] * 2
    assert "nobody won" in referee("match", bot, bot, "--jobs", 1).stdout
