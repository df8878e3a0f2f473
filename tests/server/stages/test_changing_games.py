"""Contests of plug-in games: points, partners, and rules that change or go away."""

import csv
import io

import pytest
from sqlalchemy import select

from referee_server.db import Match, StoredStage
from tests.support import parlour
from tests.support.classroom import this_moment
from tests.support.local import CONTEST_FORM
from tests.support.site import assert_ratings_are_those_of


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts in the plug-in, or a changed one, or with None takes it away."""
    folder = tmp_path / "packages"
    monkeypatch.syspath_prepend(folder)

    def change(old="", new=""):
        parlour.install(folder, old or "", new)
        if old is None:
            (folder / "parlour-1.dist-info/entry_points.txt").unlink()
        parlour.forget()

    change()
    yield change
    monkeypatch.undo()
    parlour.forget()


def contest_of(site, game, *moves, games=40, **fields):
    """Each move has a student whose bot always plays it."""
    site.set_contest("battle", is_paused=True)
    site.organiser.does(
        "/organise/new",
        **CONTEST_FORM | {"game": game, "ladder_games": games, "is_public": "y"} | fields,
    )
    for move in moves:
        site.person(f"plays-{move}").upload(parlour.always(move), move, "class")
    site.settle()


def assert_every_page_opens(site):
    match = site.read(select(Match.id).filter_by(kind="ladder", state="done"))[0]
    paths = [
        "/",
        "/contests/class/leaderboard",
        "/organise",
        f"/matches/{match}",
        f"/matches/{match}/games/1",
    ]
    for tab in ("", "/crosstable", "/matches", "/final", "/upload", "/settings", "/house"):
        paths.append(f"/contests/class{tab}")
    for bot in site.organiser.json("contests/class/bots")["bots"]:
        paths += [f"/bots/{bot['id']}", f"/versions/{bot['versions'][0]['id']}"]
    assert {path: site.organiser.get(path).status_code for path in paths} == dict.fromkeys(
        paths, 200
    )


def test_a_game_of_points_from_the_ladder_to_the_grade_sheet(each_site, install, referee):
    site, teacher = each_site, each_site.organiser
    contest_of(site, "wager", "safe", "bold", games=1200, final_games=1200, grading_games=400)
    board = teacher.board("class")
    assert list(board) == ["bold", "random", "safe"]
    assert board["safe"]["mean_score"]["interval"][1] < 0
    exported = teacher.api("GET", "contests/class/games").data
    assert_ratings_are_those_of(teacher.json("contests/class/leaderboard"), exported, referee)
    assert teacher.json("contests/class/crosstable")["cells"][0][2][2]["mean"] > 1
    assert "Chips a game" in teacher.get("/contests/class/leaderboard").text
    assert_every_page_opens(site)

    site.set_contest("class", deadline=this_moment())
    site.settle()
    grades = teacher.json("contests/class/grades")
    bold, safe = grades["students"]
    low, high = safe["against_intervals"]["random"]
    assert grades["unit"] == "chips" and low < safe["against"]["random"] < high < 0
    sheet = teacher.get("/contests/class/final/1/grades.csv").text
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert [float(row["vs random"]) for row in rows] == [
        each["against"]["random"] for each in (bold, safe)
    ]
    assert (float(rows[1]["vs random low"]), rows[1]["unit"]) == (low, "chips")


def test_no_bot_sits_on_both_sides(site, install):
    contest_of(site, "pairs", "high", "low", grading_games=20)
    site.set_contest("class", deadline=this_moment())
    site.settle()
    for match in site.read(select(Match).filter_by(state="done").where(Match.kind != "trial")):
        seats = site.organiser.json(f"matches/{match.id}/games/1")["seats"]
        assert len(match.lineup) == 2 and seats[0] == seats[1] != seats[2] == seats[3]
    high, low = sorted(
        site.organiser.json("contests/class/grades")["students"], key=lambda each: each["user"]
    )
    assert high["against"]["random"] > low["against"]["random"]


def test_a_ladder_without_chance_says_why_it_knows_so_little(site, install):
    contest_of(site, "race", "1", "2")
    assert site.organiser.json("contests/class/leaderboard")["repeated_games"] > 0
    assert "move for move" in site.visitor.get("/contests/class/leaderboard").text
    site.organiser.api("PATCH", "contests/class", json={"rules": {"options": {"opening_moves": 6}}})
    site.settle()
    assert site.organiser.json("contests/class/leaderboard")["repeated_games"] == 0


@pytest.mark.parametrize(
    ("game", "old", "new", "ladders"),
    [
        ("ones", "No cards and no dice", "A comment is no rule", 1),
        ("ones", "self.total >= 60", "self.total >= 50", 2),
        ("ones", 'name = "ones"', 'name = "ones"\n    version = 2', 2),
        ("ones", "        pass", "        self.total += 9", 2),  # random play never meets this
    ],
)
def test_changed_rules_get_a_ladder_of_their_own(site, install, game, old, new, ladders):
    contest_of(site, game, "1")
    site.person("twin").upload(parlour.always("1"), "twin", "class")
    site.settle()
    before = site.organiser.api("GET", "contests/class/games").text
    install(old, new)
    site.settle()
    after = site.organiser.api("GET", "contests/class/games").text
    stages = site.read(select(StoredStage).where(StoredStage.contest.has(slug="class")))
    assert len(stages) == ladders and after
    assert set(before.splitlines()).isdisjoint(after.splitlines()) == (ladders == 2)
    assert ("began again" in site.visitor.get("/contests/class/leaderboard").text) == (ladders == 2)
    assert not site.count(state="set aside")
    assert_every_page_opens(site)
    install()
    site.schedule()
    site.settle()
    assert site.organiser.api("GET", "contests/class/games").text == before


@pytest.mark.parametrize(
    "change", [(None,), ("big_pot = 20", "big_pot = 10"), ("import random", "import gone")]
)
def test_last_years_contest_outlasts_its_plug_in(site, install, change):
    teacher = site.organiser
    contest_of(site, "wager", "safe", "bold")
    site.set_contest("class", deadline=this_moment())
    site.settle()
    teacher.does("/contests/class/final/1/publish")

    def results():
        return (
            teacher.board("class"),
            teacher.json("contests/class/final")["revisions"],
            teacher.json("contests/class/grades"),
        )

    before = results()
    install(*change)
    site.settle()
    assert_every_page_opens(site)
    sent_back = teacher.json("contests/class") | {"title": "Last year"}
    assert teacher.api("PATCH", "contests/class", json=sent_back).json["title"] == "Last year"
    site.settle()
    assert results() == before


def test_a_contest_waits_for_its_plug_in_to_come_back(site, install):
    contest_of(site, "wager", "safe")
    site.set_contest("class", ladder_games=200)
    site.schedule()
    assert site.count(state="waiting")
    install(None)
    site.schedule()
    assert not site.count(state="waiting")
    assert "can't play wager" in site.visitor.get("/contests/class").text
    form = CONTEST_FORM | {
        "game": "wager",
        "players": 2,
        "title": "Renamed",
        "is_public": "y",
        "ladder_games": 200,
    }
    site.organiser.does("/contests/class/settings", **form)
    install()
    site.settle()
    assert site.organiser.board("class")["safe"]["games"] == 200


def test_house_bots_are_those_that_can_play(site, install):
    teacher = site.organiser
    contest_of(site, "race")
    assert [bot["name"] for bot in teacher.json("contests/class/bots")["bots"]] == ["random"]
    assert "no `imagine`" in teacher.post("/contests/class/house/sample", sample="search").text

    def playing_after(game):
        assert teacher.api("PATCH", "contests/class", json={"rules": {"game": game}}).json["slug"]
        listed = teacher.json("contests/class/bots")["bots"]
        return [bot["name"] for bot in listed if not bot["is_withdrawn"]]

    assert playing_after("durak") == ["random", "greedy", "search"]
    assert playing_after("wager") == ["random"]
    assert playing_after("battle") == ["random", "greedy", "search"]


def test_an_option_that_a_plug_in_has_dropped_can_be_removed(site, install):
    install(
        "    big_pot = 20", "    big_pot = 20\n    known_options = {'old': games.Option(True, '')}"
    )
    contest_of(site, "wager")
    install()
    assert site.organiser.api("POST", "contests/class/final").status_code == 409
    changed = site.organiser.api(
        "PATCH", "contests/class", json={"rules": {"options": {"old": None}}}
    )
    assert changed.json["rules"]["options"] == {}
    assert "can't play" not in site.visitor.get("/contests/class").text


def test_a_mistake_in_the_rules_is_shown_to_organisers_and_blames_no_bot(site, install):
    answer = site.organiser.api(
        "POST", "contests", json={"slug": "x", "rules": {"game": "owndice"}}
    )
    assert "chance of their own" in answer.json["message"]
    contest_of(site, "rarebug", "1")
    site.person("twin").upload(parlour.always("1"), "twin", "class")
    site.settle()
    errors = list(filter(None, site.read(select(Match.error))))
    assert errors and all("raised KeyError" in each and "in after_ones" in each for each in errors)
    assert not any(
        each["faults"]
        for match in site.organiser.json("contests/class/matches")["matches"]
        for each in match["participants"]
    )
