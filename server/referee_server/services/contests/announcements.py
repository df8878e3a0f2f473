"""What the staff tell everyone on a contest's front page."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.basics.text import printable, shortened
from referee_server.db import Announcement, Contest, User
from referee_server.services.audit_log import log_act
from referee_server.services.refusals import Refused

LONGEST_ANNOUNCEMENT = 10_000


def newest_first(db: Session, contest: Contest) -> list[Announcement]:
    query = select(Announcement).filter_by(contest_id=contest.id)
    return list(db.scalars(query.order_by(Announcement.id.desc())))


def post(db: Session, by: User, contest: Contest, text: str) -> Announcement:
    text = printable(text).strip()
    if not 0 < len(text) <= LONGEST_ANNOUNCEMENT:
        raise Refused(
            f"An announcement has from 1 to {LONGEST_ANNOUNCEMENT:,} characters.", field="text"
        )
    db.add(announcement := Announcement(contest_id=contest.id, text=text))
    db.flush()
    log_act(db, by, f"announced {_quoted(announcement)} in {contest.slug}", contest)
    return announcement


def remove(db: Session, by: User, contest: Contest, number: int) -> None:
    announcement = db.scalar(select(Announcement).filter_by(id=number, contest_id=contest.id))
    if not announcement:
        raise Refused("There is no such announcement. It may have been removed already.", 404)
    db.delete(announcement)
    told = f"removed the announcement {_quoted(announcement)} from {contest.slug}"
    log_act(db, by, told, contest)


def _quoted(announcement: Announcement) -> str:
    return f"“{shortened(' '.join(announcement.text.split()), 60)}”"
