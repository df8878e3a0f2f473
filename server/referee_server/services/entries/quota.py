"""Each entrant's share of the disk.

Uploads are kept, so they count for good. A worker's cache must keep what was used in the last
day, so a version's unpacked and built files count while it plays and for a day after it is sent.
"""

import math

from sqlalchemy import ColumnElement, case, func, or_, select
from sqlalchemy.orm import Session

from referee.basics.units import DAY, MB
from referee_server.db import Bot, Contest, Entrant, Submission, Version, VersionStatus, now
from referee_server.services.refusals import Refused


def _is_cached(db: Session) -> ColumnElement[bool]:
    recent = select(Submission.id).where(
        Submission.version_id == Version.id, Submission.received_at > now(db) - DAY
    )
    return or_(Version.status.in_((VersionStatus.CHECKING, VersionStatus.ACTIVE)), recent.exists())


def used_bytes(db: Session, entrant: Entrant) -> int:
    cached = case((_is_cached(db), Version.unpacked_bytes + Version.built_bytes), else_=0)
    total = select(func.sum(Version.upload_bytes + cached)).join(Bot)
    return int(db.scalar(total.where(Bot.entrant_id == entrant.id)) or 0)


def why_over(db: Session, contest: Contest, entrant: Entrant | None, more_bytes: int) -> str | None:
    """Why that many more bytes won't fit the quota, or None. `entrant` may not exist yet."""
    used = more_bytes + (used_bytes(db, entrant) if entrant else 0)
    if used <= contest.disk_mb * MB:
        return None
    return (
        f"With this version your bots would take {math.ceil(used / MB):,} MB of the server's disk,"
        f" and your quota in this contest is {contest.disk_mb:,} MB. Uploads count for good."
        " A version's unpacked and built files count while it plays, and for a day after it is"
        " sent. Send a smaller bot, wait a day, or ask an organiser to raise the quota."
    )


def require_room(db: Session, contest: Contest, entrant: Entrant | None, more_bytes: int) -> None:
    if more_bytes and (why := why_over(db, contest, entrant, more_bytes)):
        raise Refused(why, 413, "file")


def added_by_sending_again(db: Session, version: Version) -> int:
    is_counted = db.scalar(select(_is_cached(db)).where(Version.id == version.id))
    return 0 if is_counted else version.unpacked_bytes + version.built_bytes
