"""What pages and the API read of the last fit. Nothing here computes a rating."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from referee.tournament.results import Cell, as_cells
from referee_server.db import Contest, Match, MatchGames, RoundRobin, Version
from referee_server.services import bots, queue
from referee_server.services.contests import ladder_of
from referee_server.services.results import unpack

Row = dict[str, Any]


def unfitted(robin: RoundRobin) -> ColumnElement[bool]:
    return and_(
        Match.round_robin_id == robin.id, Match.fit_number.is_(None), Match.kind == robin.kind
    )


def as_row(standing: Row, version: Version) -> Row:
    bot = version.bot
    return standing | {
        "name": bot.name,
        "owner": bot.owner,
        "bot": bot.id,
        "version": version.id,
        "number": version.number,
        "language": version.language,
        "is_house": bot.is_house,
        "entrant": bot.entrant_id,
    }


@dataclass
class Leaderboard:
    rows: list[Row]
    unrated: list[Version]
    """Active, and waiting for their first games."""
    pending_matches: int
    fit: dict[str, Any]

    def rank_of(self, version: Version | None) -> int | None:
        """None also while there are bots that no games connect, and so no one order."""
        if not version or any(row["group"] > 1 for row in self.rows):
            return None
        return next((n for n, row in enumerate(self.rows, 1) if row["version"] == version.id), None)


def leaderboard(db: Session, contest: Contest) -> Leaderboard:
    ladder = ladder_of(db, contest)
    pending = _pending(db, contest, ladder)  # first, so that 0 never goes with an older fit
    fit = db.scalar(select(RoundRobin.fit).filter_by(id=ladder.id)) or {}
    active = {str(version.id): version for version in bots.active_versions(db, contest)}
    rows = [
        as_row(each, active.pop(each["name"]))
        for each in fit.get("standings", [])
        if each["name"] in active
    ]
    return Leaderboard(rows, list(active.values()), pending, fit)


def _pending(db: Session, contest: Contest, ladder: RoundRobin) -> int:
    """In one statement, since work passes from each of these counts to another."""
    matches = select(func.count(Match.id))
    ladders = matches.where(unfitted(ladder), Match.state != "set aside")
    checks = matches.filter_by(contest_id=contest.id, kind="trial").where(
        Match.state.in_(queue.UNFINISHED)
    )
    unplanned = select(RoundRobin.changes - RoundRobin.fitted_changes).filter_by(id=ladder.id)
    counts = db.execute(
        select(*(query.scalar_subquery() for query in (ladders, checks, unplanned)))
    ).one()
    return int(counts[0] + counts[1] or min(counts[2], 1))


def in_brief(standing: Row) -> Row:
    return {key: standing[key] for key in ("elo", "interval", "games", "score", "provisional")}


def rating_of(fit: dict[str, Any], version: Version) -> Row | None:
    name = str(version.id)
    listed = (in_brief(each) for each in fit.get("standings", []) if each["name"] == name)
    return next(listed, None) or fit.get("retired", {}).get(name)


class Crosstable:
    def __init__(self, db: Session, contest: Contest) -> None:
        stored = select(RoundRobin.fit, RoundRobin.crosstable).filter_by(
            id=ladder_of(db, contest).id
        )
        fit, packed = db.execute(stored).one()
        active = {str(version.id): version for version in bots.active_versions(db, contest)}
        standings = fit["standings"] if fit else []
        kept = [place for place, each in enumerate(standings) if each["name"] in active]
        self.rows = [as_row(standings[place], active[standings[place]["name"]]) for place in kept]
        self._arrays = [np.zeros((0, 0))] * 2
        if packed and kept:
            with np.load(io.BytesIO(packed)) as arrays:
                self._arrays = [arrays[name][np.ix_(kept, kept)] for name in ("shares", "games")]

    def cells(self, rows: slice = slice(None), columns: slice = slice(None)) -> list[list[Cell]]:
        shares, games = self._arrays
        return as_cells(shares[rows, columns], games[rows, columns])


def rated_games(db: Session, contest: Contest) -> Iterator[bytes]:
    """Exactly the games in the last fit, a match at a time."""
    stored = select(RoundRobin.id, RoundRobin.fit_number, RoundRobin.fit)
    ladder_id, fit_number, fit = db.execute(stored.filter_by(id=ladder_of(db, contest).id)).one()
    excluded = set(fit["excluded"] if fit else ())
    labels = {version.id: version.label for version in db.scalars(bots.versions_in(contest))}
    query = select(Match.id, Match.lineup).where(
        Match.round_robin_id == ladder_id, Match.fit_number <= fit_number
    )
    for match_id, lineup in db.execute(query.order_by(Match.id)).all():
        if excluded.isdisjoint(lineup):
            packed = db.scalars(select(MatchGames.packed).filter_by(match_id=match_id)).one()
            db.rollback()  # a slow reader must not keep a snapshot, or a connection
            games = [game for game in unpack(packed) if game["winners"]]
            for game in games:
                game["seats"] = [labels[lineup[int(place)]] for place in game["seats"]]
            yield b"".join(orjson.dumps(game) + b"\n" for game in games)
