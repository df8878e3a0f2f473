import pytest
from sqlalchemy import select

from referee_server.db import User

ENTRANTS = "/contests/class/entrants"


def place(room, name, team=""):
    room.student(name)
    return room.organiser.post(ENTRANTS, name=name, team=team)


def remove(room, name):
    (number,) = room.read(select(User.id).filter_by(name=name))
    return room.organiser.post(f"{ENTRANTS}/remove/{number}")


def test_adding_someone_again_undoes_their_removal(each_room):
    room = each_room
    room.close_after("a", "b")
    before = room.grades()
    remove(room, "a")
    assert room.grades().keys() == {"b"}
    place(room, "a")
    assert room.grades() == before and len(room.sheet()) == 2


@pytest.mark.parametrize("has_a_bot", [True, False])
def test_moving_someone_back_undoes_a_wrong_move(room, has_a_bot):
    place(room, "b", "Others")
    room.close_after(*["a", "b"] if has_a_bot else ["a"])
    before = room.grades()
    place(room, "a", "others")
    assert ("a-bot is withdrawn" in room.organiser.get(ENTRANTS).text) == has_a_bot
    assert room.grades()["a"]["against"] == room.grades()["b"]["against"]
    place(room, "a")
    assert room.grades() == before


def test_a_bot_that_a_team_has_worked_on_stays_with_the_team(room):
    room.upload("a")
    place(room, "a", "Pair")
    place(room, "b", "Pair")
    room.upload("b", "a-bot")
    place(room, "a")
    room.close_after()
    assert {name: row["status"] for name, row in room.grades().items()} == {
        "a": "no upload",
        "b": "rated",
    }


def test_nobody_enters_or_leaves_a_disqualified_team(room):
    roster = f"{ENTRANTS}/roster"
    room.organiser.does(roster, text="name,email,team\nListed,a@example.org,Red", confirmed="y")
    place(room, "cheat", "Red")
    room.upload("cheat")
    room.upload("honest")
    room.act_on("cheat-bot", "disqualify")
    refusals = [
        place(room, "honest", " red"),
        place(room, "newcomer", "Red"),
        place(room, "cheat"),
        remove(room, "cheat"),
        room.organiser.post(roster, text="name,email,team\nListed,a@example.org,Blue"),
    ]
    assert all(each.status_code == 409 and "Red is disqualified" in each.text for each in refusals)
    renamed = room.organiser.post(roster, text="name,email\nListed,b@example.org")
    assert "listed with another address" in renamed.text
