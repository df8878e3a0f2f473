"""Secret links: for the first organiser, for joining, and for a new password."""

import secrets
import time

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from referee.basics.units import DAY
from referee_server.db import CampusIdentity, Contest, Entrant, Invitation, InvitationKind, User
from referee_server.services.accounts.accounts import has_organiser
from referee_server.services.audit_log import log_act
from referee_server.services.entries import campus_roster, entrants
from referee_server.services.refusals import Refused

RESET_DAYS = 3


def new_invitation(
    db: Session, kind: InvitationKind, days: float | None = None, **fields: object
) -> Invitation:
    expires_at = time.time() + days * DAY if days else None
    invitation = Invitation(
        secret=secrets.token_urlsafe(24), kind=kind, expires_at=expires_at, **fields
    )
    db.add(invitation)
    return invitation


def organiser_invitation(db: Session) -> Invitation | None:
    """The one link that makes the first organiser, until there is one."""
    if has_organiser(db):
        db.execute(delete(Invitation).filter_by(kind=InvitationKind.ORGANISER))
        return None
    found = db.scalar(select(Invitation).filter_by(kind=InvitationKind.ORGANISER, uses_left=1))
    return found or new_invitation(db, InvitationKind.ORGANISER, uses_left=1)


def invite(
    db: Session, by: User, contest: Contest | None, uses: int | None, days: int
) -> Invitation:
    log_act(
        db, by, f"made an invitation link to {contest.slug if contest else 'the site'}", contest
    )
    return new_invitation(
        db, InvitationKind.JOIN, days, uses_left=uses, contest_id=contest and contest.id
    )


def reset_link(db: Session, by: User | None, user: User) -> Invitation:
    db.execute(delete(Invitation).filter_by(user_id=user.id, kind=InvitationKind.RESET))
    log_act(db, by, f"made a link to reset the password of {user.name}")
    return new_invitation(db, InvitationKind.RESET, RESET_DAYS, uses_left=1, user_id=user.id)


def withdraw(db: Session, by: User, invitation: Invitation) -> None:
    contest = db.get(Contest, invitation.contest_id) if invitation.contest_id else None
    log_act(db, by, f"withdrew invitation {invitation.id}", contest)
    db.delete(invitation)
    if invitation.entrant_id:
        entrants.remove_if_empty(db, db.get_one(Entrant, invitation.entrant_id))


def is_usable(invitation: Invitation) -> bool:
    return invitation.uses_left != 0 and time.time() < (invitation.expires_at or float("inf"))


def find_usable(db: Session, secret: str, *kinds: InvitationKind) -> Invitation:
    found = db.scalar(select(Invitation).filter_by(secret=secret))
    if not found or found.kind not in kinds:
        raise Refused("This link is not known here. Check that you copied all of it.", 404)
    if not is_usable(found) or (found.kind == InvitationKind.ORGANISER and has_organiser(db)):
        raise Refused("This link has been used, or has run out. Log in, or ask for a new one.", 410)
    if found.contest_id and db.get_one(Contest, found.contest_id).is_archived:
        raise Refused("This link is for a contest that is over.", 410)
    return found


def contest_joined_by(db: Session, secret: str, user: User | None) -> Contest | None:
    """The contest whose roster has this link for this user, as after a campus login."""
    if not user:
        return None
    theirs = select(Contest).join(Invitation).filter_by(secret=secret, user_id=user.id)
    return db.scalar(theirs.filter_by(kind=InvitationKind.ROSTER))


def accept(db: Session, invitation: Invitation, user: User) -> None:
    if invitation.uses_left:
        invitation.uses_left -= 1
    if invitation.kind == InvitationKind.ORGANISER:
        user.is_organiser = True
        log_act(db, user, "became the first organiser")
    elif invitation.entrant_id:
        if campus_roster.has_row(db, invitation.contest_id, user):
            raise Refused(
                "You have joined this contest already, and this link is someone else's.", 409
            )
        for identity in db.scalars(select(CampusIdentity).filter_by(user_id=user.id)):
            campus_roster.require_no_contradiction(invitation, identity)
        invitation.user_id = user.id
        user.real_name = invitation.real_name or user.real_name
        user.email = invitation.email or user.email
        listed_in = db.get_one(Entrant, invitation.entrant_id)
        contest = listed_in.contest
        present = entrants.entrant_of(db, contest, user)
        if present and present.team and not listed_in.team:  # a row with no team moves nobody
            invitation.entrant_id = present.id
            entrants.remove_if_empty(db, listed_in)
        else:
            entrants.move(db, user, listed_in)
        entrants.enter(db, contest, user)
    elif invitation.contest_id:
        entrants.enter(db, db.get_one(Contest, invitation.contest_id), user)
