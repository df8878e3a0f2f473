"""The staff's side of a contest does no more work than its size calls for."""

import html
import io
import re
import time
import zipfile
from collections import Counter
from contextlib import contextmanager

import pytest
from sqlalchemy import event, select

from referee_server.db import MatchGames, Revision, Version
from referee_server.services.matches.results import unpack
from tests.support.large_site import FIRST_ID, add_coursework, fill, finish_all_waiting
from tests.support.local import Local
from tests.support.long_ladder import LongLadder

CONTEST = "/contests/battle"
PAGES = ("dashboard", "grades", "entrants", "final", "final/1/gradebook", "final/1/grades.csv")
FEW, MANY = 11, 110
VERSIONS_EACH = 6


def graded_class(folder, students):
    site = Local.founded(folder)
    site.settle()
    games = unpack(site.read(select(MatchGames.packed))[0])[:2]
    ladder = LongLadder(students, students * VERSIONS_EACH, 2, 0, first_id=FIRST_ID)
    fill(site, "battle", ladder, games)
    add_coursework(site, "battle")
    site.set_contest("battle", deadline=time.time(), final_games=4 * students)
    site.organiser.does(f"{CONTEST}/final/rerun")
    for _ in range(50):
        site.schedule()
        finish_all_waiting(site, games)
        if site.read(select(Revision.id)):
            return site
    raise AssertionError("The final did not end.")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return graded_class(tmp_path_factory.mktemp("small"), FEW)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return graded_class(tmp_path_factory.mktemp("large"), MANY)


@contextmanager
def counting(site):
    counts = Counter()

    def on_query(connection, *_):
        counts["queries"] += 1
        sqlite = connection.connection.driver_connection
        sqlite.set_progress_handler(lambda: counts.update(["steps"]), 100)

    def on_load(*_):
        counts["versions"] += 1

    engine = site.app.extensions["referee"].database.engine
    listeners = [(engine, "before_cursor_execute", on_query), (Version, "load", on_load)]
    for each in listeners:
        event.listen(*each)
    try:
        yield counts
    finally:
        for each in listeners:
            event.remove(*each)


def work_for(site, what):
    with counting(site) as counts:
        if what == "an extension":
            later = {"user": f"user{FIRST_ID}", "deadline": time.time() + 1000}
            path = "contests/battle/extensions?preview=true"
            answer = site.organiser.api("POST", path, json=later)
        else:
            answer = site.organiser.get(f"{CONTEST}/{what}")
    assert answer.status_code == 200
    return counts


@pytest.mark.parametrize("what", [*PAGES, "an extension"])
def test_work_grows_no_faster_than_the_class(small, large, what):
    few, many = work_for(small, what), work_for(large, what)
    assert many["queries"] <= few["queries"] + 2
    assert many["steps"] <= 1.5 * few["steps"] * MANY / FEW
    assert many["versions"] <= 2 * MANY


@pytest.mark.parametrize("tab", ["dashboard", "grades"])
def test_a_long_list_comes_in_pages_that_keep_the_search(large, tab):
    def students_on(page):
        return set(re.findall(r"Student (\d+)", page))

    first = large.organiser.get(f"{CONTEST}/{tab}?find=student").text
    link = html.unescape(re.search(r'href="([^"]+)">Next', first)[1])
    second = large.organiser.get(link).text
    assert "find=student" in link and len(students_on(first)) == 100
    assert len(students_on(first) ^ students_on(second)) == MANY
    assert students_on(large.organiser.get(f"{CONTEST}/{tab}?find=USER205").text) == {"205"}


def test_the_zip_of_submissions_is_sent_as_it_is_made(small):
    pieces = list(small.organiser.get(f"{CONTEST}/submissions.zip").response)
    archive = zipfile.ZipFile(io.BytesIO(b"".join(pieces)))
    assert len(pieces) == len(archive.namelist()) == FEW + 1 and not archive.testzip()
