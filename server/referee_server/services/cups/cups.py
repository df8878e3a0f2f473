"""Making a cup, running it again and deleting it."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee.match.rules import Rules
from referee.tournament.stages.cup import PLACES
from referee_server.db import (
    Bot,
    Contest,
    Match,
    MatchGames,
    Private,
    StageKind,
    StoredCup,
    StoredStage,
    Study,
    User,
    Version,
)
from referee_server.db.cups import CupRow
from referee_server.db.documents import Row
from referee_server.services.audit_log import log_act
from referee_server.services.contests import contests
from referee_server.services.entries.bots import IS_DISQUALIFIED
from referee_server.services.refusals import Refused, one_line
from referee_server.services.stages import final, leaderboards, revisions

SOURCES = (StageKind.LADDER, StageKind.FINAL)
USUAL_DEALS = 50
MOST_DEALS = 1000
_KEY_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
"""None looks like another, since people copy the link from a screen."""


class CupSettings(NamedTuple):
    source: StageKind
    title: str = ""
    places: int = 8
    deals: int = USUAL_DEALS
    shows_owners: bool = False


class _Source(NamedTuple):
    rows: list[Row]
    rules: Rules
    revision_number: int | None


def cups_of(db: Session, contest: Contest) -> list[StoredCup]:
    """The latest first."""
    query = select(StoredCup).filter_by(contest_id=contest.id)
    return list(db.scalars(query.order_by(StoredCup.id.desc())))


def begun(db: Session, contest: Contest) -> list[StoredCup]:
    """Those that entrants may know of."""
    return [cup for cup in cups_of(db, contest) if cup.reached]


def will_reveal_final(db: Session, contest: Contest) -> bool:
    return any(cup.revision_number and not cup.finished_at for cup in cups_of(db, contest))


def numbered(db: Session, contest: Contest, number: int) -> StoredCup:
    return _found(db.scalar(select(StoredCup).filter_by(id=number, contest_id=contest.id)))


def with_key(db: Session, key: str) -> StoredCup:
    return _found(db.scalar(select(StoredCup).filter_by(key=key.lower())))


def _found(cup: StoredCup | None) -> StoredCup:
    if not cup:
        raise Refused("There is no such cup.", 404)
    return cup


def make(db: Session, by: User, contest: Contest, settings: CupSettings) -> StoredCup:
    if settings.places not in PLACES:
        raise Refused("A cup has 4, 8 or 16 places.", field="places")
    if not 1 <= settings.deals <= MOST_DEALS:
        raise Refused(f"A tie has from 1 to {MOST_DEALS:,} deals.", field="deals")
    settings = settings._replace(
        title=one_line(settings.title, 60, "A title", "title") or "The cup"
    )
    cup = _add(db, contest, settings, "".join(secrets.choice(_KEY_LETTERS) for _ in range(10)))
    what = f"the top {cup.places} of the {cup.source}, with {cup.deals} deals a tie"
    log_act(db, by, f"made {in_log(cup)}, for {what}", contest)
    return cup


def run_again(db: Session, by: User, cup: StoredCup) -> StoredCup:
    """From today's standings and on fresh deals. Only its settings and its link stay."""
    if cup.finished_at:
        raise Refused("This cup's result has been shown, so it stands. Make another cup.", 409)
    settings = CupSettings(cup.source, cup.title, cup.places, cup.deals, cup.shows_owners)
    contest, key, turn, told = cup.contest, cup.key, cup.turn, in_log(cup)
    _remove(db, cup)
    again = _add(db, contest, settings, key)
    again.turn = turn + 1
    log_act(db, by, f"had {told} run again, as cup {again.id}", contest)
    return again


def delete_cup(db: Session, by: User, cup: StoredCup) -> None:
    log_act(db, by, f"deleted {in_log(cup)}", cup.contest)
    _remove(db, cup)


def in_log(cup: StoredCup) -> str:
    return f"cup {cup.id} of {cup.contest.slug}"


def absent_among(db: Session, rows: Sequence[Row | CupRow]) -> list[int]:
    """The versions in these standings whose bots are withdrawn, erased or disqualified."""
    versions = [row["version"] for row in rows]
    query = select(Version.id).join(Version.bot).where(Version.id.in_(versions))
    absent = set(db.scalars(query.where(Bot.is_withdrawn | IS_DISQUALIFIED)))
    return [version for version in versions if version in absent]


def _add(db: Session, contest: Contest, settings: CupSettings, key: str) -> StoredCup:
    source = _source(db, contest, settings.source)
    absent = absent_among(db, source.rows)
    rows = [row for row in source.rows if not (row["is_house"] or row["version"] in absent)]
    best_of_entrant: dict[int | None, int] = {}
    owners = select(Version.id, Bot.entrant_id).join(Version.bot)
    entrant_of = dict(
        db.execute(owners.where(Version.id.in_(row["version"] for row in rows))).all()
    )
    for row in rows:
        best_of_entrant.setdefault(entrant_of[row["version"]], row["version"])
    if len(best_of_entrant) < 2:
        raise Refused(
            f"A cup needs two entrants with a rated bot, and the {settings.source} has"
            f" {len(best_of_entrant)}. House bots take no part.",
            409,
            "source",
        )
    if why := source.rules.why_unplayable():
        raise Refused(f"The {settings.source}'s game can't be played. {why}", 409, "source")
    cup = StoredCup(
        contest=contest,
        stage=StoredStage(contest_id=contest.id, kind=StageKind.CUP, rules=source.rules),
        key=key,
        revision_number=source.revision_number,
        seed=new_seed(),
        standings=[
            CupRow(version=row["version"], elo=row["elo"], interval=row["interval"]) for row in rows
        ],
        seeds=list(best_of_entrant.values())[: settings.places],
        **settings._asdict(),
    )
    db.add(cup)
    db.flush()
    return cup


def _source(db: Session, contest: Contest, kind: StageKind) -> _Source:
    if kind == StageKind.LADDER:
        rows = leaderboards.leaderboard(db, contest).rows
        return _Source(list(rows), contests.ladder_of(db, contest).rules, None)
    if not (revision := revisions.latest(db, contest)):
        raise Refused("The final has no standings yet.", 409, "source")
    if not final.is_up_to_date(db, contest):
        raise Refused("The final's standings are being brought up to date. Wait.", 409, "source")
    rules = db.get_one(StoredStage, revision.stage_id).rules
    return _Source(revision.content["rows"], rules, revision.number)


def _remove(db: Session, cup: StoredCup) -> None:
    """A worker that has one of its matches or charts finds that its lease is gone."""
    matches = select(Match.id).filter_by(stage_id=cup.stage_id)
    for table in (Study, Private, MatchGames):
        db.execute(delete(table).where(table.match_id.in_(matches)))
    db.execute(delete(Match).filter_by(stage_id=cup.stage_id))
    stage = cup.stage
    db.delete(cup)
    db.delete(stage)
    db.flush()
