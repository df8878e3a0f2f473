"""A cup whose matches are played by the real worker, in the sandbox."""

from sqlalchemy import select

from referee_server.db import Match, StoredCup
from tests.support import bots, wait_for
from tests.support.cups import CupRoom, assert_cup_is_sound, names_on_podium
from tests.support.local import Local
from tests.support.site import LEASE, Site

AT_RANDOM = bots.source(
    setup="import random", turn="reply['move'] = random.choice(message['legal'])"
)


def room_with(folder, **sources):
    room = CupRoom(folder, entrants=0)
    for name, source in sources.items():
        room.student(name).upload(source, name, "class")
    room.settle()
    return room


def test_a_bot_that_always_crashes_loses_its_tie_and_the_result_says_why(tmp_path):
    room = room_with(tmp_path, sound=AT_RANDOM, broken=bots.source(turn="sys.exit(1)"))
    room.worker = Local.make_worker(room)
    cup = room.finished_cup(deals=2)
    assert_cup_is_sound(room, cup.id)
    states = {state["kind"]: state for state in cup.walk()}
    assert "game" not in states and names_on_podium(states["podium"]) == ["sound", "broken"]
    assert states["result"]["tie"]["result"]["in_words"] == (
        "sound won by 4 games to 0. broken had a fault in 4 of the 4 games."
    )


def test_the_worker_and_the_scheduler_are_killed_in_mid_cup(tmp_path):
    room = room_with(tmp_path, **{name: f"{AT_RANDOM}# {name}" for name in ("ada", "bo", "cy")})
    cup = room.make_cup(deals=6)
    room.play_one()
    parts = ("worker1", "scheduler")

    def kill_in_mid_match():
        with site.changing() as db:  # so that the match can't be stored first
            if match := db.scalar(select(Match.id).filter_by(kind="cup", state="running")):
                site.kill(*parts)
        return match

    with Site(tmp_path, lease_seconds=LEASE) as site:
        site.start(*parts)
        match = wait_for(kill_in_mid_match, "a match", 180, pause=0.02)
        site.start(*parts)
        wait_for(lambda: site.read(select(StoredCup.outcome))[0], "the cup's end", 180)
        site.kill(*parts)  # or they would chart its games
    assert room.read(select(Match.tries).filter_by(id=match, state="done"))[0] > 1
    assert_cup_is_sound(room, cup.id)
