"""A final says how sure its winner is, and can play on until that is settled."""

import pytest

from tests.support.classroom import Classroom, this_moment, with_strengths
from tests.support.site import assert_ratings_are_those_of


def final_of(tmp_path, monkeypatch, strengths, **contest):
    room = with_strengths(Classroom(tmp_path, **contest), monkeypatch)
    room.act_on("search", "withdraw")
    for name, strength in strengths.items():
        room.upload(name, file_name=f"{strength}.py")
    room.worker.drain()
    room.change(deadline=this_moment())
    room.settle()
    return room


def test_a_close_final_says_so_and_can_be_aimed_afterwards(tmp_path, monkeypatch, referee):
    room = final_of(
        tmp_path,
        monkeypatch,
        {"best": 0.9, "next": 0.6, "last": -1},
        final_games=100,
        prize_places=1,
    )
    (first,) = room.revisions()
    assert not first["settling"]["is_settled"]
    assert "First place is not settled" in room.organiser.get("/contests/class/final").text
    chances = {row["name"]: row["chance_of_first"] for row in first["bots"]}
    assert chances["greedy"] is None and sum(filter(None, chances.values())) == pytest.approx(
        1, abs=0.01
    )
    leader, *_ = room.sheet()
    assert (
        leader["best_rank"] == "1" < leader["worst_rank"] <= "3"
        and float(leader["chance_of_first"]) < 0.95
    )
    graded = {name: row["against"] for name, row in room.grades().items()}

    room.change(aims_at_prizes=True, final_games=20_000)
    assert {name: row["against"] for name, row in room.grades().items()} == graded
    second, _ = room.revisions()
    assert second["settling"]["ending"] == "settled" and second["bots"][0]["name"] == "best-bot"
    assert sum(row["games"] for row in second["bots"]) / 2 < 20_000
    assert (
        "stopped because first place is settled" in room.organiser.get("/contests/class/final").text
    )
    games = "/contests/class/final/2/games.jsonl"
    assert room.visitor.get(games).status_code == 404, "it is not published"
    exported = room.organiser.get(games).data
    assert_ratings_are_those_of({"bots": second["bots"], "pin": None}, exported, referee)
    room.change(title="Another title")
    room.settle()
    assert len(room.revisions()) == 2


def test_equal_bots_play_to_the_limit_and_a_late_entry_still_gets_its_games(tmp_path, monkeypatch):
    room = final_of(
        tmp_path, monkeypatch, dict.fromkeys("abcd", 0.5), final_games=900, aims_at_prizes=True
    )
    assert room.revisions()[0]["settling"]["ending"] == "limit"
    assert "stopped at its limit" in room.organiser.get("/contests/class/final").text
    room.extend("late", 4e9)
    room.upload("late", file_name="0.5.py")
    room.extend("late", this_moment())
    room.settle()
    games = {row["name"]: row["games"] for row in room.revisions()[0]["bots"]}
    assert games["late-bot"] >= 200
