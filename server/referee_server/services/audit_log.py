"""The log of what organisers and staff did."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Act, Contest, Entrant, Invitation, InvitationKind, User

_ROW = re.compile(r"\brow (\d{1,9}) of the roster(?= in )")


def log_act(db: Session, by: User | None, text: str, contest: Contest | None = None) -> None:
    db.add(Act(user_id=by and by.id, contest_id=contest and contest.id, text=text))


def row_in_log(invitation_id: int | None) -> str:
    """For someone who has not joined. With no account to erase, a name would stay for good."""
    return f"row {invitation_id} of the roster"


def entrant_in_log(db: Session, entrant: Entrant) -> str:
    if entrant.team or entrant.members:
        return entrant.name
    row = db.scalar(
        select(Invitation.id).filter_by(entrant_id=entrant.id, kind=InvitationKind.ROSTER)
    )
    return row_in_log(row) if row else entrant.name


def with_names(db: Session, act: Act) -> str:
    """Its text for a reader, with the names that the roster has today."""

    def named(found: re.Match[str]) -> str:
        roster = select(Invitation).filter_by(contest_id=act.contest_id, kind=InvitationKind.ROSTER)
        if not (row := db.scalar(roster.filter_by(id=int(found[1])))):
            return "a student who has left the roster"
        key = row.student_id or row.email
        if row.real_name and key:
            return f"{row.real_name} ({key})"
        return row.real_name or key or "a student on the roster"

    return _ROW.sub(named, act.text)
