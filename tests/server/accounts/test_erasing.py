import os
import re
import shutil
import zlib

import pytest
from sqlalchemy import select, update

from referee_server.db import (
    Announcement,
    Base,
    Contest,
    LiveTable,
    Match,
    Override,
    TeamOffer,
    User,
    Version,
)
from referee_server.services.accounts import accounts, campus
from referee_server.services.entries import entrants
from referee_server.services.operations import backups, restoring
from referee_server.settings import Settings
from tests.server.accounts.test_who_sees_what import addresses
from tests.support import bots
from tests.support.campus import Campus
from tests.support.classroom import FAILING, this_moment
from tests.support.site import PASSWORD


def number_of(site, name):
    return site.read(select(User.id).filter_by(name=name))[0]


def erase(site, name):
    site.organiser.does(f"/organise/people/{number_of(site, name)}/erase", name=name)


def tables_holding(site, *words):
    """Searches every cell of the database, the compressed ones too."""

    def text(cell):
        if isinstance(cell, bytes) and cell.startswith(b"\x78"):
            cell = zlib.decompress(cell)
        return repr(cell).lower()

    with site.database.session() as db:
        return {
            table.name
            for table in Base.metadata.sorted_tables
            for row in db.execute(select(table))
            for cell in map(text, row)
            if any(word in cell for word in words)
        }


def cached(site, word):
    files = (each for each in site.settings.data.glob("cache/**/*") if each.is_file())
    return [each for each in files if word in each.read_bytes().lower()]


def test_a_suspension_stops_sessions_and_tokens_until_it_is_ended(room):
    room.upload("ada")
    room.settle()
    script, browser = room.student("ada"), room.log_in("ada")
    page = f"/organise/people/{number_of(room, 'ada')}/suspension"
    room.organiser.does(page, suspended="yes")
    assert browser.get("/account").status_code == 302
    assert "is suspended" in browser.post("/login", name="ada", password=PASSWORD).text
    assert "is suspended" not in browser.post("/login", name="ada", password="a guess").text
    assert script.api("GET", "me").status_code == 403
    asked = room.visitor.api("POST", "tokens", json={"name": "ada", "password": PASSWORD})
    assert asked.status_code == 403
    assert "ada-bot" in room.organiser.board("class")
    room.organiser.does(page, suspended="no")
    assert script.json("me")["name"] == "ada"
    assert room.log_in("ada").get("/account").status_code == 200
    assert room.organiser.post("/organise/people/1/suspension", suspended="yes").status_code == 409


def test_nothing_of_an_erased_person_is_left_and_the_others_results_stand(each_room, tmp_path):
    room = each_room
    room.student("zorba")
    person = room.log_in("zorba")
    row = {"real_name": "Zorba Quill", "email": "zq@zorba.example", "student_id": "QX-4711"}
    person.does(Campus.list_in(room, team="Zorbas", identifiers={"username": "zorbaq"}, **row))
    Campus.list_in(room, "durak", **row)
    person.post("/account/tokens", label="zorba's laptop")
    room.upload("zorba", "zorbabot", FAILING)
    room.worker.drain()
    sent = room.student("zorba").upload("# by Zorba", "zorbabot", "class", "zorba.py")
    room.close_after("ada", "bob", "cy")
    room.act_on("zorbabot", "disqualify", reason="Zorba Quill was ill on Whitsunday")
    room.act_on("zorbabot", "reinstate")
    room.extend("zorba", this_moment())
    room.organiser.does("/contests/durak/staff", name="zorba", role="owner")
    before = room.grades()
    room.asks("POST", "contests/class/final/1/publish")
    with room.changing() as db:
        user = db.scalar(select(User).filter_by(name="zorba"))
        campus.link(db, user, campus.CampusPerson("https://idp.example", "zorba-1", "", "", "z"))
        version = db.get(Version, sent)
        ada, here = accounts.find_user(db, "ada"), {"contest_id": version.bot.contest_id}
        db.add(Override(user_id=user.id, points=1, note="Ill on Whitsunday", **here))
        db.add(Override(user_id=1, points=1, note="Worked with zq@zorba.example.", **here))
        db.add(Announcement(text="Well done, Zorba Quill!", **here))
        db.add(TeamOffer(by_user_id=ada.id, to_user_id=user.id, **here))
        words = ["zorba", "quill", "qx-4711", "whitsunday", version.upload, version.digest]
        words += version.source_files.values()
    assert len(tables_holding(room, *words)) >= 10

    page = f"/organise/people/{user.id}/erase"
    assert "zorbabot" in room.organiser.get(page).text
    assert room.organiser.post(page, name="ada").status_code == 422
    erase(room, "zorba")
    after = room.grades()
    assert tables_holding(room, *words) == set()
    for name in ("ada", "bob", "cy"):
        assert after[name] == before[name]
    assert len(after) == 3 and len(room.revisions()) == 1
    assert room.student("zorba").api("GET", "me").status_code == 401
    assert person.get("/account").status_code == 302
    assert room.organiser.api("POST", f"bots/{version.bot_id}/bring-back").status_code == 410
    assert room.organiser.post(f"/versions/{sent}/activate").status_code == 410

    if room.database.file:  # the pages are the same on both databases
        for _, address in addresses(room, "GET"):
            if re.search(r"/matches/\d*[1-9]\b|/battle\b", address):  # a tenth of them is enough
                continue
            answer = room.organiser.get(address)
            assert answer.status_code < 500 and b"zorba" not in answer.data.lower(), address
    assert backups.back_up(room.database, tmp_path / "backup") == []
    elsewhere = Settings(data=tmp_path / "restored")
    restoring.restore(elsewhere, tmp_path / "backup", replace=False, despite_damage=False)
    room.enter_late("dee")
    assert room.grades()["dee"]["status"] == "rated"


def test_a_running_final_goes_on_without_an_erased_entry(room):
    room.close_after("zorba", "ada", "bob")
    for _ in range(3):
        room.play_one()
    assert room.played("final", "grading")
    erase(room, "zorba")
    assert {name: row["status"] for name, row in room.grades().items()} == {
        "ada": "rated",
        "bob": "rated",
    }


def test_a_milestone_never_asks_an_erased_bot_to_play(room):
    room.upload("ada")
    gone = room.upload("zorba")
    room.worker.drain()
    milestone = {"name": "Early", "deadline": this_moment(), "points": 2}
    room.change(rubric={"milestones": [milestone | {"bot": "greedy", "score": 0.5}]})
    for name in ("ada", "zorba"):  # the team has room for one bot, so the second is withdrawn
        room.organiser.does("/contests/class/entrants", name=name, team="Aces")
    erase(room, "zorba")
    room.change(deadline=this_moment())
    assert room.grades()["ada"]["status"] == "rated"
    assert not [match for match in room.played("grading") if gone in match.lineup]


def test_a_teammate_keeps_the_teams_bot_and_a_namesake_file_stays(room):
    for name in ("zorba", "ada"):
        room.student(name)
        room.organiser.does("/contests/class/entrants", name=name, team="Aces")
    teams = room.student("zorba").upload("# the same", "ace", "class")
    room.student("yannick").upload("# the same", "yannick-bot", "class")
    room.settle()
    erase(room, "zorba")
    erase(room, "yannick")
    assert room.log_in("ada").get(f"/versions/{teams}/file").text == "# the same"
    room.upload("bob")
    room.settle()
    board = room.organiser.board("class")
    assert board["ace"]["owner"] == "Aces" and "bob-bot" in board
    assert tables_holding(room, "zorba", "yannick") == set()


@pytest.mark.parametrize("file_name", ["bot.py", FAILING])
def test_uploads_are_erased_after_their_owner_was_removed_from_the_contest(room, file_name):
    room.student("zorba").upload("# by Zorba", "zorbabot", "class", file_name)
    room.settle()
    with room.changing() as db:
        teacher, user = db.scalars(select(User).order_by(User.id))
        entrants.remove(db, teacher, db.scalar(select(Contest).filter_by(slug="class")), user)
    erase(room, "zorba")
    assert tables_holding(room, "zorba") == set()


def test_logs_builds_tables_and_every_cache_lose_their_copies(site):
    turn = 'print("zorba log"); reply["note"] = "zorba note"'
    files = {
        "bot.toml": "build = 'echo zorba | tee built.txt'\nrun = 'python3 zorba.py'",
        "zorba.py": bots.source(turn=turn),
    }
    site.make_quick(4)
    site.person("zorba").upload(bots.zipped(files), "zorbabot", file_name="bot.zip")
    site.worker.drain()
    table = site.organiser.api("POST", "contests/battle/tables", json={"opponents": [7]})
    with site.changing() as db:  # as it would be at the game's end
        db.execute(update(Match).filter_by(id=table.json["id"]).values(state="done"))
        db.execute(update(LiveTable).values(shown={"verdict": "zorbabot wins."}))
    assert {"private_parts", "versions", "live_tables"} <= tables_holding(site, "zorba")
    assert cached(site, b"zorba")
    kept, elsewhere = site.settings.data / "cache/kept", site.settings.data / "elsewhere"
    shutil.copytree(kept, elsewhere)
    erase(site, "zorba")
    assert tables_holding(site, "zorba") == set() and not cached(site, b"zorba")

    shutil.copytree(elsewhere, kept, dirs_exist_ok=True)  # as on a worker's own host
    for entry in kept.iterdir():
        os.utime(entry, (0, 0))
    site.worker.clear_erased()
    assert not cached(site, b"zorba") and list(kept.iterdir())
