"""What pages and the API read of the last fit. Nothing here computes a rating."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from referee.tournament.ratings import PairResults, Pin
from referee.tournament.ratings.scores import magnification
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Match,
    MatchKind,
    MatchState,
    StoredStage,
    Version,
    VersionStatus,
    rated_name,
    version_id_of,
)
from referee_server.db.bots import HOUSE
from referee_server.db.documents import Gain, LadderRow, Listed, Rating, Row, StoredFit
from referee_server.services.contests.contests import ladder_of
from referee_server.services.entries import entrants
from referee_server.services.matches import queue
from referee_server.services.stages.last_fit import last_fit_of
from referee_server.services.stages.plans import unfitted


def listed(db: Session, contest: Contest, which: ColumnElement[bool]) -> dict[str, Listed]:
    """Such versions, by their rated names. Loading each with its bot and owner takes far longer."""
    owner = case((Entrant.id.is_(None), HOUSE), else_=entrants.NAME)
    query = select(
        Version.id, Version.number, Version.language, Bot.id, Bot.name, Entrant.id, owner
    )
    query = query.select_from(Version).join(Bot).outerjoin(Entrant, Bot.entrant)
    rows = db.execute(query.where(Bot.contest_id == contest.id, which).order_by(Version.id))
    return {
        rated_name(version): Listed(
            name=name,
            owner=owner,
            bot=bot,
            version=version,
            number=number,
            language=language,
            is_house=entrant is None,
            entrant=entrant,
        )
        for version, number, language, bot, name, entrant, owner in rows
    }


def _active(db: Session, contest: Contest) -> dict[str, Listed]:
    return listed(db, contest, Version.status == VersionStatus.ACTIVE)


@dataclass
class Leaderboard:
    rows: list[LadderRow]
    unrated: list[Listed]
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
    fit = last_fit_of(db, ladder).fit
    active = _active(db, contest)
    rows: list[Row] = [
        {**each, **active.pop(each["name"])} for each in fit["standings"] if each["name"] in active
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
    return last_fit_of(db, ladder_of(db, contest)).elos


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
    rows: list[Listed]
    pairs: PairResults
    magnification: float
    """How far a share's distance from a half must be stretched to look like a share of wins."""


def crosstable(db: Session, contest: Contest) -> Crosstable:
    ladder = ladder_of(db, contest)
    last = last_fit_of(db, ladder)
    active = _active(db, contest)
    standings = last.fit["standings"][: last.pairs.size]
    kept = [place for place, each in enumerate(standings) if each["name"] in active]
    rows = [active[standings[place]["name"]] for place in kept]
    return Crosstable(rows, last.pairs.among(kept), magnification(last.scale, ladder.rules.sides))
