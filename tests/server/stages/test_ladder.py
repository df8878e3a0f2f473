"""A ladder's scale stays still, new versions wait for a place, and idle time settles `search`."""

import time

import pytest
from sqlalchemy import select

from referee_server.db import Match
from referee_server.tasks.claim import Abandoned
from tests.support.classroom import Classroom, with_strengths


@pytest.fixture
def room(tmp_path, monkeypatch):
    return with_strengths(Classroom(tmp_path, ladder_games=None), monkeypatch)


def board(room):
    return room.organiser.board("class")


def test_a_rating_stays_put_while_a_rival_uploads_again_and_again(room):
    room.upload("steady", file_name="0.3.py")
    room.settle()
    before = board(room)["steady-bot"]["elo"]
    for _ in range(8):
        room.upload("busy", file_name="2.0.py")
        room.settle()
    assert board(room)["greedy"]["elo"] == 1500
    assert board(room)["steady-bot"]["elo"] == pytest.approx(before, abs=30)
    assert "greedy is held at 1500" in room.visitor.get("/contests/class/leaderboard").text

    room.act_on("greedy", "withdraw")
    room.settle()
    assert board(room)["steady-bot"]["elo"] == pytest.approx(before, abs=30)
    held = board(room)["random"]["elo"]
    room.act_on("greedy", "disqualify")
    room.settle()
    assert room.organiser.json("contests/class/leaderboard")["pin"] == {
        "name": "random",
        "elo": held,
    }


def test_a_new_version_shows_its_interval_and_takes_no_place(room):
    room.settle()
    version = room.upload("strong", file_name="3.0.py")
    room.worker.drain()
    room.play_one()
    room.schedule()
    rows = list(board(room).values())
    assert (rows[-1]["name"], rows[-1]["rank"], rows[-1]["provisional"]) == (
        "strong-bot",
        None,
        True,
    )
    assert rows[-1]["elo"] > rows[0]["elo"] and rows[0]["rank"] == 1
    assert "Provisionally rated" in room.visitor.get(f"/versions/{version}").text
    room.settle()
    assert board(room)["strong-bot"]["rank"] == 1
    assert "Ranked 1 of 4" in room.visitor.get(f"/versions/{version}").text


def test_idle_workers_settle_search_and_give_way_to_an_upload_at_once(room):
    room.schedule()
    while not (claim := room.worker.claim()).match.is_for_spare_time:
        room.worker.finish(claim)
        room.schedule()
    time.sleep(0.3)
    claim.tick()
    room.upload("student", file_name="0.0.py")
    time.sleep(0.3)
    with pytest.raises(Abandoned):
        claim.tick()
    room.worker.let_lease_run_out(claim)
    check = room.worker.claim()
    assert check.match.kind == "trial"
    room.worker.finish(check)
    room.schedule()
    assert not room.worker.claim().match.is_for_spare_time


def test_a_new_site_rests_only_once_search_has_its_place(room):
    room.settle()
    assert [(name, row["rank"]) for name, row in board(room).items()] == [
        ("search", 1),
        ("greedy", 2),
        ("random", 3),
    ]
    assert board(room)["search"]["games"] >= 100
    assert not room.read(select(Match).filter_by(state="waiting"))
