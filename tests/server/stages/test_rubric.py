"""A rubric from the form or the API, through uploads and the final, to each student's points."""

import re
import time

import pytest
from sqlalchemy import select, update

from referee.basics.units import DAY
from referee_server.db import (
    Contest,
    Entrant,
    Invitation,
    InvitationKind,
    Member,
    StoredStage,
    Submission,
)
from referee_server.services.stages import marks
from tests.support.classroom import FAILING, FAR_OFF, Classroom, with_strengths
from tests.support.forms import send_form

STRONG, WEAK, AS_GREEDY = "9.py", "-9.py", "0.py"
RUBRIC = {
    "passing": 40,
    "thresholds": [{"bot": "greedy", "score": 0.5, "points": 50}],
    "late_days": 2,
    "late_penalty": 10,
    "most_games": 80,
}


@pytest.fixture
def room(tmp_path, monkeypatch):
    """Its deadline is a month ahead."""
    room = Classroom(tmp_path, rubric=RUBRIC, deadline=time.time() + 30 * DAY, final_games=12)
    for name in ("random", "search"):
        room.act_on(name, "withdraw")
    return with_strengths(room, monkeypatch)


def wait(room, days):
    """Moves all that has happened, and all that is due, that far into the past."""
    moments = Submission.received_at, Contest.deadline, Entrant.extended_to, StoredStage.planned_at
    with room.changing() as db:
        for column in moments:
            db.execute(update(column.class_).values({column: column - days * DAY}))


def points(room):
    return {user: row["points"] for user, row in room.grades().items()}


def standing(person):
    section = re.search(
        r'(?s)<section id="points">.*?</section>', person.get("/contests/class").text
    )
    return " ".join(re.sub(r"<.*?>", " ", section[0]).split())


def test_a_late_upload_pays_its_penalty_and_can_only_help(room):
    for name, file_name in {"kept": STRONG, "better": WEAK, "prompt": STRONG}.items():
        room.upload(name, file_name=file_name)
    room.extend("extended", time.time() + 31 * DAY)
    room.extend("absent", None)
    wait(room, 30.5)
    for name, file_name in {"kept": WEAK, "better": STRONG, "extended": STRONG}.items():
        room.upload(name, file_name=file_name)
    assert "1 day late, which costs 10%" in room.log_in("kept").get("/contests/class/upload").text
    withdrawal = room.student("kept").api("POST", f"bots/{room.bot_id('kept-bot')}/withdraw")
    assert withdrawal.status_code == 403
    wait(room, 1)
    room.upload("only-late", file_name=STRONG)
    room.upload("better", file_name=WEAK)  # before the first day's has been checked
    wait(room, 1)
    assert "The last late day ended" in room.send("prompt").json["message"]
    room.settle()
    assert not room.revisions()  # the extension has late days too
    wait(room, 1)
    expected = {
        "prompt": 90,
        "kept": 90,
        "extended": 90,
        "better": 81,
        "only-late": 72,
        "absent": 0,
    }
    assert points(room) == expected
    late = room.grades()["only-late"]
    assert (late["status"], late["days_late"], late["penalty"]) == ("rated", 2, 18)
    assert late["comment"].endswith("50% against greedy: 50 of 50. 2 days late: minus 18.")
    sheet = {row["users"]: (row["points"], row["days_late"]) for row in room.sheet()}
    assert sheet["better"] == ("81", "1") and sheet["kept"] == ("90", "0")

    room.extend("only-late", time.time() - DAY)
    assert points(room)["only-late"] == 90
    fewer = room.asks("PATCH", "contests/class?preview=true", rubric=RUBRIC | {"late_days": 0})
    assert [each["entrant"] for each in fewer["shut_out"]] == ["kept", "better"]
    earlier = room.asks("PATCH", "contests/class?preview=true", deadline=time.time() - 34 * DAY)
    assert {"entrant": "prompt", "bot": "prompt-bot", "falls_back_to": 1, "days_late": 1} in (
        earlier["shut_out"]
    )


def test_points_stay_open_while_they_can_still_come(room):
    room.upload("ann", file_name=STRONG)
    room.upload("bob", file_name=STRONG)
    room.upload("cat", file_name=FAILING)
    room.extend("bob", FAR_OFF)
    wait(room, 30.5)
    room.asks("POST", "contests/class/final")
    assert points(room) == {"ann": 90, "bob": None, "cat": None}
    room.upload("cat", file_name=STRONG)
    assert points(room) == {"ann": 90, "bob": None, "cat": 81}
    room.act_on("ann-bot", "disqualify")
    assert points(room)["ann"] == 0
    room.change(rubric=None)
    assert set(points(room).values()) == {None}


def test_a_milestone_takes_the_version_that_was_in_by_then(room):
    room.upload("faded", file_name=STRONG)
    room.upload("grew", file_name=WEAK)
    room.upload("broke", file_name=FAILING)
    wait(room, 10)
    for name, file_name in {"faded": WEAK, "grew": STRONG, "broke": STRONG}.items():
        room.upload(name, file_name=file_name)
    room.worker.drain()  # the earlier ones are passed over, until a milestone needs them
    wait(room, 23)
    due = time.time() - 28 * DAY
    milestones = [
        {"name": "Running", "deadline": due, "points": 1},
        {"name": "Winning", "deadline": due, "points": 2, "bot": "greedy", "score": 0.6},
    ]
    assert points(room) == {"faded": 40, "grew": 90, "broke": 90}
    room.change(rubric=RUBRIC | {"milestones": milestones})
    assert points(room) == {"faded": 43, "grew": 91, "broke": 90}


def test_a_close_call_plays_on_and_is_flagged_until_it_is_overridden(room):
    for name in ("close", "mate"):
        room.student(name)
        room.organiser.does("/contests/class/entrants", name=name, team="pair")
    room.upload("close", file_name=AS_GREEDY)
    room.upload("clear", file_name=STRONG)
    wait(room, 33)
    grades = room.grades()
    assert "in 40 games" in grades["clear"]["items"][1]["found"]
    assert not grades["clear"]["is_flagged"]
    earned = 90 if grades["close"]["against"]["greedy"] >= 0.5 else 40
    for name in ("close", "mate"):
        assert grades[name]["points"] == earned and "in 80 games" in grades[name]["flags"][0]
    assert "could be" in room.organiser.get("/contests/class/grades").text

    room.asks("POST", "contests/class/overrides", user="Close", points=88.5, note="=SECRET")
    grades = room.grades()
    assert (grades["close"]["points"], grades["close"]["is_flagged"]) == (88.5, False)
    assert (grades["mate"]["points"], grades["mate"]["is_flagged"]) == (earned, True)
    pair = next(row for row in room.sheet() if row["entrant"] == "pair")
    assert set(pair["points"].split("; ")) == {"close: 88.5", f"mate: {earned}"}
    assert "could be" in pair["flags"] and pair["overrides"] == "close: =SECRET"

    close, mate = room.log_in("close"), room.log_in("mate")
    assert "provisional" in standing(close) and not re.search("88.5|80 games", standing(close))
    room.asks("POST", "contests/class/final/1/publish")
    assert "set your points to 88.5" in standing(close) and "SECRET" not in standing(close)
    assert f"In all {earned} of 90" in standing(mate) and "88.5" not in standing(mate)
    assert "In all 90" in standing(room.visitor)


def test_an_override_follows_a_student_who_had_not_joined(room):
    with room.changing() as db:
        contest = db.scalar(select(Contest).filter_by(slug="class"))
        db.add(entrant := Entrant(contest=contest))
        db.flush()
        row = Invitation(secret="s", kind=InvitationKind.ROSTER, student_id="007", real_name="Bo")
        row.contest_id, row.entrant_id = contest.id, entrant.id
        db.add(row)
    page = "/contests/class/grades"
    key = re.search(r"student=(row-\d+)", room.organiser.get(page).text)[1]
    assert room.organiser.post(page, student=key, points="nan", note="x").status_code == 422
    room.organiser.does(page, student=key, points=55, note="Handed in on paper")
    assert 'value="Handed in on paper"' in room.organiser.get(f"{page}?student={key}").text
    room.upload("ann", file_name=STRONG)
    wait(room, 33)
    assert points(room) == {"ann": 90, None: 55}
    room.student("bo")
    room.log_in("bo").does("/join/s")
    assert points(room) == {"ann": 90, "bo": 55}
    room.asks("POST", "contests/class/overrides", id="7", points=None)
    assert points(room) == {"ann": 90, "bo": 0}
    assert "set the points of Bo (007) in class" in room.organiser.get("/contests/class/staff").text
    with room.changing() as db:
        db.delete(db.scalar(select(Invitation).filter_by(student_id="007")))
    assert (
        "of a student who has left the roster" in room.organiser.get("/contests/class/staff").text
    )


def test_progress_comes_from_the_ladder(room):
    room.change(ladder_games=120)
    room.upload("ann", file_name=STRONG)
    room.upload("bob", file_name=WEAK)
    room.upload("cat", file_name=FAILING)
    room.settle()
    with room.database.session() as db:
        contest = db.scalar(select(Contest).filter_by(slug="class"))
        found = [
            (mark.points, [each.name for each in mark.marking.for_the_bot if each.is_below])
            for mark in marks.provisional_marks(db, contest)
        ]
    assert found == [(90, []), (40, ["50% against greedy"]), (0, [])]
    assert "In all 40 of 90" in standing(room.log_in("bob"))


def test_the_form_and_the_api_write_the_same_rubric_and_refuse_nonsense(room):
    room.change(time_zone="Asia/Tokyo", deadline=FAR_OFF)
    page = "/contests/class/rubric"
    rows = {
        "thresholds-0": {"bot": "", "score": "", "points": ""},
        "thresholds-1": {"bot": "greedy", "score": "57", "points": "12.5"},
        "ranks-0": {"top": "3", "points": "5"},
        "milestones-0": {"name": " First  bot", "deadline": "2040-01-01T09:00", "points": "2"},
    }
    typed = {f"{row}-{name}": text for row, cells in rows.items() for name, text in cells.items()}
    room.organiser.does(page, **typed)
    rubric = room.organiser.json("contests/class")["rubric"]
    assert rubric["thresholds"] == [{"bot": "greedy", "score": 0.57, "points": 12.5}]
    assert rubric["milestones"] == [
        {"name": "First bot", "deadline": 2208988800, "points": 2, "bot": None, "score": None}
    ]
    assert room.change(rubric=rubric)["rubric"] == rubric
    shown = room.organiser.get(page).text
    assert 'value="57"' in shown and 'value="2040-01-01T09:00"' in shown and "19.5" in shown
    for name, text, why in [
        ("thresholds-1-points", "", "In row 2 of the thresholds"),
        ("thresholds-1-score", "nan", "scores go from 0% to 100%"),
        ("thresholds-1-points", "nan", "marked fields"),
        ("thresholds-1-score", "0.55", "For 55%, write 55."),
        ("milestones-0-score", "1", "For 100%, write 100."),
        ("milestones-0-score", "50", "both a house bot and a score"),
        ("milestones-0-deadline", "2199-01-01T09:00", "is due after"),
    ]:
        answer = room.organiser.post(page, **typed | {name: text})
        assert answer.status_code == 422 and why in answer.text, name
    for wrong, why in [
        ({}, "must give points"),
        ({"passing": -1}, "rubric.passing"),
        ({"thresholds": [{"bot": "nobody", "score": 0.5, "points": 1}]}, "not a house bot"),
        ({"thresholds": [{"bot": "greedy", "score": 55, "points": 1}]}, "0% to 100%"),
        ({"ranks": [{"top": 1, "points": 1}, {"top": 5, "points": 2}]}, "worth less"),
    ]:
        answer = room.organiser.api("PATCH", "contests/class", json={"rubric": wrong})
        assert answer.status_code == 422 and why in answer.json["message"]
    assert room.organiser.json("contests/class")["rubric"] == rubric
    room.organiser.does(page, remove="yes")
    assert room.organiser.json("contests/class")["rubric"] is None


def test_the_form_reads_numbers_as_they_are_typed_or_gives_one_error(room):
    page = "/contests/class/rubric"
    room.organiser.does(page, passing="12,5", late_penalty="10 %")
    rubric = room.organiser.json("contests/class")["rubric"]
    assert (rubric["passing"], rubric["late_penalty"]) == (12.5, 10)
    for typed in ({"passing": "10%"}, {"passing": "1,000"}, {"most_games": "1,600"}):
        (error,) = re.findall(r'class="error".*?>(.*?)<', room.organiser.post(page, **typed).text)
        assert error.startswith("Write a")


def test_a_copy_names_the_house_bot_that_it_lacks(room):
    room.act_on("greedy", "withdraw")
    send_form(room.organiser, "/organise/new?copy=class", slug="again")
    page = "/contests/again/rubric"
    assert re.search(r"<option selected[^>]*>greedy \(missing", room.organiser.get(page).text)
    row = {"thresholds-0-bot": "greedy", "thresholds-0-score": 50, "thresholds-0-points": 50}
    typed = row | {name: value for name, value in RUBRIC.items() if name != "thresholds"}
    room.organiser.does(page, **typed)
    assert "names greedy, which is not" in room.organiser.post(page, **typed | {"passing": 1}).text


def test_neither_staff_nor_an_own_late_bot_takes_a_students_rank(room):
    rubric = {"ranks": [{"top": 1, "points": 10}], "late_days": 1, "late_penalty": 50}
    room.change(rubric=rubric, bots_each=2, ladder_games=240, final_games=60)
    room.organiser.send("# reference", "reference", "class", "18.py")
    assert "A yardstick" in room.organiser.get("/contests/class/upload").text
    room.upload("ann", file_name=AS_GREEDY)
    room.upload("bob", file_name=WEAK)
    assert "A yardstick" not in room.log_in("ann").get("/contests/class/upload").text
    wait(room, 30.5)
    room.upload("ann", "second", file_name=STRONG)
    room.settle()
    assert "In all 10 of 10" in standing(room.log_in("ann"))
    wait(room, 1)
    grades = room.grades()
    assert (grades["ann"]["points"], grades["bob"]["points"]) == (10, 0)
    assert (grades["teacher"]["rank"], grades["ann"]["rank"]) == (1, 2)
    with room.changing() as db:
        teacher = db.scalar(select(Member).where(Member.user.has(name="teacher")))
        row = Invitation(secret="s", kind=InvitationKind.ROSTER, user_id=teacher.user_id)
        row.contest_id, row.entrant_id = teacher.contest_id, teacher.entrant_id
        db.add(row)
    assert points(room)["ann"] == 0


def test_a_student_with_no_entry_is_told_why(room):
    room.upload("failed", file_name=FAILING)
    room.upload("banned", file_name=STRONG)
    room.settle()
    room.act_on("banned-bot", "disqualify")
    wait(room, 30.5)
    assert "its check" in standing(failed := room.log_in("failed"))
    assert "An upload now" in standing(failed)
    assert "disqualified" in (told := standing(room.log_in("banned")))
    assert "An upload now" not in told and "nothing handed in" not in told
    room.upload("tardy", file_name=STRONG)
    room.settle()
    room.change(rubric=RUBRIC | {"late_days": 0})
    assert "came too late" in standing(room.log_in("tardy"))


def test_a_threshold_added_after_publishing_asks_for_publishing_again(room):
    room.change(rubric={"passing": 40})
    room.upload("ann", file_name=STRONG)
    wait(room, 31)
    room.settle()
    room.asks("POST", "contests/class/final/1/publish")
    ann, tab = room.log_in("ann"), "/contests/class/grades"
    assert "publish again" not in room.organiser.get(tab).text
    row = {"thresholds-0-bot": "greedy", "thresholds-0-score": 50, "thresholds-0-points": 50}
    room.organiser.post("/contests/class/rubric", passing=40, **row)
    assert "played them, publish again" in room.organiser.get("/contests/class/rubric").text
    for _before_and_after_the_games in range(2):
        assert "the rubric has changed" in standing(ann) and "provisional" not in standing(ann)
        assert "publish again" in room.organiser.get(tab).text
        room.settle()
    room.asks("POST", "contests/class/final/2/publish")
    assert "In all 90" in standing(ann) and "publish again" not in room.organiser.get(tab).text
