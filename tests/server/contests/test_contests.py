import csv
import io
import time
import zipfile

import pytest
from sqlalchemy import select

from referee_server.db import Entrant, Match
from tests.support import SAMPLES, bots
from tests.support.languages import need_language
from tests.support.local import CONTEST_FORM
from tests.support.site import assert_ratings_are_those_of

OTHER = bots.source(turn="reply['move'] = message['legal'][-1]")
BATTLE = CONTEST_FORM | {"title": "Battle", "is_public": "y"}


def exported(site):
    return site.organiser.api("GET", "contests/battle/games").data


def test_results_under_different_rules_are_never_mixed(each_site):
    site = each_site
    site.settle()
    before = exported(site)
    site.organiser.does("/contests/battle/settings", **BATTLE | {"options": "Open_Cards = yes"})
    assert site.visitor.board() == {}
    site.settle()
    assert exported(site).count(b'"open_cards":true') == 20 == len(exported(site).splitlines())
    site.organiser.does("/contests/battle/settings", **BATTLE)
    site.settle()
    assert exported(site) == before
    assert "changed battle" in site.organiser.get("/organise/log").text


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"game": "durak", "players": 2}, "3 to 5 players"),
        ({"options": "colour=red"}, "no option"),
        ({"slug": "battle"}, "already"),
        ({"time_zone": "Europe/Berlin", "deadline": "2027-03-28T02:30"}, "is skipped"),
        ({"time_zone": "Europe/Berlin", "deadline": "2027-10-31T02:30"}, "comes twice"),
        ({"opens_at": "2027-01-02T00:00", "deadline": "2027-01-01T00:00"}, "after the opening"),
        ({"ladder_hours": "nan"}, "between"),
    ],
)
def test_a_wrong_setting_is_named_and_the_rest_is_kept(site, fields, words):
    answer = site.organiser.post("/organise/new", **CONTEST_FORM | {"about": "kept text"} | fields)
    assert answer.status_code in (409, 422) and words in answer.text and "kept text" in answer.text


def test_a_deadline_is_in_the_contests_time_zone(site):
    site.new_contest(time_zone="Asia/Kolkata", deadline="2099-01-01T05:30")
    assert site.organiser.json("contests/class")["deadline"] == 4070908800
    assert 'value="2099-01-01T05:30"' in site.organiser.get("/contests/class/settings").text


def test_a_disqualified_bots_games_leave_the_ratings(each_site, referee):
    site, entrant = each_site, each_site.person("first")
    bot = entrant.version(entrant.upload())["bot"]
    site.settle()
    assert b"first-bot" in exported(site)
    site.organiser.does(f"/bots/{bot}/disqualify", out="yes", why="copied")
    site.settle()
    assert b"first-bot" not in exported(site) and entrant.send(OTHER).status_code == 403
    assert_ratings_are_those_of(
        entrant.json("contests/battle/leaderboard"), exported(site), referee
    )
    site.organiser.does(f"/bots/{bot}/disqualify", out="no")
    site.settle()
    assert "first-bot" in entrant.board()


def test_a_pinned_house_bot_and_a_pause(site):
    site.organiser.does("/bots/1/role", elo="1000")
    site.organiser.does("/contests/battle/pause", paused="yes")
    site.settle()
    assert site.visitor.board() == {}
    site.organiser.does("/contests/battle/pause", paused="no")
    site.settle()
    assert site.visitor.board()["random"]["interval"] == [1000, 1000]


def test_two_bots_of_one_entrant_never_share_a_table(site):
    site.set_contest("battle", is_paused=True)
    site.set_contest("durak", is_paused=False, bots_each=2, ladder_games=12)
    entrant = site.person("first")
    own = {entrant.upload(name="a", slug="durak"), entrant.upload(OTHER, "b", "durak")}
    site.settle()
    assert {"a", "b"} < entrant.board("durak").keys()
    assert not any(own <= set(lineup) for lineup in site.read(select(Match.lineup)))


def test_a_challenge_is_unrated_and_within_a_quota(site):
    entrant = site.person("first")
    bot = entrant.version(entrant.upload())["bot"]
    site.set_contest("battle", challenges_a_day=1)
    site.settle()
    before = entrant.board()
    match = entrant.api("POST", f"bots/{bot}/challenges", json={"opponent": 2}).json["id"]
    assert entrant.api("POST", f"bots/{bot}/challenges", json={"opponent": 1}).status_code == 429
    site.settle()
    assert entrant.json(f"matches/{match}")["games"] == 20 and entrant.board() == before


def grades(site, revision):
    sheet = site.organiser.get(f"/contests/battle/final/{revision}/grades.csv").data.decode(
        "utf-8-sig"
    )
    return {row["entrant"]: row for row in csv.DictReader(io.StringIO(sheet))}


def test_a_starters_plumbing_and_libraries_are_not_marked_as_copies(room):
    starter = {path.name: path.read_text() for path in (SAMPLES / "javascript").iterdir()}
    starter["node_modules/dice/index.js"] = starter["vendor/dice.js"] = "// A library.\n" * 9
    for name, change in (("idle", ""), ("busy", "// Changed.")):
        packed = bots.zipped(starter | {"main.js": starter["main.js"] + change})
        assert room.student(name).send(packed, f"{name}-bot", "class", "bot.zip").status_code == 202
    room.close_after()
    room.settle()
    marks = {row["entrant"]: row["identical"] for row in room.sheet()}
    assert marks == {"idle": "main.js is identical to the sample javascript", "busy": ""}


def test_a_starter_of_several_files_can_be_a_house_bot(site):
    need_language("c")
    site.organiser.does("/contests/battle/house/sample", sample="c")
    site.settle()
    assert "c" in site.visitor.board()


def test_the_final_from_deadline_to_grade_sheet(each_site):
    site = each_site
    punctual, copier, late, failing = map(site.person, ("punctual", "copier", "late", "failing"))
    punctual.upload()
    in_time = punctual.upload(OTHER, file_name="mine.py")
    punctual.upload(bots.source(turn="1 / 0"))
    copier.upload((SAMPLES / "random/main.py").read_bytes(), "=1+1")
    failing.upload("import nothing")
    site.organiser.does("/contests/battle/entrants", name="late")
    site.organiser.does(
        "/contests/battle/entrants/roster", text="name\nAbsent Pupil", confirmed="y"
    )

    site.set_contest("battle", deadline=time.time())
    extended = site.read(select(Entrant.id).order_by(Entrant.id))[3]
    site.organiser.does(
        "/contests/battle/entrants/extension", entrant=extended, until="2099-01-01T00:00"
    )
    site.settle()
    assert punctual.send().status_code == 403 and not site.count(kind="final")
    late.upload(OTHER)
    with site.changing() as db:
        db.get(Entrant, extended).extended_to = time.time()
    site.schedule()
    assert not site.count(kind="final"), "it did not wait for a check"
    site.settle()

    assert late.json("contests/battle/final") == {"revisions": []}
    hidden = site.read(select(Match.id).filter_by(kind="final"))[0]
    assert late.get(f"/matches/{hidden}").status_code == 404
    assert 0 < sum(site.read(select(Match.games).filter_by(kind="final"))) <= 20
    assert len(set(site.read(select(Match.seed).filter_by(kind="grading")))) == 1
    site.organiser.does("/contests/battle/final/1/publish")
    (first,) = late.json("contests/battle/final")["revisions"]
    assert {row["name"]: row["version"] for row in first["bots"]}["punctual-bot"] == in_time

    sheet = grades(site, 1)
    assert sorted(sheet[name]["rank"] for name in ("punctual", "copier", "late")) == ["1", "2", "3"]
    assert (
        sheet["punctual"]["version"] == "2"
        and sheet["punctual"]["vs greedy"] == sheet["late"]["vs greedy"] != ""
    )
    assert "sample random" in sheet["copier"]["identical"] and sheet["copier"]["bot"] == "'=1+1"
    assert "punctual-bot" in sheet["late"]["identical"]
    assert (sheet["failing"]["status"], sheet["(not joined)"]["names"]) == (
        "no working bot",
        "Absent Pupil",
    )
    archive = zipfile.ZipFile(
        io.BytesIO(site.organiser.get("/contests/battle/final/1/submissions.zip").data)
    )
    assert sorted(name.partition("-")[0] for name in archive.namelist()) == [
        *("FAILED", "copier", "late", "punctual", "referee")
    ]
    assert archive.read(f"punctual-punctual-bot-{in_time}/mine.py") == OTHER.encode()

    site.organiser.does(f"/bots/{copier.json('me')['bots'][0]['id']}/disqualify", out="yes")
    site.settle()
    assert grades(site, 2)["copier"]["status"] == "disqualified" and grades(site, 1) == sheet
    site.organiser.does("/contests/battle/final/rerun")
    site.settle()
    assert [
        each["number"] for each in site.organiser.json("contests/battle/final")["revisions"]
    ] == [3, 2, 1]
    assert late.json("contests/battle/final")["revisions"] == [first]
