"""A course from roster to gradebook, with a real server, real bots and a real campus login."""

import csv
import io
import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.campus import running_campus
from tests.support.site import Site

ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (77),Current Score
    Points Possible,,,,,10.00,(read only)
"Author, Student",101,0101,author@example.edu,CS 1,9,90
"Copier, Student",102,0102,copier@example.edu,CS 1,8,80
"Late, Student",103,0103,late@example.edu,CS 1,8,80
"Weak, Student",104,0104,weak@example.edu,CS 1,8,80
"Absent, Student",105,0105,absent@example.edu,CS 1,8,80
"Student, Test",999,,0a1b2c3d,CS 1,,
"""
ORIGINAL = """\
from referee.kit import run

def price(move, hand):
    verb, _, card = move.partition(" ")
    if card not in hand:
        return 1000 + len(verb)
    alike = sum(1 for other in hand if other[0] == card[0])
    return hand.index(card) * 10 - (alike - 1) * 3

def cheapest(moves, hand):
    best = None
    lowest = float("inf")
    for move in moves:
        cost = price(move, hand)
        if cost < lowest:
            best = move
            lowest = cost
    return best

def choose(turn):
    hand = list(turn.view["hand"])
    if len(turn.legal) == 1:
        return turn.legal[0]
    return cheapest(sorted(turn.legal), hand)

run(choose)
"""
RENAMED = {"price": "f", "hand": "mine", "move": "m", "cheapest": "pick", "cost": "c", "best": "b"}
COPY = "# All my own work.\n" + re.sub(
    r'(?<!")\b\w+', lambda word: RENAMED.get(word[0], word[0]), ORIGINAL
)
OWN_WORK = """\
import referee.kit
referee.kit.run(lambda t: next((m for c in t.view["hand"] for m in t.legal if c in m), t.legal[0]))
"""
GIVES_UP = """\
from referee.kit import run
run(lambda turn: min(turn.legal, key=len))
"""


@pytest.fixture
def scene(tmp_path):
    with running_campus() as campus, Site(tmp_path, **campus.settings) as site:
        site.user("teacher", is_organiser=True)
        site.pause_the_first_contests()
        site.start("serve")
        yield campus, site
    assert "Traceback" not in site.log.read_text()


def set_up_the_course(teacher):
    page = teacher.page
    page.goto("/organise/new")
    teacher.log_in("teacher")
    teacher.fill({"Title": "Cards 101", "Game": "durak", "Deadline": "2099-06-01T17:00"})
    teacher.fill({"Ladder: games": "8", "Final: games": "8", "Grading games": "90"})
    teacher.click("Create the contest")
    teacher.sees("Bring in a roster")
    overview = page.url
    for bot in ("search", "greedy"):  # the rubric asks only about `random`
        teacher.click("House bots")
        teacher.click(bot)
        teacher.click("Withdraw")
        teacher.sees("withdrawn")
        page.goto(overview)
    teacher.click("Bring in a roster")
    roster = {"name": "grades.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    page.get_by_label("CSV file").set_input_files(roster)
    teacher.click("Preview")
    teacher.click("Confirm the ticked rows")

    page.goto("/contests/cards-101/rubric")
    teacher.fill({"Points for a bot that passes its check": "40", "Late days": "1"})
    teacher.fill({"Penalty a day, in %": "25"})
    threshold = page.get_by_role("group", name="Threshold 1")
    threshold.get_by_label("Against").select_option("random")
    threshold.get_by_label("Wins, in %").fill("45")
    threshold.get_by_label("Points").fill("60")
    teacher.click("Save", "button")
    teacher.sees("out of 100 points")
    teacher.inspect("rubric")


def test_from_canvas_to_canvas(scene, visit):
    campus, site = scene
    teacher = visit(site.url)
    set_up_the_course(teacher)

    def hand_in(name, code):
        student = visit(site.url)
        student.page.goto("/contests/cards-101")
        campus.log_in(student, name, user_name=name, email=f"{name}@example.edu")
        student.click("Upload a bot")
        student.upload(f"{name}-bot", code)
        expect(student.page.locator("h1")).to_contain_text("active")
        student.page.goto("about:blank")  # a version's page asks for news every second
        return student

    author = hand_in("author", ORIGINAL)
    hand_in("copier", COPY)
    hand_in("weak", GIVES_UP)
    author.page.goto("/contests/cards-101")
    author.sees("provisional")
    author.inspect("assignment")
    teacher.click("Dashboard")
    teacher.page.get_by_label("not joined").check()
    teacher.click("Filter")
    expect(teacher.page.locator("[data-copy]")).to_have_attribute(
        "data-copy", "absent@example.edu, late@example.edu"
    )
    teacher.inspect("dashboard")

    site.set_contest("cards-101", deadline=time.time())
    late = hand_in("late", OWN_WORK)
    teacher.click("Similar code")
    expect(teacher.page.locator("tbody tr")).to_have_count(1)
    expect(teacher.page.locator("tbody tr")).to_contain_text(
        re.compile("author.*copier", re.DOTALL)
    )
    teacher.click("Side by side")
    teacher.sees("def pick(moves, mine)")
    teacher.inspect("similar-pair")

    teacher.page.goto("/contests/cards-101/final")
    teacher.click("Run the final now")
    teacher.sees("only staff see this")
    teacher.click("Grades", "link")
    for student, note in (("Copier", "Copied, and admitted it."), ("Absent", "Left the course.")):
        teacher.click(student, "link")
        teacher.fill({"Points": "0", "Note": note})
        teacher.click("Override", "button")
        teacher.sees(note)
    teacher.inspect("grades")
    teacher.click("Grades to import")
    teacher.inspect("gradebooks")
    with teacher.page.expect_download() as download:
        teacher.click("File for Canvas")
    rows = csv.DictReader(io.StringIO(download.value.path().read_text()))
    assert {(row["Student"], row["ID"], row["SIS User ID"]): row["Cards 101"] for row in rows} == {
        ("Points Possible", "", ""): "100",
        ("Author, Student", "101", "0101"): "100",
        ("Copier, Student", "102", "0102"): "0",
        ("Late, Student", "103", "0103"): "75",
        ("Weak, Student", "104", "0104"): "40",
        ("Absent, Student", "105", "0105"): "0",
    }
    teacher.click("Final", "link")
    teacher.click("Publish")
    late.page.goto("/contests/cards-101")
    late.sees("75")
    late.inspect("assignment-graded")
