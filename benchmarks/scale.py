"""A ladder with a million stored games: the refit, the leaderboard page, and the disk."""

import tempfile
import time
from collections import Counter
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from sqlalchemy import insert, select, text

from benchmarks.measuring import timed
from referee.tournament.ratings import outcome_of
from referee.tournament.stages import Entry, RoundRobin
from referee_server.db import Bot, Entrant, Match, MatchGames, Participant, StoredStage, Version
from referee_server.services.matches.results import pack, unpack
from referee_server.services.stages import ladder
from tests.support.local import Local
from tests.support.simulation import simulated_deal

FIRST_ID = 100


def real_blobs(site, slug):
    """Stored games of really played matches of each length, to stand in every row."""
    site.set_contest("battle", is_paused=True)
    site.set_contest(slug, is_paused=False, ladder_games=96)
    site.settle()
    played = unpack(max(site.read(select(MatchGames.packed)), key=len))
    return cache(lambda games: pack(list(islice(cycle(played), games))))


def fill(site, contest, seats, count, games, blob):
    """The tables are the scheduler's own, and their results are simulated."""
    rng = np.random.default_rng(1)
    ids = range(FIRST_ID, FIRST_ID + count)
    strengths = rng.normal(0, 0.8, FIRST_ID + count)
    stage = RoundRobin(entries=[Entry(str(each), each) for each in ids], seats=seats, budget=games)
    with site.changing() as db:
        rules = db.get(StoredStage, contest).rules
        db.execute(
            insert(Entrant),
            [{"id": each, "contest_id": contest, "team": f"team {each}"} for each in ids],
        )
        db.execute(
            insert(Bot),
            [
                {
                    "id": each,
                    "contest_id": contest,
                    "entrant_id": each,
                    "name": f"bot {each}",
                    "key": str(each),
                }
                for each in ids
            ],
        )
        same = {
            "number": 1,
            "status": "active",
            "has_passed": True,
            "upload": "",
            "file_name": "",
            "digest": "",
            "source_files": {},
            "language": "python",
        }
        db.execute(insert(Version), [same | {"id": each, "bot_id": each} for each in ids])
        matches = []
        seated = []
        for number, pairing in enumerate(stage.owed(), FIRST_ID):
            lineup = list(map(int, pairing.lineup))
            deals = (simulated_deal(rng, strengths, lineup) for _ in range(pairing.deals))
            matches.append(
                {
                    "id": number,
                    "contest_id": contest,
                    "stage_id": contest,
                    "kind": "ladder",
                    "rules": rules,
                    "lineup": lineup,
                    "seed": "0" * 32,
                    "deals": pairing.deals,
                    "most_seconds": 30,
                    "state": "done",
                    "queue_order": time.time(),
                    "finished_at": time.time(),
                    "seconds": 1,
                    "games": pairing.games,
                    "fit_number": 1,
                    "outcomes": list(Counter(map(outcome_of, deals)).items()),
                }
            )
            loss = {"game": 1, "seat": 0, "move": 30}
            seated += [
                {"match_id": number, "place": place, "version_id": each, "first_loss": loss}
                for place, each in enumerate(lineup)
            ]
        db.execute(insert(Match), matches)
        db.execute(insert(Participant), seated)
        blobs = [{"match_id": each["id"], "packed": blob(each["games"])} for each in matches]
        db.execute(insert(MatchGames), blobs)
    return sum(each["games"] for each in matches), len(matches)


def measure(folder, slug, count, games):
    site = Local.founded(folder)
    contest, seats = {"battle": (1, 2), "durak": (2, 4)}[slug]
    games, matches = fill(site, contest, seats, count, games, real_blobs(site, slug))

    def refit():
        with site.database.session() as db:
            ladder.advance(db, db.get(StoredStage, contest), workers=1)

    def page():
        assert site.visitor.get(f"/contests/{slug}/leaderboard").text.count(">bot ") >= 140

    fit = timed(refit, 3 if count < 1000 else 1)
    shown = timed(page, 15)
    (size,) = site.read(
        text("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    )
    print(
        f"{slug}, {count:,} bots, {games:,} games in {matches:,} matches: refit {fit:.2f} s,"
        f" leaderboard page {shown * 1000:.0f} ms, {size / games:.0f} bytes a game",
        flush=True,
    )


if __name__ == "__main__":
    for case in (("battle", 150, 1_010_000), ("durak", 150, 1_010_000), ("battle", 1500, 225_000)):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), *case)
