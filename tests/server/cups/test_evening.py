"""The presenter's steps, and what everybody else knows at each."""

import copy
import itertools
import re

import pytest
from sqlalchemy import select, text, update

from referee_server.db import Match, StoredCup, Study
from referee_server.http import scenes
from referee_server.services.cups.steps import steps_for
from tests.support.cups import CupRoom
from tests.support.local import Local, Person
from tests.support.site import PASSWORD


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """A final that is over, and not published."""
    room = CupRoom(tmp_path_factory.mktemp("evening"), entrants=5, grading_games=0, final_games=8)
    room.close_after()
    room.settle()
    return room


@pytest.fixture
def cup(room):
    made = room.finished_cup(source="final", deals=6)
    yield made
    room.asks("DELETE", made.api)


@pytest.mark.parametrize("field", [2, 8, 9, 18, 19, 68, 500])
def test_the_standings_come_from_last_to_first_in_few_steps(field):
    rows = [step["rows"] for step in steps_for(field, []) if step["kind"] == "standings"]
    assert rows == sorted(set(rows)) and len(rows) <= 14
    assert rows[-8:] == list(range(max(1, field - 7), field + 1))


def test_a_step_is_taken_once_and_outlasts_a_restart(room, cup):
    second_window = Person(Local(room.settings.data.parent).app, "teacher")
    first = cup.presenters()["presenter"]["next_url"]
    shown = [each.post(first).json for each in (room.organiser, room.organiser, second_window)]
    assert [each["presenter"]["step"] for each in shown] == [1, 1, 1]
    assert second_window.post(shown[0]["presenter"]["back_url"]).json["kind"] == "title"
    assert room.organiser.post(first).json["kind"] == cup.state()["kind"] == "title"
    for to in (-1, 0, 2):
        asked = room.organiser.api("POST", f"{cup.api}/step", json={"turn": 2, "to": to})
        assert asked.status_code == 409

    asked = room.visitor.get(f"{cup.url}/state")
    again = {"If-None-Match": asked.headers["ETag"]}
    assert "Set-Cookie" not in asked.headers
    assert room.visitor.client.get(f"{cup.url}/state", headers=again).status_code == 304
    cup.step()
    assert room.visitor.client.get(f"{cup.url}/state", headers=again).status_code == 200


def test_the_best_game_follows_the_charts_until_it_is_shown(room, cup):
    (outcome,) = room.read(select(StoredCup.outcome))
    tie = outcome["ties"][0]

    def chart(place, low):
        game = tie["short_list"][place]
        chances = [[low if side == tie["result"]["winner"] else 1 - low for side in game["sides"]]]
        findings = {"chances": [[0.5, 0.5], *chances, [0.5, 0.5], [0.5, 0.5]], "costly_moves": [1]}
        with room.changing() as db:
            its = update(Study).filter_by(match_id=game["match"], game=game["game"])
            db.execute(its.values(findings=findings))

    def review():
        return room.organiser.get(f"{cup.url}/presenter/games/1").json["review"]

    assert review() is None
    chart(1, 0.3)
    assert min(review()["chances"][1]) == 0.3 and review()["costly_moves"] == []
    cup.step_to("game")
    chart(0, 0.1)
    cup.step(-1)
    cup.step()
    assert min(review()["chances"][1]) == 0.3


def addresses(room, numbers):
    """Every route outside the evening's own. `numbers` has the ids to try, by their kind."""
    values = {"slug": ["class"], "name": ["battle"], "game": [1], "place": [0], "step": [99]}
    values |= {"secret": ["unknown"], "system": ["canvas"], "language": ["python"]}
    for rule in room.app.url_map.iter_rules():
        is_fixed = re.match("/(static|viewer|manual|avatars|api/v1/openapi)", rule.rule)
        if "GET" in rule.methods and "key" not in rule.arguments and not is_fixed:
            kind = re.search("matches|versions|bots|$", rule.rule)[0]
            names = sorted(rule.arguments)
            choices = (values.get(name, numbers.get(kind, [1])) for name in names)
            for chosen in itertools.product(*choices):
                yield rule.build(dict(zip(names, chosen, strict=True)))[1]


def test_until_the_podium_every_other_route_answers_as_if_there_were_no_cup(room):
    """The entrant has the first seed, and so is in the cup's first match."""
    best = next(row for row in room.revisions()[0]["bots"] if row["owner"] != "house")
    entrant = room.students[best["owner"]]
    entrant.name = best["owner"]
    entrant.does("/login", name=entrant.name, password=PASSWORD)
    (last,) = room.read(text("SELECT seq FROM sqlite_sequence WHERE name = 'matches'"))
    numbers = {"matches": [last + 1], "versions": [best["version"]], "bots": [best["bot"]]}

    def seen(link="no link"):
        shown = {}
        for person, address in itertools.product((room.visitor, entrant), addresses(room, numbers)):
            answer = person.get(address)
            body = re.sub(r'csrf(_token" value)?=".*?"', "", answer.data.decode(errors="replace"))
            body = re.sub(rf'<a href="{link}"\s*>The cup</a>', "", body)
            shown[person.name, address] = answer.status_code, "a zip" if body[:2] == "PK" else body
        return shown

    seen()  # a first visit may be greeted
    before = seen()
    cup = room.finished_cup(source="final")
    assert best["version"] in room.read(select(Match.lineup).filter_by(id=last + 1))[0]
    assert cup.rehearsed()["podium"] and seen() == before
    kinds = {"title"}
    for state in cup.walk():
        is_the_last_result = state["kind"] == "result" and state["heading"] == "Final"
        if state["kind"] not in (*kinds, "podium") or is_the_last_result:
            kinds.add(state["kind"])
            assert seen(cup.url) == before, state["kind"]
            assert entrant.client.post(f"/matches/{last + 1}/games/1/review").status_code == 404
    assert kinds == {"title", "standings", "bracket", "tie", "game", "result"}
    assert entrant.get(f"/matches/{last + 1}/games/1").status_code == 200
    assert f"{cup.url}/result" in entrant.get("/contests/class").text
    room.asks("DELETE", cup.api)


def test_the_link_tells_only_what_has_been_on_the_presenters_screen(room, cup, monkeypatch):
    """What is still to come is swapped for something else, and no answer may change."""
    room.change(is_public=False)
    key = cup.url.rpartition("/")[2]
    rules = [rule for rule in room.app.url_map.iter_rules() if "key" in rule.arguments]
    routes = {
        rule.build({"key": key} | ({"tie": tie} if "tie" in rule.arguments else {}))[1]
        for rule in rules
        for tie in range(1, 5)
        if "GET" in rule.methods
    }
    moments = itertools.count()

    def seen():
        moment = next(moments)
        monkeypatch.setattr(scenes, "freshness", lambda: moment)  # so that nothing is remembered
        answers = {route: room.visitor.get(route) for route in routes}
        return {route: (each.status_code, each.text) for route, each in answers.items()}

    def store(**columns):
        with room.changing() as db:
            db.execute(update(StoredCup).values(**columns))

    (outcome,) = room.read(select(StoredCup.outcome))
    (standings,) = room.read(select(StoredCup.standings))
    (seeds,) = room.read(select(StoredCup.seeds))
    for state in cup.walk():
        number = state.pop("presenter")["step"]
        assert cup.state() == state and all(
            row["bot"]["owner"] is None for row in state["standings"]
        )
        if state["kind"] == "podium" or (state["tie"] and state["tie"]["number"] in (2, 3)):
            continue
        real = seen()
        hidden = len(standings) - len(state["standings"])
        store(
            outcome=with_another_future(outcome, number, stand_in=standings[-1]["version"]),
            standings=standings[:hidden][::-1] + standings[hidden:],
            seeds=seeds if state["bracket"] else seeds[::-1],
        )
        assert seen() == real, state["heading"]
        store(outcome=outcome, standings=standings, seeds=seeds)
    assert room.visitor.get(f"{cup.url}/result").status_code == 200
    room.change(is_public=True)


def with_another_future(outcome, number, stand_in):
    other = copy.deepcopy(outcome)
    so_far = other["steps"][: number + 1]
    other["steps"] = [*so_far, other["steps"][-1]]
    other["podium"] = [stand_in]
    shown = {(step["kind"], step["tie"]) for step in so_far}
    for tie in other["ties"]:
        if ("result", tie["number"]) not in shown:
            tie["result"] |= {"winner": 1 - tie["result"]["winner"], "scores": [7, 77], "luck": 0}
        if ("game", tie["number"]) not in shown:
            tie["short_list"] = []
        for side, feeder in enumerate(tie["feeders"]):
            if ("result", feeder) not in shown:
                tie["versions"][side] = stand_in
    return other


def test_spectators_get_a_game_only_as_far_as_the_presenter_has_played_it(room, cup):
    room.chart_games(playouts=10)
    state = cup.step_to("game")
    whole = room.organiser.get(state["presenter"]["game_url"]).json
    url = state["game"]["url"]
    assert len(room.visitor.get(url).json["frames"]) == 1
    assert room.organiser.post(state["presenter"]["move_url"], move=3).status_code == 204
    cut = room.visitor.get(url).json
    assert cut["frames"] == whole["frames"][:4]
    assert cut["review"]["chances"] == whole["review"]["chances"][:4]
    known = {
        "names",
        "side_names",
        "teams",
        "tables",
        "notices",
        "sides",
        "frames",
        "review",
        "is_cut",
    }
    assert {key for key, value in cut.items() if value} <= known and not cut["review"][
        "turning_points"
    ]
    assert room.visitor.get(f"{url}?after=1").json["frames"] == whole["frames"][2:4]
    assert cup.state()["game"]["text"] == whole["frames"][3]["text"]
    assert room.visitor.get(f"{url}/watch").status_code == 404
    cup.step()
    assert room.visitor.get(url).json == whole
    assert room.visitor.get(f"{url}/watch").status_code == 200
