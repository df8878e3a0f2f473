"""Fills a site with a long ladder's history, straight into its tables."""

import time
from itertools import islice

import numpy as np
from sqlalchemy import func, insert, select, text, update

from referee.basics.units import DAY
from referee.tournament.rubric import Milestone, RankBand, Rubric, Threshold
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Invitation,
    InvitationKind,
    Match,
    MatchGames,
    Member,
    Participant,
    RatingPoint,
    Submission,
    User,
    Version,
)
from referee_server.services.contests import contests
from referee_server.services.matches.results import pack

FIRST_ID = 100
"""Of the users, entrants, bots, versions and matches that are added."""
_AT_ONCE = 2000
_LOSS = {"game": 1, "seat": 0, "move": 30}


def fill(site, slug, ladder, games):
    """`ladder` is a LongLadder that starts at FIRST_ID. Each match stores those `games`."""
    with site.changing() as db:
        contest = db.scalar(select(Contest).filter_by(slug=slug))
        stage = contests.ladder_of(db, contest)
        stage.fit_number += 1
        contests.note_change(db, contest.id)
        _add_people(db, contest.id, ladder)
        _add_versions(db, stage.id, ladder)
    packed = pack(games)
    checks = (([version], []) for version in range(ladder.versions))
    _add_matches(site, contest, FIRST_ID, checks, packed, kind="trial", games=2)
    played = {"stage_id": stage.id, "fit_number": stage.fit_number, "games": ladder.match_games}
    first = FIRST_ID + ladder.versions
    _add_matches(site, contest, first, ladder.matches(), packed, kind="ladder", **played)
    if not site.database.file:
        with site.changing() as db:
            for table in ("users", "entrants", "bots", "versions", "matches"):
                db.execute(text(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}"))


def _add_people(db, contest_id, ladder):
    numbers = range(FIRST_ID, FIRST_ID + ladder.bots)
    here = {"contest_id": contest_id}

    def add(table, row_for):
        db.execute(insert(table), [row_for(each) for each in numbers])

    def named(name):
        return {"name": name, "key": name}

    add(User, lambda n: {"id": n, "password_hash": "", "session_key": str(n)} | named(f"user{n}"))
    add(Entrant, lambda n: here | {"id": n})
    add(Member, lambda n: here | {"user_id": n, "entrant_id": n})
    add(Bot, lambda n: here | {"id": n, "entrant_id": n, "founder_id": n} | named(f"bot{n}"))


def _add_versions(db, stage_id, ladder):
    counts = np.zeros(ladder.bots, int)
    versions = []
    for version, bot in enumerate(ladder.bot_of.tolist()):
        counts[bot] += 1
        versions.append(
            {
                "id": FIRST_ID + version,
                "bot_id": FIRST_ID + bot,
                "number": int(counts[bot]),
                "status": "active" if ladder.playing[bot] == version else "retired",
                "has_passed": True,
                "upload": "",
                "file_name": "bot.py",
                "digest": str(version),
                "source_files": {},
                "language": "python",
            }
        )
    db.execute(insert(Version), versions)
    began = time.time() - ladder.versions - FIRST_ID
    sent = [{"version_id": each["id"], "received_at": began + each["id"]} for each in versions]
    db.execute(insert(Submission), sent)
    point = {"stage_id": stage_id, "elo": 1500, "low": 1450, "high": 1550}
    db.execute(insert(RatingPoint), [point | {"version_id": each["id"]} for each in versions] * 5)


def _add_matches(site, contest, number, matches, packed, **columns):
    rules = contest.rules
    same = columns | {
        "contest_id": contest.id,
        "rules": rules,
        "seed": "0" * 32,
        "deals": columns["games"] // rules.sides,
        "most_seconds": 30,
        "state": "done",
        "queue_order": 0,
        "seconds": 0.01,
    }
    while some := list(islice(matches, _AT_ONCE)):
        rows = []
        seated = []
        for lineup, outcomes in some:
            versions = [FIRST_ID + each for each in lineup]
            times = {"finished_at": time.time() - DAY, "seconds_each": [0.001] * len(lineup)}
            rows.append(same | times | {"id": number, "lineup": versions, "outcomes": outcomes})
            seated += [
                {"match_id": number, "place": place, "version_id": each, "first_loss": _LOSS}
                for place, each in enumerate(versions)
            ]
            number += 1
        with site.changing() as db:
            db.execute(insert(Match), rows)
            db.execute(insert(Participant), seated)
            db.execute(insert(MatchGames), [{"match_id": r["id"], "packed": packed} for r in rows])


def add_coursework(site, slug):
    """Gives a filled contest a rubric, a roster of its entrants, and files for their versions."""
    with site.changing() as db:
        contest = db.scalar(select(Contest).filter_by(slug=slug))
        added = select(Bot.id).filter_by(contest_id=contest.id).where(Bot.id >= FIRST_ID)
        sent = select(func.avg(Submission.received_at)).join(Version)
        halfway = db.scalar(sent.where(Version.bot_id.in_(added)))
        contest.rubric = Rubric(
            passing=20,
            thresholds=(Threshold("random", 0.6, 30), Threshold("greedy", 0.4, 30)),
            ranks=(RankBand(10, 10), RankBand(100, 5)),
            milestones=(Milestone("A first bot", 10, halfway),),
            late_days=2,
            late_penalty=10,
            most_games=contest.grading_games,
        )
        contests.note_change(db, contest.id)
        # A version with no upload counts as erased, and earns nothing.
        sample = db.scalar(select(Version.upload).join(Bot).filter_by(name="random").limit(1))
        db.execute(update(Version).where(Version.bot_id.in_(added)).values(upload=sample))
        taken_up = {"contest_id": contest.id, "kind": InvitationKind.ROSTER, "uses_left": 0}
        rows = [
            taken_up
            | {"secret": f"row{n}", "entrant_id": n, "user_id": n, "student_id": str(n)}
            | {"real_name": f"Student {n}", "email": f"user{n}@example.org"}
            for n in db.scalars(added)
        ]
        db.execute(insert(Invitation), rows)


def even_outcomes(lineup, deals, rng):
    """For a match between equal bots."""
    names = sorted(map(str, lineup))
    wins = rng.multinomial(len(names), [1 / len(names)] * len(names), deals)
    splits, counts = np.unique(wins, axis=0, return_counts=True)
    return [
        (((names, len(names), split),), count)
        for split, count in zip(splits.tolist(), counts.tolist(), strict=True)
    ]


def finish_all_waiting(site, games):
    """With no worker, which would take far longer. Returns how many matches there were."""
    rng = np.random.default_rng(0)
    packed = pack(games)
    with site.changing() as db:
        query = select(Match.id, Match.kind, Match.lineup, Match.deals).filter_by(state="waiting")
        results = [
            {
                "id": each.id,
                "state": "done",
                "finished_at": time.time(),
                "seconds": 0.01,
                "games": each.deals * len(each.lineup),
                "outcomes": even_outcomes(each.lineup, each.deals, rng),
                "points_by_deal": [1] * each.deals if each.kind == "grading" else None,
            }
            for each in db.execute(query)
        ]
        if results:
            db.execute(update(Match), results)
            blobs = [{"match_id": each["id"], "packed": packed} for each in results]
            db.execute(insert(MatchGames), blobs)
    return len(results)
