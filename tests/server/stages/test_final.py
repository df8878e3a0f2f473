"""What happens to a final when things change before, during and after it."""

from itertools import combinations

import pytest
from sqlalchemy import select

from referee_server.db import Match, Revision
from tests.support import wait_for
from tests.support.classroom import FAILING, FAR_OFF, Classroom, this_moment

HOUSE = {"random", "greedy", "search"}


def statuses(room):
    return {name: row["status"] for name, row in room.grades().items()}


def scores(room):
    return {name: row["against"] for name, row in room.grades().items()}


@pytest.mark.parametrize("game", ["battle", "durak"])
@pytest.mark.parametrize("is_published", [False, True])
def test_a_late_entry_plays_only_its_own_games(tmp_path, game, is_published):
    room = Classroom(tmp_path, game)
    room.close_after("a", "b", "c")
    before = scores(room)
    earlier = room.played("final", "grading")
    if is_published:
        room.asks("POST", "contests/class/final/1/publish")
    late = room.enter_late("late")
    after = scores(room)
    assert after.pop("late").keys() == HOUSE and after == before
    added = room.played("final", "grading")[len(earlier) :]
    assert {each.kind for each in added} == {"final", "grading"}
    assert all(late in each.lineup for each in added)
    assert len({each.seed for each in room.played("grading")}) == 1 + is_published
    assert [each["why"] for each in room.revisions()] == [
        "An entry joined the final.",
        "The final.",
    ]
    onlooker = room.log_in("a")
    assert onlooker.get(f"/matches/{earlier[0].id}").status_code == (200 if is_published else 404)
    assert {onlooker.get(f"/matches/{each.id}").status_code for each in added} == {404}


def test_the_slow_house_bot_takes_nothing_from_the_budget(tmp_path):
    room = Classroom(tmp_path, final_games=56, grading_games=0)
    room.close_after(*"abcdef")
    room.settle()
    regulars = sorted(
        row["version"] for row in room.revisions()[0]["bots"] if row["name"] != "search"
    )
    met = {tuple(sorted(each.lineup)) for each in room.played("final")}
    assert len(regulars) == 8 and met >= set(combinations(regulars, 2))


def test_one_who_is_disqualified_and_reinstated_during_the_final_is_graded_in_full(each_room):
    room = each_room
    room.close_after("a", "b")
    room.schedule()
    room.play_one()
    room.act_on("a-bot", "disqualify")
    room.play_one()
    room.act_on("a-bot", "reinstate")
    assert statuses(room) == {"a": "rated", "b": "rated"}
    assert sum(each.games for each in room.played("grading")) == 2 * len(HOUSE) * 8


def test_after_a_small_final_a_disqualification_leaves_nobody_else_unrated(tmp_path):
    room = Classroom(tmp_path, "durak", final_games=8)
    room.act_on("search", "withdraw")
    room.close_after(*"abcdef")
    room.settle()
    room.act_on("a-bot", "disqualify")
    grades = room.grades()
    assert grades.pop("a")["status"] == "disqualified"
    assert sorted(row["rank"] for row in grades.values()) == [1, 2, 3, 4, 5]


def test_disqualification_is_of_the_entrant_who_is_told_why(room):
    room.upload("cheat")
    room.act_on("cheat-bot", "disqualify", reason="It is <a copy>.")
    cheat = room.student("cheat")
    cheat.api("POST", f"bots/{room.bot_id('cheat-bot')}/withdraw")
    refusal = room.send("cheat", "another name")
    assert refusal.status_code == 403 and "It is <a copy>." in refusal.json["message"]
    pages = ("/contests/class", f"/bots/{room.bot_id('cheat-bot')}")
    logged_in = room.log_in("cheat")
    assert all("It is &lt;a copy&gt;." in logged_in.get(page).text for page in pages)
    assert not any("a copy" in room.visitor.get(page).text for page in pages)
    room.close_after("honest")
    room.extend("cheat", FAR_OFF)  # which holds nobody up
    assert statuses(room) == {"honest": "rated", "cheat": "disqualified"}
    assert [row["status"] for row in room.sheet() if row["entrant"] == "cheat"] == ["disqualified"]


def test_only_a_set_aside_check_that_could_matter_holds_up_the_final(room):
    for name in ("a", "b"):
        room.upload(name)
    checks = room.read(select(Match.id).filter_by(kind="trial").order_by(Match.id))
    for check in checks:
        room.organiser.does(f"/organise/matches/{check}/cancel")
    room.close_after("a")
    room.settle()
    assert not room.revisions()
    assert "set aside" in room.organiser.get("/contests/class/final").text
    room.asks("POST", "contests/class/final")
    assert room.grades()["b"]["detail"] == "waiting for its check"
    room.organiser.does("/organise/matches/retry")
    assert statuses(room) == {"a": "rated", "b": "rated"}


def test_an_organiser_runs_the_final_now_and_an_extension_joins_when_it_ends(each_room):
    room = each_room
    assert room.organiser.api("POST", "contests/class/final").status_code == 409
    room.close_after("a", "b", "ill")
    room.extend("ill", FAR_OFF)
    room.settle()
    assert not room.revisions()
    room.asks("POST", "contests/class/final")
    first = room.grades()
    assert first["ill"]["detail"] == "extension running" and first["a"]["status"] == "rated"
    better = room.upload("ill")
    room.upload("ill", file_name=FAILING)
    room.extend("ill", this_moment() + 0.5)
    room.settle()
    wait_for(lambda: room.settle() or len(room.revisions()) == 2, "the extension to end")
    assert better in {row["version"] for row in room.revisions()[0]["bots"]}
    assert scores(room)["a"] == first["a"]["against"] and statuses(room)["ill"] == "rated"


def test_an_organiser_undoes_a_withdrawal_after_the_deadline(room):
    room.close_after("a", "b")
    before = scores(room)
    games = len(room.played("final", "grading"))
    room.act_on("a-bot", "withdraw")
    assert room.grades()["a"]["detail"] == "withdrawn"
    undoing = f"bots/{room.bot_id('a-bot')}/bring-back"
    assert room.student("a").api("POST", undoing).status_code == 403
    room.asks("POST", undoing)
    assert scores(room) == before and len(room.played("final", "grading")) == games


def test_a_final_that_has_begun_follows_its_house_bots_and_grading_games(room):
    room.change(grading_games=2000)
    room.close_after("a", "b")
    room.worker.most_deals = 10
    room.schedule()
    room.play_one()
    room.act_on("search", "withdraw")
    room.change(grading_games=6)
    room.schedule()
    assert all(against.keys() == {"random", "greedy"} for against in scores(room).values())
    assert sum(each.games for each in room.played("grading")) <= 20 + 3 * 6
    assert "search" not in {row["name"] for row in room.revisions()[0]["bots"]}


def test_the_sheet_gives_no_rank_to_bots_that_no_games_connect(room):
    room.close_after("a", "b")
    room.settle()
    with room.changing() as db:  # as format 0001 could leave a small final
        revision = db.scalar(select(Revision))
        rows = [row | {"group": 1 + (row["name"] == "b-bot")} for row in revision.content["rows"]]
        revision.content = revision.content | {"rows": rows}
    marks = {(row["rank"], row["elo"], row["status"]) for row in room.sheet()}
    assert marks == {("", "", "not connected to the rest")}


def test_once_it_is_published_the_contests_first_tab_leads_with_the_final(room):
    room.close_after("a", "b")
    room.settle()
    assert "<h2>The final" not in room.visitor.get("/contests/class").text
    room.asks("POST", "contests/class/final/1/publish")
    winner = room.revisions()[0]["bots"][0]["name"]
    page = room.visitor.get("/contests/class").text
    assert page.index("<h2>The final") < page.index(f">{winner}<") < page.index("<h2>The ladder")
