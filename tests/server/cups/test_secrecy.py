"""Nothing is known, by any page or request, before the presenter reveals it."""

import copy
import itertools
import re

import pytest
from sqlalchemy import select, text, update

from referee_server.db import Match, Participant, Private, StoredCup
from referee_server.http import scenes
from referee_server.services.matches.results import pack
from referee_server.web import freshness
from tests.support.site import PASSWORD

VALUES = {"slug": ["class"], "name": ["battle"], "game": [1], "place": [0], "step": [99]}
VALUES |= {"secret": ["unknown"], "system": ["canvas"], "language": ["python"]}
QUERIES = {
    "/matches": ["kind=cup", "kind=final", "faults=some", "bot={bot}&result=won"],
    "/watch": ["in=final"],
    "/final": ["revision=1", "revision=2"],
}


class Onlookers:
    """A visitor, and the entrant who has won the final and so is in a cup's first match."""

    def __init__(self, room):
        self.room = room
        self.best = next(row for row in room.revisions()[0]["bots"] if row["owner"] != "house")
        self.entrant = entrant = room.students[self.best["owner"]]
        entrant.name = self.best["owner"]
        entrant.does("/login", name=entrant.name, password=PASSWORD)
        entrant.get("/")  # to be greeted
        (last,) = room.read(text("SELECT seq FROM sqlite_sequence WHERE name = 'matches'"))
        self.next_match = last + 1

    def addresses(self):
        """Every route outside the evening's own, with the ids that would tell most."""
        theirs = Match.participants.any(version_id=self.best["version"])
        in_final = self.room.read(select(Match.id).filter_by(kind="final").where(theirs))
        numbers = {
            "matches": [min(in_final), self.next_match],
            "versions": [self.best["version"]],
            "bots": [self.best["bot"]],
        }
        for rule in self.room.app.url_map.iter_rules():
            is_fixed = re.match("/(static|viewer|manual|games|avatars|api/v1/openapi)", rule.rule)
            if "GET" not in rule.methods or "key" in rule.arguments or is_fixed:
                continue
            kind = re.search("matches|versions|bots|$", rule.rule)[0]
            names = sorted(rule.arguments)
            choices = (VALUES.get(name, numbers.get(kind, [1])) for name in names)
            for chosen in itertools.product(*choices):
                yield (path := rule.build(dict(zip(names, chosen, strict=True)))[1])
                for query in QUERIES.get(path[path.rindex("/") :], ()):
                    yield f"{path}?{query.format(**self.best)}"

    def see(self, but_for_tab="no link"):
        seen = {}
        for person in (self.room.visitor, self.entrant):
            for address in self.addresses():
                answer = person.get(address)
                body = "a zip" if answer.data[:2] == b"PK" else answer.data.decode(errors="replace")
                body = re.sub(r'csrf(_token" value)?=".*?"', "", body)
                body = re.sub(rf'<a href="{but_for_tab}"[^>]*>The cup</a>', "", body)
                tag = answer.headers.get("ETag")
                seen[person.name, address] = answer.status_code, answer.location, tag, body
        return seen


@pytest.fixture
def onlookers(room, monkeypatch):
    monkeypatch.setattr(freshness, "_MOST_SECONDS", 10**12)  # or pages change each minute
    room.settle()
    return Onlookers(room)


def add_faults_and_logs(room):
    """So that the pages which list a bot's own mishaps would have something to tell."""
    in_cup = Participant.match_id.in_(select(Match.id).filter_by(kind="cup"))
    with room.changing() as db:
        for each in db.scalars(select(Participant).where(in_cup)).all():
            each.faults = 1
            each.first_fault = {"game": 1, "seat": 0, "move": 1, "kind": "crash"}
            logs = pack({"log": "It lost.", "games": {}})
            private = {"details": {"1": "It crashed."}, "logs": logs, "log_bytes": len(logs)}
            db.merge(Private(match_id=each.match_id, place=each.place, **private))


def test_no_route_tells_one_unpublished_final_from_another(room, onlookers, monkeypatch):
    def anybody_else(match, order, _seed):
        return int(match.lineup[order[0]] == onlookers.best["version"])

    before = onlookers.see()
    monkeypatch.setattr("tests.support.classroom.winner_of", anybody_else)
    room.asks("POST", "contests/class/final")
    room.settle()
    assert room.revisions()[0]["bots"][-1]["version"] == onlookers.best["version"]
    assert onlookers.see() == before


def test_until_the_podium_every_other_route_answers_as_if_there_were_no_cup(room, onlookers):
    entrant, match = onlookers.entrant, onlookers.next_match
    before = onlookers.see()
    cup = room.finished_cup(source="final")
    add_faults_and_logs(room)
    assert onlookers.best["version"] in room.read(select(Match.lineup).filter_by(id=match))[0]
    assert cup.rehearsed()["podium"] and onlookers.see() == before

    moments = [("standings", "The standings"), ("result", "Final")]
    for state in cup.walk():
        if moments and (state["kind"], state["heading"]) == moments[0]:
            assert onlookers.see(cup.url) == before, state["kind"]
            moments.pop(0)
            assert entrant.post(f"/matches/{match}/games/1/review").status_code == 404
    assert not moments

    assert entrant.get(f"/matches/{match}/games/1").status_code == 200
    assert f"/matches/{match}" in entrant.get("/contests/class/matches?kind=cup").text
    assert f"{cup.url}/result" in entrant.get("/contests/class").text
    assert "not published yet" in entrant.get("/contests/class/final").text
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
        number = state["presenter"]["step"]
        assert cup.state() | {"presenter": state["presenter"]} == state
        assert all(row["bot"]["owner"] is None for row in state["standings"])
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
