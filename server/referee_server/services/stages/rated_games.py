"""The games behind a stage's ratings, a match at a time, so that any number fit in memory."""

from array import array
from collections.abc import Collection, Iterator

import orjson
from sqlalchemy import ColumnElement, and_, bindparam, select
from sqlalchemy.orm import Session

from referee_server.db import (
    Bot,
    Contest,
    Match,
    MatchGames,
    MatchKind,
    MatchState,
    Revision,
    Version,
)
from referee_server.db.bots import label_of
from referee_server.services.contests.contests import ladder_of
from referee_server.services.matches.results import name_of_place, unpack
from referee_server.services.stages.last_fit import last_fit_of

_ROWS_AT_ONCE = 1000
_GAMES = select(Match.lineup, MatchGames.packed).join(MatchGames).where(Match.id == bindparam("id"))


def games_of_ladder(db: Session, contest: Contest) -> Iterator[bytes]:
    """Exactly those in its last fit."""
    ladder = ladder_of(db, contest)
    last = last_fit_of(db, ladder)
    in_the_fit = and_(Match.stage_id == ladder.id, Match.fit_number <= last.fit_number)
    yield from _games(db, contest, in_the_fit, set(last.fit["excluded"]))


def games_of_final(db: Session, revision_id: int) -> Iterator[bytes]:
    revision = db.get_one(Revision, revision_id)
    in_the_revision = and_(
        Match.stage_id == revision.stage_id,
        Match.id <= revision.last_match_id,
        Match.kind == MatchKind.FINAL,
        Match.state == MatchState.DONE,
    )
    yield from _games(db, revision.contest, in_the_revision, set(revision.content["excluded"]))


def _games(
    db: Session, contest: Contest, which: ColumnElement[bool], excluded: Collection[int]
) -> Iterator[bytes]:
    ids = select(Match.id).where(which).order_by(Match.id)
    match_ids = array("q", db.scalars(ids.execution_options(yield_per=_ROWS_AT_ONCE)))
    versions = (
        select(Version.id, Version.status, Bot.name).join(Bot).filter_by(contest_id=contest.id)
    )
    labels = {each.id: label_of(each.name, each.id, each.status) for each in db.execute(versions)}
    for match_id in match_ids:
        lineup, packed = db.execute(_GAMES, {"id": match_id}).one()
        db.rollback()  # a slow reader must not keep a snapshot, or a connection
        if not any(each in excluded for each in lineup):
            games = [game for game in unpack(packed) if game["winners"]]
            names = {name_of_place(place): labels[each] for place, each in enumerate(lineup)}
            for game in games:
                game["seats"] = [names[name] for name in game["seats"]]
            yield b"".join(orjson.dumps(game) + b"\n" for game in games)
