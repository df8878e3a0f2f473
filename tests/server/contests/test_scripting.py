"""An organiser's requests to the API."""

import pytest
from sqlalchemy import text

from tests.support.classroom import FAILING, FAR_OFF


def test_a_contest_is_copied_from_what_the_api_gives(room):
    room.change(rules={"options": {"open_cards": True}}, deadline=FAR_OFF, languages=["python"])
    given = room.organiser.json("contests/class")
    assert room.asks("POST", "contests", **given | {"slug": "copy"}) == given | {"slug": "copy"}
    assert room.change(**room.change(**given)) == given | {"shut_out": []}


def test_a_change_leaves_the_rest_as_it_was(room):
    room.change(rules={"move_ms": 50, "options": {"open_cards": True}})
    before = room.organiser.json("contests/class")
    room.change(rules={"reserve_ms": 0}, final_games=None)
    changed = before | {"rules": before["rules"] | {"reserve_ms": 0}, "final_games": None}
    assert room.organiser.json("contests/class") == changed
    other = room.change(rules={"game": "durak"})["rules"]
    assert (other["players"], other["move_ms"]) == (4, 50) and "open_cards" not in other["options"]


def test_a_wrong_request_is_named_and_changes_nothing(room):
    before = room.organiser.json("contests")
    for method, path, body, words in [
        ("POST", "contests", {"slug": "class"}, "already"),
        ("POST", "contests", {"slug": "x", "rules": {"game": "chess"}}, "chess"),
        ("POST", "contests", {"title": "No slug"}, "slug"),
        ("POST", "contests?preview=true", {"slug": "new"}, "no preview"),
        ("POST", "contests/class/announcements?preview=true", {"text": "Hi"}, "no preview"),
        ("POST", "bots/1/withdraw?preview=true", None, "no preview"),
        ("PATCH", "contests/class", {"dead_line": 5}, "dead_line"),
        ("PATCH", "contests/class", {"deadline": "tomorrow"}, "deadline"),
        ("PATCH", "contests/class", {"deadline": FAR_OFF * 1000}, "seconds since 1970"),
        ("PATCH", "contests/class", {"title": "New", "opens_at": 9, "deadline": 5}, "opening"),
        ("PATCH", "contests/class", {"grading_games": -1}, "grading_games"),
        ("PATCH", "contests/class", {"slug": "other"}, "slug"),
        ("POST", "contests/class/extensions", {"user": "nobody", "deadline": 5}, "no such user"),
        ("POST", "contests/class/extensions", {"user": "teacher"}, "deadline"),
        ("GET", "contests/class/grades", None, "not been played"),
    ]:
        answer = room.organiser.api(method, path, json=body)
        assert 400 <= answer.status_code < 500 and words in answer.text, (body, answer.text)
    assert room.organiser.json("contests") == before


def test_the_grades_have_a_row_for_every_student(room):
    room.organiser.does("/contests/class/entrants/roster", text="name\nAbsent", confirmed="y")
    for name in ("one", "two"):
        room.student(name)
        room.organiser.does("/contests/class/entrants", name=name, team="Pair")
    room.upload("broken", file_name=FAILING)
    room.close_after("one")
    grades = room.grades()
    assert {name: (row["team"], row["status"], row["rank"]) for name, row in grades.items()} == {
        "one": ("Pair", "rated", 1),
        "two": ("Pair", "rated", 1),
        "broken": (None, "failed", None),
        None: (None, "no upload", None),
    }
    assert room.student("one").api("GET", "contests/class/grades").status_code == 403


def test_a_disqualification_needs_no_body(room):
    room.upload("a")
    answer = room.organiser.api("POST", f"bots/{room.bot_id('a-bot')}/disqualify")
    assert answer.status_code == 200 and room.send("a").status_code == 403


@pytest.mark.parametrize("newer_field", ["$.reserve_ms", "$.options.open_cards"])
def test_rules_that_were_stored_before_a_field_was_added_keep_their_ladder(room, newer_field):
    room.settle()
    before = room.visitor.board("class")
    with room.changing() as db:
        for table in ("contests", "stages", "matches"):
            db.execute(text(f"UPDATE {table} SET rules = json_remove(rules, '{newer_field}')"))
    room.change(rules={"move_ms": 100}, title="Saved again")
    assert room.visitor.board("class") == before != {}
