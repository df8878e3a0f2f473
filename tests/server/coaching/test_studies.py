"""The coach on the site. The tests share one site, and each begins with no studies."""

import json
import shlex
import threading
import time
from contextlib import nullcontext
from dataclasses import replace

import pytest
from click.testing import CliRunner
from sqlalchemy import delete, select, update
from werkzeug.serving import make_server

from referee.cli.commands import analyse, debug
from referee.cli.errors import Failure
from referee.cli.site_games import SiteGames
from referee.coach.words import Position
from referee.match.records import SavedGame
from referee_server.db import Contest, Entrant, Match, MatchKind, Study, User
from referee_server.services.coaching import analyses, reviews, studies
from referee_server.services.matches import queue
from referee_server.services.operations import housekeeping
from referee_server.tasks import studying
from tests.support import bots, parlour
from tests.support.coaching import ENDS_EARLY, analysed, in_process
from tests.support.local import Local


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    site = Local.founded(tmp_path_factory.mktemp("coach"))
    site.make_quick(40)
    site.owner, site.rival = site.person("first"), site.person("second")
    site.version = site.owner.upload(ENDS_EARLY)
    site.settle()
    site.path = f"versions/{site.version}/analysis"
    ladder = site.read(select(Match).filter_by(kind="ladder").order_by(Match.id))
    site.match = next(each for each in ladder if site.version in each.lineup)
    return site


@pytest.fixture
def site(played, monkeypatch):
    monkeypatch.setattr(studying, "ANALYSIS_SECONDS", 0.5)
    monkeypatch.setattr(studying, "REVIEW_SECONDS", 0.1)
    played.set_contest("battle", is_paused=False, is_archived=False, replays="everyone")
    with played.changing() as db:
        db.execute(delete(Study))
        db.execute(update(Entrant).values(rested_at=0))
    return played


def claim(site):
    with site.changing() as db:
        return studies.claim(db, 60)


def change_studies(site, **columns):
    with site.changing() as db:
        db.execute(update(Study).values(**columns))


def review(site, person, game=1):
    return person.client.post(f"/matches/{site.match.id}/games/{game}/review").json


def refusal(site, person=None, path=None):
    answer = (person or site.owner).api("POST", path or site.path)
    assert answer.status_code >= 400
    return answer.json["message"]


def test_an_analysis_gives_way_survives_its_worker_and_ends_as_if_left_alone(site, monkeypatch):
    owner = site.owner
    assert owner.api("POST", site.path).json["state"] == "waiting"
    assert "on its way already" in refusal(site)
    assert "waiting for a worker" in owner.get(f"/{site.path}").text

    hear = studying.CoachRun._hear

    def hear_until_a_match_comes(run, line):
        hear(run, line)
        if len(run.journal) == 4:
            with site.changing() as db:
                queue.add_match(db, db.get(Contest, 1), MatchKind.CHALLENGE, [1, 2], 1)
            time.sleep(0.25)

    with monkeypatch.context() as patch:
        patch.setattr(studies, "SLICE_SECONDS", 0.2)
        patch.setattr(studying.CoachRun, "_hear", hear_until_a_match_comes)
        began = time.time()
        assert site.worker._sit_with_a_study()
    half = owner.json(site.path)
    assert half["state"] == "waiting" and half["progress"] > 0 and half["analysis"] is None
    assert site.read(select(Entrant.rested_at))[0] > began

    assert claim(site) and not claim(site)  # by a worker that then dies
    change_studies(site, held_until=0)
    site.worker.drain()
    done = owner.json(site.path)
    (study,) = site.read(select(Study))
    assert site.read(select(Match.finished_at).filter_by(kind="challenge"))[0] < study.finished_at
    assert (done["state"], site.read(select(Study.journal))) == ("done", [None])
    sent = map(json.loads, owner.api("GET", f"versions/{site.version}/games").data.splitlines())
    records = {(each["match"], each["number"]): SavedGame.from_json(each) for each in sent}
    in_order = [records[tuple(each)] for each in done["games"]]
    assert done["analysis"] == analysed(in_order, done["analysis"]["playouts"], "first-bot")

    assert "new games" in refusal(site)
    owner.api("POST", f"bots/{owner.version(site.version)['bot']}/challenges", json={"opponent": 1})
    site.worker.drain()
    again = owner.api("POST", site.path).json
    assert again["state"] == "waiting" and again["analysis"] == done["analysis"]
    with site.changing() as db:
        studies.finish(db, studies.claim(db, 60), done["analysis"])
    assert len(site.read(select(Study))) == 1


def test_an_analysis_is_refused_with_the_reason(site, monkeypatch):
    assert "owners" in refusal(site, site.rival)
    site.set_contest("battle", replays="organisers")
    assert "This version has 0" in refusal(site)
    site.set_contest("battle", replays="everyone", is_paused=True)
    assert "paused" in refusal(site)
    site.set_contest("battle", is_archived=True)
    assert "archived" in refusal(site)
    assert review(site, site.visitor)["state"] == "waiting" and claim(site).game == 1
    site.set_contest("battle", is_paused=False, is_archived=False)
    monkeypatch.setattr(analyses, "MOST_WAITING", 1)
    assert site.organiser.api("POST", "versions/1/analysis").status_code == 202
    assert "Wait for one" in refusal(site, site.organiser, "versions/2/analysis")
    site.owner.does(f"/{site.path}")
    site.set_contest("battle", is_paused=True)
    assert not claim(site) and "no longer paused" in site.owner.get(f"/{site.path}").text


@pytest.mark.parametrize("change", ["secret", "other rules"])
def test_an_analysis_leaves_out_secret_games_and_those_under_other_rules(site, change, monkeypatch):
    monkeypatch.setattr(analyses, "FEWEST_GAMES", 1)
    rules = site.match.rules
    old = replace(rules, edition=replace(rules.edition, fingerprint="old"))
    columns = {"kind": "final"} if change == "secret" else {"rules": old}
    match = update(Match).filter_by(id=site.match.id)
    with site.changing() as db:
        db.execute(match.values(**columns))
    try:
        site.organiser.api("POST", site.path)
    finally:
        with site.changing() as db:
            db.execute(match.values(kind="ladder", rules=rules))
    (games,) = site.read(select(Study.games))
    assert games and site.match.id not in dict(games)


def test_a_study_whose_workers_keep_dying_fails_and_can_be_asked_for_again(site):
    site.owner.api("POST", site.path)
    for _ in range(studies.MOST_TRIES):
        assert claim(site)
        change_studies(site, held_until=0)
    assert not claim(site) and "could not finish" in site.owner.get(f"/{site.path}").text
    assert site.owner.api("POST", site.path).json["state"] == "waiting"


def test_visitors_are_limited_and_go_last_and_a_resting_entrant_waits(site, monkeypatch):
    states = [review(site, site.visitor, game)["state"] for game in (1, 2, 3, 4, 1)]
    assert states == ["waiting"] * 3 + ["busy", "waiting"]
    site.owner.api("POST", site.path)
    states = [review(site, site.rival, game)["state"] for game in (3, 4, 5, 6)]
    assert states == ["waiting"] * 3 + ["busy"]
    with site.changing() as db:
        studies.charge_entrant(db, db.scalar(select(Study).filter_by(game=None)), 60)
    assert [each.game for each in iter(lambda: claim(site), None)] == [3, 4, 5, None, 1, 2]

    change_studies(site, state="done")
    monkeypatch.setattr(reviews, "VISITORS_AN_HOUR", 2)
    assert review(site, site.visitor, 6)["state"] == "busy"
    monkeypatch.setattr(reviews, "MOST_STORED_FOR_VISITORS", 0)
    monkeypatch.setattr(reviews, "MOST_STORED", 1)
    with site.changing() as db:
        reviews.order(db, site.match, 1)
    with site.database.session() as db:
        housekeeping.clear_old(db, site.settings)
    assert site.read(select(Study.game).order_by(Study.id)) == [1, None, 5]


def test_the_queue_works_on_either_database(each_site):
    with each_site.changing() as db:
        contest = db.get(Contest, 1)
        match = queue.add_match(db, contest, MatchKind.CHALLENGE, [1, 2], 1)
    with each_site.database.session() as db:
        assert reviews.ask(db, None, match, 1)
    with each_site.changing() as db:
        reviews.order(db, match, 2)
        reviews.clear_old(db)
        assert studies.has_rival(db)
    assert [each.game for each in iter(lambda: claim(each_site), None)] == [2, 1]


def test_a_review_is_made_on_demand_and_then_comes_with_the_page(site):
    page = f"/matches/{site.match.id}/games/1"
    assert "review.js" in site.visitor.get(page).text and not site.read(select(Study))
    assert review(site, site.visitor) == {"state": "waiting", "review": None, "error": None}
    site.worker.drain()
    chances = review(site, site.visitor)["review"]["chances"]
    assert len(chances) == len(site.visitor.json(page[1:])["moves"]) + 1
    assert "review.js" not in site.visitor.get(page).text


def test_the_command_takes_the_address_of_a_page(site, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    server = make_server("127.0.0.1", 0, site.app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url, match = f"http://127.0.0.1:{server.port}", f"matches/{site.match.id}"
    bot = site.owner.version(site.version)["bot"]
    try:
        pages = (
            f"versions/{site.version}",
            site.path,
            f"bots/{bot}/",
            "contests/battle/leaderboard",
        )
        sources = [SiteGames(f"{url}/{page}", "First-Bot") for page in pages]
        assert len({(each.own_bot, str(list(each.games()))) for each in sources}) == 1
        assert len(list(SiteGames(f"{url}/{match}", None).games())) == site.match.games
        for page, why in (("contests/battle", "--bot NAME"), ("manual", "not the page of")):
            with pytest.raises(Failure, match=why):
                SiteGames(f"{url}/{page}", None)

        source = sources[0]
        seat = next(source.games())[1].seats.index("first-bot")
        watch = source.how_to_watch(Position("", 1, 9, seat))
        assert watch == f"{url}/{match}/games/1#move=8&seat={seat}"
        command = f"random {source.arguments(1)} --seat {seat} --move 9 --print"
        assert '"turn"' in CliRunner().invoke(debug.command, shlex.split(command)).stdout

        monkeypatch.setattr("referee.cli.effort.laboratory_for", without_processes)
        words = [f"{url}/{match}/games/2#move=3", "--playouts", "1000", "--json"]
        found = json.loads(CliRunner().invoke(analyse.command, words).stdout)
        assert len(found["chances"]) == len(site.visitor.json(f"{match}/games/2")["moves"]) + 1
    finally:
        server.shutdown()


def without_processes(book, *_):
    return nullcontext(in_process(book))


IMAGINE = """
    @classmethod
    def imagine(cls, *_):
        print("a stray line")
        {}

    big_pot = 20"""


def test_a_plug_in_that_lacks_imagine_breaks_or_hangs_then_erasing_and_deleting(
    site, tmp_path, monkeypatch
):
    def outcome(imagine):
        code = imagine and IMAGINE.format(imagine).lstrip()
        parlour.install(tmp_path / "packages", "big_pot = 20", code or "big_pot = 20")
        with site.changing() as db:
            db.execute(delete(Study).filter_by(version_id=version))
        assert leaver.api("POST", path).status_code == 202
        site.worker.drain()
        return leaver.get(f"/{path}").text

    monkeypatch.syspath_prepend(parlour.install(tmp_path / "packages"))
    parlour.forget()
    try:
        site.organiser.api("POST", "contests", json={"slug": "bets", "rules": {"game": "wager"}})
        site.set_contest("bets", ladder_games=20)
        leaver = site.person("leaver")
        version = leaver.upload(bots.source(), slug="bets")
        path = f"versions/{version}/analysis"
        site.settle()
        assert "has no `imagine`" in outcome(None)
        failed = outcome("raise KeyError('SECRET')")
        assert "own code failed" in failed and "SECRET" not in failed
        monkeypatch.setattr(studying, "MOST_SECONDS_FOR_ANALYSIS", 1)
        assert "took too long" in outcome("__import__('time').sleep(30)")

        (user,) = site.read(select(User.id).filter_by(name="leaver"))
        site.organiser.does(f"/organise/people/{user}/erase", name="leaver")
        assert not site.read(select(Study))
        with site.changing() as db:
            reviews.order(db, db.scalar(select(Match).order_by(Match.id.desc())), 1)
        site.organiser.does("/contests/bets/delete", slug="bets")
        assert not site.read(select(Study))
    finally:
        monkeypatch.undo()
        parlour.forget()
