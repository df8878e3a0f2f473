"""The organisers' report on teamwork."""

import pytest

from referee.games import registry
from referee_server.services.stages import teamwork
from tests.support.classroom import this_moment
from tests.support.teamwork_class import HELPER, hold_class

pytestmark = pytest.mark.xdist_group("test_teamwork_report")
PAGE = "/contests/class/teamwork"
TEAM = [(HELPER, "bob-bot")]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """With a ladder and a final."""
    with pytest.MonkeyPatch.context() as patch:
        room = hold_class(tmp_path_factory.mktemp("teamwork"), patch)
        room.change(deadline=this_moment())
        room.settle()
    return room


def report(room, stage=None):
    return room.organiser.json("contests/class/teamwork" + (f"?stage={stage}" if stage else ""))


def pairs(found):
    return [(each["helper"], each["helped"]) for each in found["collusion"]]


@pytest.mark.parametrize("stage", ["ladder", "final"])
def test_the_helper_is_found_with_games_to_watch(played, stage):
    found = report(played, stage)
    assert found["stage"] == stage and pairs(found) == TEAM
    assert found["games"] == sum(each.games for each in played.played(stage))
    (pair,) = found["collusion"]
    assert len(pair["watch"]) == 5
    for place in pair["watch"]:
        game = played.organiser.json("matches/{match}/games/{game}".format(**place))
        assert HELPER in game["seats"] and game["seats"].index("bob-bot") in game["winners"]
    page = played.organiser.get(f"{PAGE}?stage={stage}").text
    assert "may be helping" in page and "accuses nobody" in page and HELPER not in page


def test_the_ladders_standings_without_are_on_its_own_scale(played):
    board = played.organiser.board("class")
    without = {each["name"]: each for each in report(played, "ladder")["bots_without_collusion"]}
    assert without.keys() == board.keys()
    assert without["greedy"]["elo"] == board["greedy"]["elo"]
    assert without["bob-bot"]["elo"] < board["bob-bot"]["elo"] - 20


def test_it_is_for_organisers_only(played):
    student = played.log_in("ann")
    assert student.get(PAGE).status_code == 403
    assert "Teamwork" not in student.get("/contests/class").text
    assert played.student("ann").api("GET", "contests/class/teamwork").status_code == 403
    assert played.visitor.api("GET", "contests/class/teamwork").status_code == 401
    assert "may be helping" not in played.visitor.get(PAGE).text


def test_a_long_ladder_is_judged_by_its_latest_games(played, monkeypatch):
    monkeypatch.setattr(teamwork, "MOST_DEALS", 100)
    ladder = report(played, "ladder")
    assert ladder["is_latest_only"] and 400 <= ladder["games"] < 600
    assert not report(played)["is_latest_only"]


def test_it_needs_none_of_the_games_code(played, monkeypatch):
    def gone(*_):
        raise registry.NoSuchGame("It is not installed.")

    monkeypatch.setattr("referee.match.rules.find_game", gone)
    assert pairs(report(played)) == TEAM
    page = played.organiser.get(PAGE).text
    assert "can't play durak" in page and "may be helping" in page


def test_a_disqualified_helpers_games_are_gone(played):
    played.act_on(HELPER, "disqualify", reason="teamwork")
    found = report(played, "ladder")
    played.act_on(HELPER, "reinstate")
    assert found["collusion"] == [] and found["bots_without_collusion"] is None


def test_before_there_are_games(room):
    found = report(room)
    assert found["stage"] == "ladder" and not found["collusion_checked"]
    assert "no games have been played" in room.organiser.get(PAGE).text
    for stage, status in (("final", 404), ("cup", 422), ("nonsense", 422)):
        answer = room.organiser.api("GET", f"contests/class/teamwork?stage={stage}")
        assert answer.status_code == status
