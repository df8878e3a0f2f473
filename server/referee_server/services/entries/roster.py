"""Enters a class list in a contest. Bringing the same list again changes nothing."""

import secrets

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from referee_server.db import Contest, Entrant, Invitation, InvitationKind, Member, User
from referee_server.services.audit_log import log_act
from referee_server.services.entries import campus_roster, entrants, side_effects
from referee_server.services.entries.invitations import new_invitation
from referee_server.services.entries.roster_file.people import Person
from referee_server.services.entries.roster_preview import Matching, RosterChange, RosterPreview
from referee_server.services.refusals import Refused, folded


def invitations_in(db: Session, contest: Contest) -> list[Invitation]:
    query = select(Invitation).filter_by(contest_id=contest.id, kind=InvitationKind.ROSTER)
    return list(db.scalars(query.order_by(Invitation.id).options(joinedload(Invitation.user))))


def preview(
    db: Session, contest: Contest, people: list[Person], matching: Matching
) -> list[RosterChange]:
    return RosterPreview(db, contest, invitations_in(db, contest), matching).changes(people)


def require_sound(changes: list[RosterChange]) -> None:
    if not changes:
        raise Refused("There is nobody to bring in.")
    for change in changes:
        if refusal := change.refusal:
            raise Refused(f"Line {change.person.line}: {refusal.message}", refusal.status)


def foresee(db: Session, by: User, contest: Contest, changes: list[RosterChange]) -> list[str]:
    """What a preview of this same transaction would do to bots and deadlines, by trying it."""
    sound = [change for change in changes if not change.refusal]
    if not (sound and entrants.names_in(db, contest)):
        return []
    trial = db.begin_nested()
    try:
        return side_effects.of(db, contest, lambda: apply(db, by, contest, sound))
    finally:
        trial.rollback()


def apply(db: Session, by: User, contest: Contest, changes: list[RosterChange]) -> int:
    """Carries out a preview of this same transaction. Returns how many people it changed."""
    require_sound(changes)
    needed = [change for change in changes if change.changes_anything]
    named = select(Entrant).filter_by(contest_id=contest.id).where(Entrant.team.is_not(None))
    teams = {folded(each.team): each for each in db.scalars(named) if each.team}
    left = set()
    for change in needed:
        team = None
        if name := change.person.team:
            team = teams.get(folded(name))
            if not team or team in db.deleted or not db.get(Entrant, team.id):  # emptied just now
                team = teams[folded(name)] = entrants.new_entrant(db, contest, name)
            if change.moves or not (change.invitation or change.member):
                team.is_self_made = False
        left.add(change.invitation and change.invitation.entrant_id)
        _bring_in(db, contest, change, team)
    for number in filter(None, left):
        if former := db.get(Entrant, number):
            entrants.remove_if_empty(db, former)
    campus_roster.hand_out_rows(db, contest)
    told = f"brought a roster of {len(changes)} into {contest.slug}, changing {len(needed)}"
    log_act(db, by, told, contest)
    return len(needed)


def _bring_in(db: Session, contest: Contest, change: RosterChange, team: Entrant | None) -> None:
    row = change.invitation or new_invitation(
        db, InvitationKind.ROSTER, uses_left=1, contest_id=contest.id
    )
    for column, value in change.details.items():
        setattr(row, column, value)
    listed_in = db.get(Entrant, row.entrant_id) if row.entrant_id else None
    if member := change.member:
        row.user = member
        row.uses_left = 0
        if not (listed_in and listed_in.team):
            listed_in = entrants.entrant_of(db, contest, member)
    entrant = team or listed_in or entrants.new_entrant(db, contest)
    row.entrant_id = entrant.id
    if user := row.user:
        entrants.move(db, user, entrant)
        if not db.get_one(Member, (contest.id, user.id)).is_only_placed:
            user.real_name = user.real_name or row.real_name
            user.email = user.email or row.email


def _row(db: Session, contest: Contest, number: int) -> Invitation:
    row = db.get(Invitation, number)
    if not row or row.contest_id != contest.id or row.kind != InvitationKind.ROSTER:
        raise Refused("That row is not on this contest's roster.", 404)
    return row


def attach(db: Session, by: User, contest: Contest, number: int, user: User | None) -> None:
    """Says that a row is a member's. They stay where they are, unless the row names a team."""
    row = _row(db, contest, number)
    if not user or not (present := entrants.entrant_of(db, contest, user)):
        raise Refused("Nobody in this contest has that user name. Place them first.")
    if row.user_id or campus_roster.has_row(db, contest.id, user):
        raise Refused(f"That row is taken, or {user.name} has a row already.", 409)
    listed_in = db.get_one(Entrant, row.entrant_id)
    entrants.require_not_disqualified(listed_in)
    if listed_in.team or (listed_in.extended_to and not present.team):
        row.user = user
        entrants.move(db, user, listed_in)
    entrants.give_row(db, row, db.get_one(Member, (contest.id, user.id)))
    log_act(db, by, f"gave {user.name} row {row.id} of the roster of {contest.slug}", contest)


def detach(db: Session, by: User, contest: Contest, number: int) -> None:
    """Makes a row an invitation again, with a new link. Its user stays in the contest."""
    row = _row(db, contest, number)
    if not (user := row.user):
        return
    if not db.get_one(Entrant, row.entrant_id).team:
        row.entrant_id = entrants.new_entrant(db, contest).id
    row.user, row.uses_left, row.secret = None, 1, secrets.token_urlsafe(24)
    log_act(db, by, f"took row {row.id} of the roster of {contest.slug} from {user.name}", contest)
