import re

from sqlalchemy import select

from referee_server.db import Entrant
from tests.support.classroom import FAR_OFF, this_moment
from tests.support.local import CONTEST_FORM


def confirmation(page):
    return re.search(r'name="shut_out"[^>]* value="(\w+)"', page.text)[1]


def test_a_change_says_whom_it_shuts_out_and_they_are_called_late(each_room):
    room = each_room
    room.upload("punctual")
    room.upload("improver")
    earlier = this_moment()
    room.upload("improver")
    room.close_after("tardy")
    expected = [
        {"entrant": "improver", "bot": "improver-bot", "falls_back_to": 1},
        {"entrant": "tardy", "bot": "tardy-bot", "falls_back_to": None},
    ]
    asked = room.asks("PATCH", "contests/class?preview=true", deadline=earlier)
    assert asked["shut_out"] == expected and room.grades()["tardy"]["status"] == "rated"
    assert room.change(deadline=earlier)["shut_out"] == expected
    grades = room.grades()
    assert (grades["tardy"]["status"], grades["improver"]["status"]) == ("late", "rated")
    told = {
        name
        for name in room.students
        if "after your deadline" in room.log_in(name).get("/contests/class").text
    }
    assert told == {"improver", "tardy"}
    sheet = {row["entrant"]: row for row in room.sheet()}
    assert (sheet["tardy"]["status"], sheet["improver"]["version"]) == ("late", "1")


def test_the_settings_form_asks_before_it_shuts_anyone_out(room):
    room.upload("tardy")
    form = CONTEST_FORM | {"deadline": "2020-01-01T00:00"}
    question = room.organiser.post("/contests/class/settings", **form)
    assert question.status_code == 409 and "tardy-bot" in question.text
    assert room.organiser.json("contests/class")["deadline"] is None

    room.upload("newcomer")
    again = room.organiser.post("/contests/class/settings", **form, shut_out=confirmation(question))
    assert again.status_code == 409 and "newcomer-bot" in again.text
    room.organiser.does("/contests/class/settings", **form, shut_out=confirmation(again))
    assert room.organiser.json("contests/class")["deadline"] == 1577836800


def test_clearing_an_extension_asks_too(room):
    room.close_after("punctual")
    room.extend("ill", FAR_OFF)
    room.upload("ill")
    (entrant,) = room.read(select(Entrant.id).filter_by(extended_to=FAR_OFF))
    path = "/contests/class/entrants/extension"
    question = room.organiser.post(path, entrant=entrant)
    assert question.status_code == 409 and "ill-bot" in question.text
    room.organiser.does(path, entrant=entrant, shut_out=confirmation(question))
    assert room.grades()["ill"]["status"] == "late"
