"""Walks every route as each kind of person.

The `owner` has a bot. The `head` and the `assistant` are the staff of its contests, and the
`officer` owns another contest.
"""

import io
import itertools
import re
import time
import zipfile

import pytest
from sqlalchemy import delete, select

from referee.kit.greedy import greedy
from referee_server.db import Base, Match, MatchGames, StoredCup, StoredStage, Study
from referee_server.services.matches.results import unpack
from tests.support import bots
from tests.support.coaching import analysed, games_against_greedy
from tests.support.local import Local

MARKUP = "<img src=x>"
INSIDE = [
    "SECRET-CODE",
    "SECRET-BUILD",
    "SECRET-LOG",
    "SECRET-NOTE",
    "SECRET-DETAIL",
    "SECRET-REASON",
    "SECRET-HABIT",
    "SECRET-EXAMPLE",
    "SECRET-MISTAKE",
]
PERSONAL = ["SECRET-NAME", "secret-address@"]
TURN = f"""
    print("SECRET-" + "LOG {MARKUP}")
    reply["note"] = "SECRET-" + "NOTE </script>{MARKUP}"
    assert games < 4, "SECRET-" + "DETAIL {MARKUP}"
"""
FILES = {
    "bot.toml": f"build = \"echo 'SECRET-BUILD {MARKUP}'\"\nrun = 'python3 play.py'",
    "play.py": bots.source(setup="# SECRET-CODE", turn=TURN),
}
STAFF = {
    "head": ("owner", ["battle", "class"]),
    "assistant": ("assistant", ["battle", "class"]),
    "officer": ("owner", ["durak"]),
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    site = Local.founded(tmp_path_factory.mktemp("scene"))
    people = {name: site.person(name) for name in ("owner", "teammate", "stranger", *STAFF)}
    people |= {"visitor": site.visitor, "organiser": site.organiser}
    site.new_contest(title=f"SECRET-CONTEST {MARKUP}")
    for name, (role, slugs) in STAFF.items():
        for slug in slugs:
            site.organiser.does(f"/contests/{slug}/staff", name=name, role=role)
    owner = people["owner"]
    owner.does("/account", real_name=f"SECRET-NAME {MARKUP}", email="secret-address@example.org")
    for slug, name in (("battle", MARKUP), ("class", "SECRET-BOT")):
        for member in ("owner", "teammate"):
            site.organiser.does(f"/contests/{slug}/entrants", name=member, team=f"team {MARKUP}")
        site.set_contest(slug, ladder_games=36)
        owner.upload(bots.zipped(FILES), name, slug, "bot.zip")
        owner.upload(f"raise Exception('SECRET-' + 'REASON {MARKUP}')", name, slug)
    site.settle()
    site.set_contest("battle", deadline=time.time())
    site.settle()
    assert owner.api("POST", "contests/class/tables", json={"opponents": [7]}).status_code == 201
    add_cups(site)
    add_the_coachs_findings(site)
    return site, people


def add_cups(site):
    """Of the owner's bot and a house bot. One is just short of its podium; one is unplayed."""
    (lineup,) = site.read(select(Match.lineup).filter_by(kind="grading").limit(1))
    settings = {"contest_id": 1, "source": "ladder", "places": 4, "deals": 1, "shows_owners": False}
    settings |= {"seed": "the cup's seed", "seeds": lineup}
    settings["standings"] = [{"version": each, "elo": 0, "interval": [0, 1]} for each in lineup]

    def add(db, **columns):
        stage = StoredStage(contest_id=1, kind="cup", rules=db.get(StoredStage, 1).rules)
        db.add(StoredCup(stage=stage, **settings, **columns))

    with site.changing() as db:
        add(db, key="begun", title=MARKUP)
    site.schedule()
    site.worker.drain()
    site.schedule()
    with site.changing() as db:
        db.execute(delete(Study))  # nobody need chart its games
        cup = db.get(StoredCup, 1)
        cup.step = cup.reached = len(cup.outcome["steps"]) - 2
        add(db, key="secret-key", title="SECRET-CUP")


def add_the_coachs_findings(site):
    """About the owner's bot, in the match that `addresses` picks."""
    with site.changing() as db:
        ladder = db.scalars(select(Match).filter_by(kind="ladder", contest_id=1).order_by(Match.id))
        match = next(each for each in ladder if max(each.lineup) > 9)
        version = max(match.lineup)
        seats = unpack(db.get(MatchGames, match.id).packed)[0]["seats"]
        move = {"game": 1, "seat": seats.index(str(match.lineup.index(version))), "better": "end"}
        move |= {"worth_played": 0.1, "worth_better": 0.6, "is_clear": True}
        habit = {"played": f"SECRET-HABIT {MARKUP}", "better": "end", "cost": 0.2, "times": 1}
        example = move | {"move": 1, "played": f"SECRET-EXAMPLE {MARKUP}"}
        analysis = analysed(games_against_greedy("battle", greedy, 1), 10)
        analysis["habits"] = [habit | {"interval": [0.1, 0.3], "examples": [example]}]
        mistake = move | {"move": 2, "played": f"SECRET-MISTAKE {MARKUP}"}
        review = {"unit": None, "chances": [], "costly_moves": [mistake]}
        done = {"contest_id": 1, "state": "done", "asked_at": 0, "queued_at": 0, "finished_at": 1}
        db.add(Study(version_id=version, games=[[match.id, 1]], findings=analysis, **done))
        db.add(Study(match_id=match.id, game=1, findings=review, **done))


def addresses(site, method):
    values = {
        "slug": ["battle", "class"],
        "name": ["battle"],
        "secret": ["unknown"],
        "system": ["canvas"],
        "game": [1, 7, 8],
        "place": [0, 1],
        "opponent": [1],
        "a": [7],
        "b": [9],
        "filename": ["site.css"],
        "page": ["tutorial"],
        "wheel_file": ["old.whl"],
        "language": ["python"],
        "key": ["begun"],
        "tie": [1],
        "step": [99],
    }
    # A ladder's many matches between the same bots would all show the same.
    matches = {
        (each.kind, *sorted(each.lineup)): each.id
        for each in site.read(select(Match).order_by(Match.id.desc()))
    }
    for rule in site.app.url_map.iter_rules():
        if method in rule.methods:
            is_of_a_match = re.search("/(matches|tables)/", rule.rule)
            numbers = matches.values() if is_of_a_match else range(1, 15)
            names = sorted(rule.arguments)
            for chosen in itertools.product(*(values.get(name, numbers) for name in names)):
                yield rule.endpoint, rule.build(dict(zip(names, chosen, strict=True)))[1]


def everything_shown(site, person):
    shown = {}
    for _, address in addresses(site, "GET"):
        answer = person.get(address)
        assert answer.status_code < 500, address
        text = answer.data
        if zipfile.is_zipfile(io.BytesIO(text)):
            archive = zipfile.ZipFile(io.BytesIO(text))
            text = b"".join(map(archive.read, archive.namelist()))
        shown[address] = text.decode(errors="replace")
        assert answer.mimetype != "text/html" or MARKUP not in shown[address], address
    return shown


INSIDERS = {"organiser", "head", "assistant"}
MEMBERS = ["SECRET-CONTEST", "SECRET-BOT"]
SEES = {
    "visitor": [],
    "stranger": [],
    "teammate": INSIDE + MEMBERS,
    "owner": INSIDE + MEMBERS + PERSONAL,
    "organiser": [*INSIDE, *MEMBERS, *PERSONAL, "Revision 1", '"kind":"final"', '"kind":"grading"'],
}
SEES["organiser"] += ['"kind":"cup"', '"kind":"podium"', "SECRET-CUP", "secret-key"]
SEES |= {"officer": [], "assistant": SEES["organiser"], "head": SEES["organiser"]}


@pytest.mark.parametrize("who", SEES)
def test_each_sees_all_that_they_may_and_no_more(scene, who):
    site, people = scene
    shown = everything_shown(site, people[who])
    for secret in [*SEES["organiser"], *site.read(select(Match.seed))]:
        places = [address for address, text in shown.items() if secret in text]
        assert bool(places) == (secret in SEES[who]), (secret, places[:5])
    (live,) = site.read(select(Match.id).filter_by(kind="live"))
    assert ('"status"' in shown[f"/api/v1/tables/{live}"]) == (who == "owner")
    assert not any('"deck"' in text for address, text in shown.items() if f"/{live}/" in address)


@pytest.mark.parametrize(
    ("replays", "watchers"),
    [("players", {"owner", "teammate", *INSIDERS}), ("organisers", INSIDERS)],
)
def test_replays_can_be_kept_from_onlookers(scene, replays, watchers):
    site, people = scene
    site.set_contest("battle", replays=replays)
    theirs = next(
        each.id
        for each in site.read(select(Match).filter_by(kind="ladder", contest_id=1))
        if max(each.lineup) > 9
    )
    routes = [
        f"/matches/{theirs}/games/1",
        f"/matches/{theirs}/games.jsonl",
        f"/api/v1/matches/{theirs}/games/1",
        f"/api/v1/matches/{theirs}/games",
    ]
    for who, person in people.items():
        assert {person.get(route).status_code for route in routes} == {
            200 if who in watchers else 403
        }
        asked = person.client.post(f"/matches/{theirs}/games/1/review")
        assert asked.status_code == (200 if who in watchers else 403)
        version = max(site.read(select(Match.lineup).filter_by(id=theirs))[0])
        assert bool(person.get(f"/api/v1/versions/{version}/games").data) == (who in watchers)
        assert ("SECRET-HABIT" in person.get(f"/versions/{version}/analysis").text) == (
            who in watchers
        )
        for export in ("/api/v1/contests/battle/games", "/contests/battle/games.jsonl"):
            assert person.get(export).status_code == (200 if who in INSIDERS else 403)
    site.set_contest("battle", replays="everyone")


OWN_AFFAIRS = (
    "accounts.",
    "joining.",
    "campus.",
    "uploads.",
    "own_teams.",
    "tables.choose",
    "coaching.review",
)
OWNERS = (
    "bots.",
    "coaching.",
    "api.analyse",
    "api.activate",
    "api.withdraw",
    "api.bring_back",
    "api.challenge",
    "api.move",
    "api.leave",
    "tables.",
)
ASSISTANTS = (
    *OWNERS,
    "organise.index",
    "organise.withdraw_invitation",
    "entrants.",
    "roster.",
    "api.bring_roster",
    "disqualifying.",
    "finals.retry",
    "cups.retry",
    "announcing.",
    "api.announce",
    "api.remove_announcement",
    "api.extend",
    "grades.",
    "api.set_override",
    "api.disqualify",
    "api.reinstate",
    "evening.rehearse_step",
)
HEADS = (*ASSISTANTS, "api.", "settings.", "rubric.", "house.", "staff.", "retiring.", "finals.")
HEADS += ("cups.", "evening.")
MAY_USE = {
    "visitor": (),
    "stranger": (),
    "teammate": OWNERS,
    "owner": OWNERS,
    "officer": ("organise.index", "settings.new", "api.add_contest"),
    "assistant": ASSISTANTS,
    "head": HEADS,
}
DURAKS_BOTS = re.compile(r"/(bots|versions)/[456]/")


@pytest.mark.parametrize("who", MAY_USE)
def test_nobody_changes_what_is_not_theirs(scene, who):
    site, people = scene
    spared = (*OWN_AFFAIRS, *MAY_USE[who], "api.revoke_token")
    fields = {"out": "yes", "paused": "yes", "open": "yes", "organiser": "yes", "name": "stranger"}
    fields |= {"archived": "yes", "role": "owner", "slug": "battle", "user": 1}

    def snapshot():
        with site.database.session() as db:
            return [db.execute(select(table)).all() for table in Base.metadata.sorted_tables]

    before, csrf, tried = snapshot(), people[who].csrf, 0
    for method in ("POST", "PATCH", "DELETE"):
        for endpoint, address in addresses(site, method):
            is_officers = who == "officer" and DURAKS_BOTS.search(address)
            if not (endpoint.startswith(spared) or is_officers):
                if endpoint.startswith("api."):
                    answer = people[who].api(
                        method,
                        address.removeprefix("/api/v1/"),
                        json={"opponent": 1, "turn": 1, "move": "end"},
                    )
                else:
                    answer = people[who].client.post(address, data=fields | {"csrf_token": csrf})
                assert 400 <= answer.status_code < 500 or "/login" in answer.location, address
                tried += 1
    assert tried > (30 if who == "head" else 100) and snapshot() == before


def test_the_openapi_description_has_every_api_route(scene):
    site, _ = scene
    description = site.visitor.get("/api/v1/openapi.json").json
    described = {re.sub(r"\{\w+\}", "*", path) for path in description["paths"]}
    assert not [name for name in description["components"]["schemas"] if name[-1].isdigit()]
    routes = {
        re.sub(r"<.+?>", "*", rule.rule)
        for rule in site.app.url_map.iter_rules()
        if rule.endpoint.startswith("api.")
    }
    assert described == routes


def test_metrics_are_for_organisers(scene):
    _, people = scene
    assert [people[who].get("/metrics").status_code for who in ("visitor", "owner")] == [401, 403]
    assert re.search(r"(?m)^referee_games_total [1-9]", people["organiser"].get("/metrics").text)
