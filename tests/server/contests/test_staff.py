import time

import pytest
from sqlalchemy import func, select

from referee_server.db import Base, Chunk
from tests.support import bots
from tests.support.local import CONTEST_FORM


@pytest.fixture
def head(site):
    person = site.person("head")
    site.organiser.does("/contests/battle/staff", name="head", role="owner")
    return person


def test_an_assistant_looks_after_entrants_but_not_after_the_rules(site, head):
    assistant, student = site.person("assistant"), site.person("student")
    head.does("/contests/battle/staff", name="Assistant", role="assistant")
    assert head.api("PATCH", "contests/battle", json={"deadline": 1}).status_code == 200
    later = {"user": "student", "deadline": time.time() + 1000}
    assert assistant.api("POST", "contests/battle/extensions", json=later).status_code == 200
    bot = student.send().json["bot"]
    assert assistant.api("POST", f"bots/{bot}/disqualify", json={"reason": ""}).status_code == 200
    for path in ("bots/1/withdraw", "bots/1/disqualify", "contests/battle/final", "contests"):
        assert assistant.api("POST", path, json={"reason": ""}).status_code == 403
    assert "<b>assistant</b> disqualified" in head.get("/contests/battle/staff").text

    head.does("/contests/battle/staff/remove", user=3)
    assert assistant.get("/contests/battle/entrants").status_code == 403


def test_an_owner_runs_only_their_own_contests(site, head):
    site.organiser.does("/organise", contest="durak", days=1)
    assert "/join/" not in head.get("/organise").text
    assert head.post("/organise", contest="durak", days=1).status_code == 422
    assert head.post("/organise/invitations/1/withdraw").status_code == 404
    for page in ("people", "status", "log"):
        assert head.get(f"/organise/{page}").status_code == 403
    head.does("/organise/new", **CONTEST_FORM)
    assert head.get("/contests/class/settings").status_code == 200


def test_the_last_owner_cannot_leave_by_a_slip(head):
    assert head.post("/contests/battle/staff", name="head", role="assistant").status_code == 409
    assert head.post("/contests/battle/staff/remove", user=2).status_code == 409


def test_only_someone_on_the_staff_is_taken_off_it(site, head):
    site.person("stranger")
    for number in (3, 10**30):
        head.does("/contests/battle/staff/remove", user=number)
    assert "stranger" not in head.get("/contests/battle/staff").text


def test_an_archived_contest_can_be_read_but_not_changed(site, head):
    student = site.person("student")
    student.upload()
    site.settle()
    board = student.board()
    assert head.api("PATCH", "contests/battle", json={"is_archived": True}).json["is_archived"]
    assert student.send(bots.source(setup="# new")).status_code == 409
    assert head.api("PATCH", "contests/battle", json={"is_paused": False}).status_code == 409
    site.settle()
    assert student.board() == board and "Earlier contests" in student.get("/").text
    head.does("/contests/battle/archive", archived="no")
    assert student.send(bots.source(setup="# new")).status_code == 202


def test_a_sample_is_stored_once_whenever_it_is_added(site, monkeypatch):
    stored = set(site.read(select(Chunk.upload)))
    real_time = time.time
    monkeypatch.setattr(time, "time", lambda: real_time() + 60)
    site.new_contest()
    assert set(site.read(select(Chunk.upload))) == stored


def test_deleting_every_contest_leaves_only_the_people(each_site):
    site, student = each_site, each_site.person("student")
    student.upload(bots.source(setup="# only in battle"))
    kept = student.upload(slug="durak")
    student.upload()
    site.settle()
    site.set_contest("battle", deadline=time.time())
    site.settle()
    uploads = len(site.read(select(Chunk.upload)))
    assert site.organiser.post("/contests/battle/delete", slug="durak").status_code == 422
    site.organiser.does("/contests/battle/delete", slug=" Battle ")
    assert len(site.read(select(Chunk.upload))) == uploads - 1
    assert student.api("GET", f"versions/{kept}/file").text == bots.source()

    site.organiser.does("/contests/durak/archive", archived="yes")
    site.organiser.does("/contests/durak/delete", slug="durak")
    site.settle()
    tables = Base.metadata.sorted_tables
    filled = {each.name for each in tables if site.read(select(func.count()).select_from(each))[0]}
    assert filled == {"settings", "users", "tokens", "acts", "workers"}
    assert site.visitor.get("/").status_code == 200
    site.new_contest(slug="battle", is_public="y")
    student.upload()
    site.settle()
    assert "student-bot" in student.board()
