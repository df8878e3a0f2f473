import pytest
from sqlalchemy import select, update

from referee_server.db import Contest, User
from referee_server.services.accounts.accounts import find_user
from referee_server.services.entries import own_teams
from referee_server.services.names import is_blank, look_alike
from referee_server.services.refusals import Refused, folded
from tests.support.local import Person
from tests.support.site import PASSWORD

CYRILLIC_ALICE = "\u0430lice"


@pytest.mark.parametrize(
    ("taken", "asked"),
    [
        ("alice", CYRILLIC_ALICE),
        ("Alice", CYRILLIC_ALICE),
        ("alice", "\u0391lice"),
        ("Bob", "\u0412\u043eb"),
        ("alice", "aIice"),
        ("alice", "a1ice"),
        ("Ian", "lan"),
        ("alice", "AIice"),
        ("bob", "\u0412ob"),
        ("BOB", "B0B"),
        ("bob", "b0b"),
        ("modem", "modern"),
        ("alice", "ali\u200bce"),
        ("alice", "alice\u3164"),
        ("alice", "alice\ufe0f"),
        ("alice", "ali\u0307ce"),
        ("alice", "\uff41lice"),
        ("alice", "\U0001d41alice"),
        ("Jos\u00e9", "Jos\u0435\u0301"),
        ("The Aces", "The\u2800Aces"),
        ("a-b", "a\u2010b"),
    ],
)
def test_look_alikes_are_found_both_ways_round(taken, asked):
    assert look_alike(asked, ["other", taken]) == taken and look_alike(taken, [asked]) == asked


def test_honest_names_are_told_apart():
    names = ["Jose", "José", "ian", "lan", "Мария", "Марина", "Σοφία", "李明", "李朋"]
    names += ["민준", "민수", "محمد", "أحمد", "दीपक", "दिपक", "team I", "team L"]
    names += ["team 2", "team 12", "team 21", "🂡", "🂮"]
    for name in names:
        assert not is_blank(name) and not look_alike(name, set(names) - {name}), name


def test_users_teams_and_bots_are_refused_a_blank_or_borrowed_name(room):
    room.organiser.does("/organise/sign-up", open="yes")
    room.upload("alice", "alice")

    def place(team):
        return room.organiser.post("/contests/class/entrants", name="bob", team=team)

    room.student("bob")
    room.organiser.does("/contests/class/entrants", name="teacher", team="Alice")
    for name in ("\u3164", "\u200b", "\u2800", "\u0301", CYRILLIC_ALICE, "a1ice"):
        assert room.visitor.post("/sign-up", name=name, password=PASSWORD).status_code in (409, 422)
        assert room.send("bob", name).status_code in (409, 422)
        assert place(name).status_code in (409, 422)
    assert "be called" in place("h\u043euse").text
    for name in ("दीपक", "สมศักดิ์", "علی\u200cمحمد", "李明"):
        Person(room.app).does("/sign-up", name=name, password=PASSWORD)
        assert room.log_in(name).get("/account").status_code == 200
        assert place(name).status_code == 303


def test_a_students_team_may_not_pass_for_a_user(room):
    room.change(team_size=2)
    room.student("alice")
    room.student("bob")
    with room.changing() as db:
        contest = db.scalar(select(Contest).filter_by(slug="class"))
        with pytest.raises(Refused, match="too much like alice"):
            own_teams.make(db, contest, find_user(db, "bob"), CYRILLIC_ALICE)


def test_an_account_from_before_still_logs_in(room):
    room.student("alice")
    for number, name in enumerate((CYRILLIC_ALICE, "\u3164")):
        room.student(f"old{number}")
        with room.changing() as db:
            renamed = update(User).filter_by(name=f"old{number}")
            db.execute(renamed.values(name=name, key=folded(name)))
        assert f"<h1>{name}</h1>" in room.log_in(name).get("/account").text
