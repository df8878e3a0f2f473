"""A large contest's refit reads only what is new, and holds up no other contest."""

import threading

import pytest
from sqlalchemy import select, update

from referee_server.db import Match, StoredStage
from referee_server.services.stages import bookings, ladder, match_book, plans
from referee_server.tasks.scheduler import Scheduler
from tests.support.classroom import this_moment


def refit(room, scheduler):
    scheduler._rested_at.clear()
    scheduler.go_round()
    rows = room.visitor.board("class").items()
    return {name: [row["games"], row["elo"], *row["interval"]] for name, row in rows}


def with_students(room, count=4, **settings):
    room.make_quick()
    versions = [room.upload(f"student{number}") for number in range(count)]
    room.worker.drain()
    room.change(**settings)
    return versions


def test_a_kept_book_reads_each_match_only_twice_and_agrees_with_a_new_one(each_room, monkeypatch):
    room = each_room
    monkeypatch.setattr(match_book, "POOL_MATCHES", 3)
    versions = with_students(room, ladder_games=120)
    scheduler = Scheduler(room.settings, room.database)
    read = []
    booked = bookings._booked
    monkeypatch.setattr(bookings, "_booked", lambda row: read.append(row.id) or booked(row))
    while room.count(kind="ladder", state="done") < 10:
        refit(room, scheduler)
        room.worker.drain()
    refit(room, scheduler)
    for _ in range(3):
        room.set_contest("class", is_paused=True)
        refit(room, scheduler)
    played = room.read(select(Match.id).filter_by(kind="ladder", state="done"))
    assert {read.count(each) for each in played} == {2}

    bot = room.organiser.version(versions[0])["bot"]
    for change in ("disqualify", "reinstate"):
        room.asks(
            "POST", f"bots/{bot}/{change}", **{"reason": "x"} if change == "disqualify" else {}
        )
        kept = refit(room, scheduler)
        assert ("student0-bot" in kept) == (change == "reinstate")
        with monkeypatch.context() as unpooled:
            unpooled.setattr(match_book, "POOL_MATCHES", 1000)
            room.set_contest("class", is_paused=True)
            afresh = refit(room, Scheduler(room.settings, room.database))
        assert kept == {name: pytest.approx(row, abs=0.11) for name, row in afresh.items()}


@pytest.mark.parametrize(("is_overtaken", "queued"), [(False, 3), (True, 1)])
def test_a_long_plan_is_queued_in_parts_unless_another_scheduler_gets_in(
    room, monkeypatch, is_overtaken, queued
):
    with_students(room)
    queue_more = plans.queue_more

    def after_the_first_part(db, stage, *rest):
        with room.changing() as other:
            other.get(StoredStage, stage.id).fit_number += is_overtaken
        queue_more(db, stage, *rest)

    monkeypatch.setattr(plans, "MATCHES_AT_ONCE", 1)
    monkeypatch.setattr(plans, "queue_more", after_the_first_part)
    room.schedule()
    assert room.count(state="waiting", contest_id=3) == queued


def test_one_contests_slow_plan_holds_up_no_others(room, monkeypatch):
    with_students(room, 1, ladder_games=8)
    may_go_on = threading.Event()
    advance = ladder.advance

    def slow_for_battle(db, stage, *rest):
        assert stage.contest.slug != "battle" or may_go_on.wait(60)
        advance(db, stage, *rest)

    monkeypatch.setattr(ladder, "advance", slow_for_battle)
    scheduler = Scheduler(room.settings, room.database)
    try:
        while not room.count(kind="ladder", contest_id=3):
            scheduler.go_round(patience=0.05)
        assert not scheduler._tending[1].done()
    finally:
        may_go_on.set()
    scheduler._tending[1].result()


def test_a_small_contests_check_goes_before_a_large_ones(each_room):
    for number in range(4):
        each_room.upload(f"student{number}")
    theirs = each_room.student("other").upload("# late", "other-bot", "durak")
    assert each_room.worker.claim().match.lineup == [theirs]


@pytest.mark.parametrize("is_one_worker", [True, False])
def test_contests_take_turns_even_with_a_final_in_the_queue(room, is_one_worker):
    with_students(room, final_games=400)
    room.set_contest("class", deadline=this_moment())
    room.schedule()
    room.set_contest("battle", is_paused=False, ladder_games=2000)
    room.schedule()
    with room.changing() as db:
        db.execute(update(Match).values(seconds=0))
    turns = []
    for _ in range(2):
        claim = room.worker.claim()
        turns.append(claim.match.kind == "ladder")
        if is_one_worker:
            room.worker.finish(claim)
    assert turns == [False, True]
