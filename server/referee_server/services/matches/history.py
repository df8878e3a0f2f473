"""Lists of a contest's or a bot's past: matches, mishaps and ratings."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, bindparam, select
from sqlalchemy.orm import Session, selectinload

from referee.match.forfeits import FaultHistory
from referee_server.db import (
    Bot,
    Contest,
    Match,
    MatchKind,
    MatchState,
    Participant,
    RatingPoint,
    Version,
)
from referee_server.services.accounts.access import Access
from referee_server.services.contests.contests import ladder_of
from referee_server.services.matches.queue import IS_DONE

LISTED_KINDS = tuple(kind for kind in MatchKind if kind != MatchKind.TRIAL)
# Faults are rare. So their index finds the matches that have some, and nearly any match has none.
HAS_FAULTS = Match.id.in_(select(Participant.match_id).where(Participant.faults > 0))
HAS_NO_FAULTS = ~Match.participants.any(Participant.faults > 0)


def _matches(access: Access) -> Select[Match]:
    query = select(Match).where(access.visible_matches())
    return query.order_by(Match.id.desc()).options(selectinload(Match.participants))


def matches_in(
    access: Access, contest: Contest, kinds: Sequence[MatchKind] = LISTED_KINDS
) -> Select[Match]:
    if not access.sees_a_final(contest):  # or each of its matches would be read and turned down
        kinds = [kind for kind in kinds if kind not in (MatchKind.FINAL, MatchKind.GRADING)]
    done = _matches(access).filter_by(contest_id=contest.id, state=MatchState.DONE)
    return done.where(Match.kind.in_(kinds))


def has_any_of(versions: list[Version]) -> ColumnElement[bool]:
    theirs = select(Participant.match_id).where(
        Participant.version_id.in_([each.id for each in versions])
    )
    return Match.id.in_(theirs)


def matches_of(access: Access, versions: list[Version]) -> Select[Match]:
    return _matches(access).where(has_any_of(versions), IS_DONE)


def latest_to_study(
    access: Access, version: Version, games: int, *conditions: ColumnElement[bool]
) -> list[Match]:
    """Its latest matches against other bots, oldest first, until they hold that many games.

    They can all be watched, and were played under the same rules, which are still installed.
    """
    is_against_bots = Match.kind.not_in((MatchKind.TRIAL, MatchKind.LIVE))
    is_for_good = Match.kind != MatchKind.CUP  # a cup can be deleted
    query = matches_of(access, [version]).where(is_against_bots, is_for_good, *conditions)
    query = query.limit(games)
    found: list[Match] = []
    for match in access.db.scalars(query).all():
        is_alike = not found or match.rules.agrees_with(found[0].rules)
        if is_alike and access.sees_replay(match) and not match.rules.why_unplayable():
            found.append(match)
            games -= match.games
            if games <= 0:
                break
    return found[::-1]


def trials_of(db: Session, version: Version) -> list[Match]:
    query = select(Match).join(Participant).where(Participant.version_id == version.id)
    return list(db.scalars(query.where(Match.kind == MatchKind.TRIAL).order_by(Match.id)))


def mishaps(access: Access, version: Version, kind: str, most: int = 5) -> list[Participant]:
    """Its latest matches with a `first_fault`, or with a `first_loss`, that can be watched."""
    query = (
        select(Participant)
        .join(Match)
        .where(
            Participant.version_id == version.id,
            getattr(Participant, kind).is_not(None),
            access.visible_matches(),
        )
    )
    found = access.db.scalars(query.order_by(Participant.match_id.desc()).limit(most))
    return [each for each in found.all() if access.sees_replay(each.match)]


def rating_points(access: Access, bot: Bot, most: int = 400) -> list[RatingPoint]:
    """Its latest, the oldest first."""
    query = select(RatingPoint).filter_by(stage_id=ladder_of(access.db, bot.contest).id)
    theirs = RatingPoint.version_id.in_([each.id for each in bot.versions])
    latest = query.where(theirs).order_by(RatingPoint.id.desc()).limit(most)
    return list(access.db.scalars(latest))[::-1]


_LATEST_OF_A_VERSION = (
    select(Match.games, Participant.faults, Match.seconds)
    .join(Participant)
    .where(Participant.version_id == bindparam("version"), Match.stage_id == bindparam("stage"))
    .where(IS_DONE)
    .order_by(Participant.match_id.desc())
    .limit(5)
)


def fault_history(db: Session, stage_id: int, version_id: int) -> FaultHistory:
    """From a version's latest matches in a stage, so that one bad streak forfeits nothing."""
    latest = db.execute(_LATEST_OF_A_VERSION, {"version": version_id, "stage": stage_id}).all()
    if clean_games := sum(each.games - each.faults for each in latest):
        return FaultHistory(clean_games)
    return FaultHistory(0, sum(each.games for each in latest), sum(each.seconds for each in latest))
