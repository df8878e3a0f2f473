"""Lists of a contest's or a bot's past: matches, mishaps and ratings."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, selectinload

from referee_server.db import Bot, Contest, Match, Participant, RatingPoint, Version
from referee_server.services.access import Viewer
from referee_server.services.contests import ladder_of


def _matches(viewer: Viewer) -> Select[Match]:
    query = select(Match).where(viewer.visible_matches(), Match.state == "done")
    return query.order_by(Match.id.desc()).options(selectinload(Match.participants))


def matches_in(viewer: Viewer, contest: Contest) -> Select[Match]:
    return _matches(viewer).filter_by(contest_id=contest.id).where(Match.kind != "trial")


def matches_of(viewer: Viewer, versions: list[Version]) -> Select[Match]:
    theirs = select(Participant.match_id).where(
        Participant.version_id.in_([each.id for each in versions])
    )
    return _matches(viewer).where(Match.id.in_(theirs))


def trials_of(db: Session, version: Version) -> list[Match]:
    query = select(Match).join(Participant).where(Participant.version_id == version.id)
    return list(db.scalars(query.where(Match.kind == "trial").order_by(Match.id)))


def mishaps(viewer: Viewer, version: Version, kind: str, most: int = 5) -> list[Participant]:
    """Its latest matches with a `first_fault`, or with a `first_loss`, that can be watched."""
    query = (
        select(Participant)
        .join(Match)
        .where(
            Participant.version_id == version.id,
            getattr(Participant, kind).is_not(None),
            viewer.visible_matches(),
        )
    )
    found = viewer.db.scalars(query.order_by(Participant.match_id.desc()).limit(most))
    return [each for each in found.all() if viewer.sees_replay(each.match)]


def rating_points(viewer: Viewer, bot: Bot) -> list[RatingPoint]:
    query = select(RatingPoint).filter_by(round_robin_id=ladder_of(viewer.db, bot.contest).id)
    theirs = RatingPoint.version_id.in_([each.id for each in bot.versions])
    return list(viewer.db.scalars(query.where(theirs).order_by(RatingPoint.id)))
