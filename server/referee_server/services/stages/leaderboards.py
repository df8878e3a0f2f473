"""What pages and the API read of the last fit. Nothing here computes a rating."""

from collections.abc import Iterator
from dataclasses import dataclass

import orjson
from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from referee.tournament.ratings import PairResults, Pin, rate
from referee.tournament.ratings.scores import magnification
from referee_server.db import (
    Contest,
    Match,
    MatchGames,
    MatchKind,
    MatchState,
    Revision,
    StoredStage,
    Version,
    rated_name,
    version_id_of,
)
from referee_server.db.documents import (
    Gain,
    LadderRow,
    Rating,
    Row,
    StoredFit,
    StoredStanding,
    empty_fit,
)
from referee_server.services.contests.contests import ladder_of
from referee_server.services.entries import bots
from referee_server.services.matches import queue
from referee_server.services.matches.results import name_of_place, unpack
from referee_server.services.stages.fits import unpacked_crosstable
from referee_server.services.stages.plans import unfitted


def as_row(standing: StoredStanding, version: Version) -> Row:
    bot = version.bot
    return {
        **standing,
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
    rows: list[LadderRow]
    unrated: list[Version]
    """Active, and waiting for their first games."""
    pending_matches: int
    fit: StoredFit
    is_over: bool
    pin: Pin | None
    """What fixes the scale, with the bot's name as the downloaded games have it."""

    @property
    def places(self) -> int:
        return sum(not row["provisional"] for row in self.rows)

    def rank_of(self, version: Version | None) -> int | None:
        ranks = (row["rank"] for row in self.rows if version and row["version"] == version.id)
        return next(ranks, None)


def leaderboard(db: Session, contest: Contest) -> Leaderboard:
    ladder = ladder_of(db, contest)
    pending = _pending(db, contest, ladder)  # first, so that 0 never goes with an older fit
    fit = db.scalar(select(StoredStage.fit).filter_by(id=ladder.id)) or empty_fit()
    active = {rated_name(version.id): version for version in bots.active_versions(db, contest)}
    rows = [
        as_row(each, active.pop(each["name"]))
        for each in fit["standings"]
        if each["name"] in active
    ]
    rows.sort(key=lambda row: row["provisional"])  # a fit by 0.1.0 has them in order of Elo
    ranked: list[LadderRow] = [
        {**row, "rank": None if row["provisional"] else place} for place, row in enumerate(rows, 1)
    ]
    return Leaderboard(ranked, list(active.values()), pending, fit, ladder.is_over, _pin(db, fit))


def state_of(db: Session, contest: Contest) -> tuple[int, ...]:
    """It changes whenever the leaderboard does, and costs far less to read."""
    ladder = ladder_of(db, contest)
    return ladder.id, ladder.fit_number, ladder.changes, _pending(db, contest, ladder)


def elos(db: Session, contest: Contest) -> dict[int, float]:
    """Of each version that the ladder has rated, retired ones too."""
    return elos_in(ladder_of(db, contest).fit or empty_fit())


def elos_in(fit: StoredFit) -> dict[int, float]:
    ratings = fit["retired"] | {each["name"]: each for each in fit["standings"]}
    return {version_id_of(name): rating["elo"] for name, rating in ratings.items()}


def _pin(db: Session, fit: StoredFit) -> Pin | None:
    version = db.get(Version, version_id_of(fit["pinned"])) if fit["pinned"] else None
    rating = version and rating_of(fit, version)
    return Pin(version.label, rating["elo"]) if version and rating else None


def _pending(db: Session, contest: Contest, ladder: StoredStage) -> int:
    """In one statement, since work passes from each of these counts to another."""
    matches = select(func.count(Match.id))
    ladders = matches.where(unfitted(ladder), Match.state != MatchState.SET_ASIDE)
    checks = matches.filter_by(contest_id=contest.id, kind=MatchKind.TRIAL).where(
        Match.state.in_(queue.UNFINISHED)
    )
    unplanned = select(StoredStage.changes - StoredStage.fitted_changes).filter_by(id=ladder.id)
    counts = db.execute(
        select(*(query.scalar_subquery() for query in (ladders, checks, unplanned)))
    ).one()
    return int(counts[0] + counts[1] or min(counts[2], 1))


def rating_of(fit: StoredFit, version: Version) -> Rating | None:
    name = rated_name(version.id)
    listed = (each for each in fit["standings"] if each["name"] == name)
    return next(listed, None) or fit["retired"].get(name)


def gain_of(fit: StoredFit, version: Version) -> Gain | None:
    return fit["progress"].get(rated_name(version.id))


@dataclass
class Crosstable:
    rows: list[Row]
    pairs: PairResults
    magnification: float
    """How far a share's distance from a half must be stretched to look like a share of wins."""


def crosstable(db: Session, contest: Contest) -> Crosstable:
    ladder = ladder_of(db, contest)
    stored = select(StoredStage.fit, StoredStage.crosstable)
    fit, packed = db.execute(stored.filter_by(id=ladder.id)).one()
    active = {rated_name(each.id): each for each in bots.active_versions(db, contest)}
    standings = (fit or empty_fit())["standings"]
    kept = [place for place, each in enumerate(standings) if each["name"] in active]
    if not (packed and kept):
        return Crosstable([], rate([]).crosstable([]), 1)
    rows = [as_row(standings[place], active[standings[place]["name"]]) for place in kept]
    scale = ladder.rules.edition.scale
    pairs = unpacked_crosstable(packed, scale).among(kept)
    return Crosstable(rows, pairs, magnification(scale, ladder.rules.sides))


def rated_games(db: Session, contest: Contest) -> Iterator[bytes]:
    """Exactly the games in the last fit, a match at a time."""
    stored = select(StoredStage.id, StoredStage.fit_number, StoredStage.fit)
    ladder_id, fit_number, fit = db.execute(stored.filter_by(id=ladder_of(db, contest).id)).one()
    in_the_fit = and_(Match.stage_id == ladder_id, Match.fit_number <= fit_number)
    yield from _games(db, contest, in_the_fit, set(fit["excluded"] if fit else ()))


def games_of_final(db: Session, revision_id: int) -> Iterator[bytes]:
    """The games behind a revision's ratings, a match at a time."""
    revision = db.get_one(Revision, revision_id)
    in_the_revision = and_(
        Match.stage_id == revision.stage_id,
        Match.id <= revision.last_match_id,
        Match.kind == MatchKind.FINAL,
        Match.state == MatchState.DONE,
    )
    yield from _games(db, revision.contest, in_the_revision, set(revision.content["excluded"]))


def _games(
    db: Session, contest: Contest, which: ColumnElement[bool], excluded: set[int]
) -> Iterator[bytes]:
    labels = {version.id: version.label for version in db.scalars(bots.versions_in(contest))}
    query = select(Match.id, Match.lineup).where(which)
    for match_id, lineup in db.execute(query.order_by(Match.id)).all():
        if excluded.isdisjoint(lineup):
            packed = db.scalars(select(MatchGames.packed).filter_by(match_id=match_id)).one()
            db.rollback()  # a slow reader must not keep a snapshot, or a connection
            games = [game for game in unpack(packed) if game["winners"]]
            names = {name_of_place(place): labels[each] for place, each in enumerate(lineup)}
            for game in games:
                game["seats"] = [names[name] for name in game["seats"]]
            yield b"".join(orjson.dumps(game) + b"\n" for game in games)
