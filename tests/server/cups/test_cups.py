"""A cup beside everything else that can happen in a contest."""

import pytest
from sqlalchemy import select

from referee_server.db import Act, StoredCup, StoredStage, Study, User
from referee_server.services.cups import knock_out
from referee_server.services.operations import housekeeping
from referee_server.services.operations.copying import copy_contest
from referee_server.services.operations.founding import cache_of
from referee_server.services.stages import plans
from referee_server.tasks.claim import Abandoned
from tests.support import parlour
from tests.support.cups import CupRoom, Evening, assert_cup_is_sound, names_on_podium


@pytest.fixture
def room(tmp_path):
    return CupRoom(tmp_path, entrants=4, game="race")


@pytest.fixture(autouse=True)
def _small_games(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(parlour.install(tmp_path / "packages"))
    parlour.forget()
    yield
    monkeypatch.undo()
    parlour.forget()


def test_each_entrants_best_bot_is_seeded_and_no_rating_or_grade_changes(tmp_path):
    room = CupRoom(tmp_path, entrants=5, game="race", bots_each=2)
    room.upload("ada", "ada-too")
    room.close_after()
    grades = room.grades()
    board = room.organiser.board("class")
    rows = [row for row in room.revisions()[0]["bots"] if row["owner"] != "house"]
    best = list({row["owner"]: None for row in rows})
    cup = room.finished_cup(source="final", places=16)
    owners = {row["version"]: row["owner"] for row in rows}
    seeds = cup.described()["seeds"]
    assert [owners[each] for each in seeds] == best
    assert seeds == [next(row["version"] for row in rows if row["owner"] == each) for each in best]
    state = cup.step_to("podium")
    assert [row["bot"]["name"] for row in state["standings"]] == [row["name"] for row in rows]
    assert [tie["is_bye"] for tie in state["bracket"]["rounds"][0]["ties"]].count(True) == 3
    assert (cup.described()["ties_decided"], cup.described()["ties"]) == (5, 5)
    assert (room.grades(), room.organiser.board("class")) == (grades, board)
    assert [each["published_at"] for each in room.revisions()] == [None]


@pytest.mark.parametrize(("game", "players"), [("wager", 2), ("pairs", 4), ("battle", 3)])
def test_points_partners_and_larger_tables_add_up_though_matches_stop_short(
    tmp_path, game, players
):
    room = CupRoom(tmp_path, entrants=2, game=game, players=players)
    room.worker.most_deals = 7
    cup = room.finished_cup(deals=9)
    assert_cup_is_sound(room, cup.id)
    state = cup.step_to("result")
    winner = state["tie"]["result"]["winner"]
    replay = room.visitor.get(state["tie"]["game_url"]).json
    name = state["tie"]["sides"][winner]["bot"]["name"]
    assert all(replay["names"][seat].startswith(name) for seat in replay["winners"])
    assert [each.startswith(name) for each in replay["side_names"]] == [
        side == winner for side in replay["sides"]
    ]
    assert state["unit"] == ("chips" if game == "wager" else None)


def test_a_round_that_is_too_long_for_one_transaction_is_queued_whole(room, monkeypatch):
    monkeypatch.setattr(plans, "MATCHES_AT_ONCE", 1)
    room.make_cup()
    room.schedule()
    assert room.count(kind="cup", state="waiting") == 4  # two ties, each with its extra deals


def test_a_cup_that_can_not_be_made_says_why(room):
    def refusal(**settings):
        answer = room.organiser.api(
            "POST", "contests/class/cups", json={"source": "ladder"} | settings
        )
        assert answer.status_code in (409, 422)
        return answer.json["message"]

    assert "4, 8 or 16" in refusal(places=6)
    assert "1 to 1,000" in refusal(deals=0) and "1 to 1,000" in refusal(deals=10**30)
    assert "60 characters" in refusal(title="x" * 61)
    assert "source" in refusal(source="cup")
    assert "no standings yet" in refusal(source="final")
    for name in ("ada-bot", "bo-bot", "cy-bot"):
        room.act_on(name, "withdraw")
    assert "two entrants" in refusal()
    page = room.organiser.post("/contests/class/cups", source="ladder", places=4, deals=5)
    assert page.status_code == 409 and "two entrants" in page.text
    assert not room.read(select(StoredCup))


def test_uploads_new_rules_and_a_pause_leave_a_cup_as_it_was_made(room):
    room.organiser.does("/contests/class/cups", title="Ours", source="ladder", places=4, deals=3)
    cup = Evening(room, room.organiser.json("contests/class/cups")["cups"][0])
    seeds = cup.described()["seeds"]
    room.play_one()
    room.upload("ada")
    room.change(rules={"move_ms": 77}, is_paused=True)
    room.settle()
    assert "paused" in room.organiser.get("/contests/class/cups").text
    assert "paused" in cup.presenters()["presenter"]["waits_for"]
    assert (
        room.organiser.api("POST", f"{cup.api}/step", json={"turn": 0, "to": 1}).status_code == 409
    )
    room.change(is_paused=False)
    room.settle()
    matches = room.played("cup")
    assert {each for match in matches for each in match.lineup} == set(seeds)
    assert {match.rules.move_ms for match in matches} == {100}
    assert_cup_is_sound(room, cup.id)


def test_a_disqualification_counts_until_the_evening_begins(room):
    cup = room.finished_cup()
    podium = names_on_podium(cup.rehearsed())
    room.act_on(podium[0], "disqualify", reason="Copied.")
    assert not cup.presenters()["presenter"]["next_url"], "even before the scheduler has looked"
    room.settle()
    assert podium[0] not in str(cup.rehearsed()) and len(cup.rehearsed()["podium"]) == 3
    assert "has a bye" in cup.described()["warnings"][0]
    room.act_on(podium[0], "reinstate")
    room.settle()
    cup.step()
    room.act_on(podium[0], "disqualify", reason="Copied after all.")
    room.settle()
    assert "run the cup again" in cup.described()["warnings"][0]
    state = cup.step_to("podium")
    assert names_on_podium(state) == podium and state["podium"][0]["bot"]["is_disqualified"]


def test_with_two_bots_left_the_bracket_has_no_third_place(room):
    cup = room.make_cup()
    for seed in cup.described()["seeds"][2:]:
        bot = room.asks("GET", f"versions/{seed}")["bot"]
        room.asks("POST", f"bots/{bot}/withdraw")
    room.settle()
    state = cup.step_to("podium")
    assert state["bracket"]["third_place"] is None
    assert [each["place"] for each in state["podium"]] == [1, 2]


def test_a_cup_with_one_bot_left_can_not_begin(room):
    cup = room.finished_cup()
    for name in ("ada-bot", "bo-bot", "cy-bot"):
        room.act_on(name, "withdraw")
    room.settle()
    assert "fewer than two" in cup.described()["waits_for"] and cup.rehearsed()["kind"] == "title"
    room.act_on("ada-bot", "bring-back")
    room.settle()
    assert sorted(names_on_podium(cup.step_to("podium"))) == ["ada-bot", "di-bot"]
    assert "ada-bot" in room.visitor.get(f"{cup.url}/result").text


def test_a_match_that_was_set_aside_is_named_and_can_be_retried(room):
    cup = room.make_cup()
    room.schedule()
    match = room.worker.claim().match
    room.organiser.does(f"/organise/matches/{match.id}/cancel")
    room.settle()
    assert f"Cup match {match.id}" in room.organiser.get("/organise/status").text
    (rivals,) = cup.described()["set_aside"]
    assert f"could not play {rivals}" in room.organiser.get("/contests/class/cups").text
    assert room.organiser.does(f"/contests/class/cups/{cup.id}/retry").endswith("/cups")
    room.settle()
    assert_cup_is_sound(room, cup.id)


def test_the_staff_are_told_when_to_publish_and_when_the_final_has_changed(room):
    def page(name):
        return room.organiser.get(f"/contests/class/{name}").text

    room.close_after()
    room.settle()
    cup = room.finished_cup(source="final")
    assert "Publish them before it?" in page("final") and "Publish the final" not in page("cups")
    room.asks("POST", "contests/class/final")
    assert "may change" in page("cups")
    room.settle()
    assert "has changed since revision 1" in page("cups")
    cup = Evening(room, room.asks("POST", f"{cup.api}/rerun"))
    room.settle()
    cup.step_to("podium")
    assert "Publish them before it?" not in page("final") and "/final/2/publish" in page("cups")
    room.asks("POST", "contests/class/final")
    room.settle()
    assert "publish them there" in page("cups") and "/publish" not in page("cups")
    room.asks("POST", "contests/class/final/3/publish")
    assert "publish them there" not in page("cups")


def test_an_erased_winner_keeps_the_place_and_loses_the_name(room):
    cup = room.finished_cup(title="For ada, bo, cy and di", shows_owners=True)
    owner = cup.step_to("podium")["podium"][0]["bot"]["owner"]
    (user,) = room.read(select(User).filter_by(name=owner))
    room.organiser.does(f"/organise/people/{user.id}/erase", name=owner)
    room.settle()
    state = cup.presenters()
    assert state["podium"][0]["bot"]["name"].startswith("erased")
    assert owner not in state["title"].replace(",", "").split()
    assert f"{owner}-bot" not in room.visitor.get(f"{cup.url}/result").text
    assert f"'{owner}'" not in str(state)


def test_a_late_plan_and_a_late_worker_change_nothing(each_cup_room, monkeypatch):
    room = each_cup_room
    cup = room.make_cup()

    def overtaken_by(rival):
        def advance():
            with room.database.session() as db:
                knock_out.advance(db, db.scalar(select(StoredStage).filter_by(kind="cup")))

        def writing(db):
            monkeypatch.setattr(knock_out, "writing", real)
            rival(advance)
            return real(db)

        real = knock_out.writing
        monkeypatch.setattr(knock_out, "writing", writing)
        advance()

    overtaken_by(lambda advance: advance())
    assert room.count(kind="cup") == 4
    frozen = room.worker.claim()
    room.worker.let_lease_run_out(frozen)
    room.settle()
    with pytest.raises(Abandoned):
        room.worker.finish(frozen)
    assert_cup_is_sound(room, cup.id)

    first = room.asks("POST", f"{cup.api}/rerun")
    overtaken_by(lambda _: room.asks("POST", f"contests/class/cups/{first['id']}/rerun"))
    assert not room.count(kind="cup"), "the plan was another cup's"
    room.settle()
    assert_cup_is_sound(room, first["id"] + 1)


@pytest.fixture
def each_cup_room(tmp_path, _founded):
    room = CupRoom(tmp_path, entrants=4, game="race", settings=_founded)
    yield room
    room.database.engine.dispose()


def test_running_again_keeps_the_link_and_deleting_leaves_nothing(room):
    cup = room.finished_cup()
    stale = cup.step()["presenter"]["next_url"]
    deals = {match.seed for match in room.played("cup")}
    room.organiser.does(f"/contests/class/cups/{cup.id}/rerun")
    room.settle()
    assert deals.isdisjoint(match.seed for match in room.played("cup"))
    assert room.organiser.post(stale).json["kind"] == cup.state()["kind"] == "title"
    cup = Evening(room, room.organiser.json("contests/class/cups")["cups"][0])
    cup.step_to("podium")
    assert room.organiser.api("POST", f"{cup.api}/rerun").status_code == 409
    room.organiser.does(f"/contests/class/cups/{cup.id}/delete")
    assert room.visitor.get(f"{cup.url}/state").status_code == 404
    assert not (room.count(kind="cup") or room.read(select(Study)))
    assert room.read(select(StoredStage.id).filter_by(kind="cup")) == []
    log = [
        text.split(" cup ")[0]
        for text in room.read(select(Act.text).order_by(Act.id))
        if " cup " in text
    ]
    began = "began the evening of"
    assert log == ["made", began, "had", began, "showed the podium of", "deleted"]


def test_a_result_outlasts_archiving_and_housekeeping_is_not_copied_and_goes_with_its_contest(room):
    cup = room.finished_cup()
    back = cup.step_to("podium")["presenter"]["back_url"]
    room.organiser.does("/contests/class/archive", archived="yes")
    charts = room.read(select(Study.id))
    with room.database.session() as db:
        housekeeping.clear_old(db, room.settings)
    assert charts and room.read(select(Study.id)) == charts
    assert room.visitor.get(f"{cup.url}/result").status_code == 200
    assert room.organiser.post(back).status_code == 409
    with room.changing() as db:
        original = db.get(StoredCup, cup.id).contest
        copy_contest(db, cache_of(room.settings), db.get(User, 1), "next", original, {})
    assert room.organiser.json("contests/next/cups") == {"cups": []}
    room.organiser.does("/contests/class/delete", slug="class")
    assert room.visitor.get(cup.url).status_code == 404


def test_a_cup_stops_while_its_rules_are_gone_and_a_played_one_is_still_shown(room, tmp_path):
    done = room.finished_cup()
    waiting = room.make_cup()
    room.schedule()
    parlour.install(tmp_path / "packages")
    (tmp_path / "packages/parlour-1.dist-info/entry_points.txt").unlink()
    parlour.forget()
    room.schedule()
    assert "no longer installed" in waiting.described()["waits_for"]
    assert not room.count(state="waiting")
    game = done.step_to("game")["game"]
    assert "can't be replayed" in game["text"]
    assert room.visitor.get(game["url"]).json["moves"] == []
    parlour.install(tmp_path / "packages")
    parlour.forget()
    room.settle()
    assert_cup_is_sound(room, waiting.id)
