"""The dashboard, and the files for learning systems."""

import html
import re

import pytest
from sqlalchemy import select

from referee.tournament.rubric import Rubric, Threshold
from referee_server.db import Contest, Invitation, InvitationKind
from referee_server.services.accounts.accounts import find_user
from referee_server.services.entries import entrants, invitations
from tests.support.classroom import FAILING, FAR_OFF, this_moment, with_strengths

STUDENTS = ["strong", "weak", "broken", "silent", "absent", "extended"]


@pytest.fixture
def course(room, monkeypatch):
    with_strengths(room, monkeypatch)
    room.change(ladder_games=600, grading_games=60)
    for name in set(STUDENTS) - {"absent"}:
        room.student(name)
    with room.changing() as db:
        contest = db.scalar(select(Contest).filter_by(slug="class"))
        contest.rubric = Rubric(passing=4, thresholds=(Threshold("greedy", 0.5, 6.5),))
        for number, name in enumerate(STUDENTS):
            row = Invitation(
                secret=name,
                kind=InvitationKind.ROSTER,
                contest_id=contest.id,
                entrant_id=entrants.new_entrant(db, contest).id,
                real_name=f"Zoë {name}",
                email=f"{name}@example.org",
                student_id=f"00{number}",
                identifiers={"canvas_id": f"1{number}", "username": name, "section": "A"},
            )
            db.add(row)
            if user := find_user(db, name):
                invitations.accept(db, row, user)
    room.upload("strong", file_name="3.py")
    room.upload("weak", file_name="-3.py")
    room.upload("broken", file_name=FAILING)
    room.settle()
    return room


def test_the_dashboard_shows_who_needs_a_word_and_their_addresses(course):
    def addresses(query):
        page = course.organiser.get(f"/contests/class/dashboard?{query}").text
        return re.findall(r"(\w+)@", html.unescape(re.search(r'data-copy="(.*?)"', page)[1]))

    assert addresses("") == ["absent", "extended", "silent", "broken", "weak", "strong"]
    assert addresses("show=not joined&show=failing") == ["absent", "broken"]
    assert addresses("show=below a threshold") == ["weak"]
    assert addresses("show=no upload&find=003") == ["silent"]
    course.change(deadline=1)
    assert addresses("show=too late") == ["strong", "weak"]


def test_each_system_gets_the_rosters_students_in_its_own_form(course):
    course.student("outsider")
    course.log_in("outsider").does("/account", real_name="Absent, Zoë", email="weak@example.org")
    course.upload("outsider", file_name="3.py")
    course.change(deadline=this_moment())
    course.extend("extended", FAR_OFF)
    course.asks("POST", "contests/class/final")
    course.settle()

    def lines(system, query=""):
        address = f"/contests/class/final/1/gradebook/{system}.csv?{query}"
        return course.organiser.get(address).data.decode().split("\r\n")[:-1]

    assert lines("canvas", "item=Final Grade") == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Final-Grade",
        "Points Possible,,,,,10.5",
        "Zoë strong,10,000,strong,A,10.5",
        "Zoë weak,11,001,weak,A,4",
        "Zoë broken,12,002,broken,A,0",
        "Zoë silent,13,003,silent,A,0",
    ]
    assert lines("brightspace", "item=Bots")[:2] == [
        "OrgDefinedId,Username,Bots Points Grade,End-of-Line Indicator",
        "000,strong,10.5,#",
    ]
    header, _, weak, *rest = lines("moodle")
    assert header == "Full name,ID number,Email address,class,class (Feedback)" and len(rest) == 2
    assert weak.startswith("Zoë weak,001,weak@example.org,4,") and "0 of 6.5" in weak
    page = course.organiser.get("/contests/class/final/1/gradebook").text
    assert "no file has them: outsider." in page and "absent: never joined, but" in page
    assert "extended: their result is still open" in page
