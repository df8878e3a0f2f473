"""Enters a class list in a contest. Bringing the same list again changes nothing."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Contest, Entrant, Invitation, InvitationKind, User
from referee_server.services.audit_log import log_act
from referee_server.services.entries import entrants
from referee_server.services.entries.invitations import new_invitation
from referee_server.services.entries.roster_file import Person
from referee_server.services.refusals import folded


class RosterChange(NamedTuple):
    person: Person
    action: str  # invite, move or none
    invitation: Invitation | None


def invitations_in(db: Session, contest: Contest) -> list[Invitation]:
    query = select(Invitation).filter_by(contest_id=contest.id, kind=InvitationKind.ROSTER)
    return list(db.scalars(query.order_by(Invitation.id)))


def preview(db: Session, contest: Contest, people: list[Person]) -> list[RosterChange]:
    """What the roster would change. An empty team cell leaves a person where they are."""
    known = {folded(each.email or each.real_name): each for each in invitations_in(db, contest)}
    teams = {each.id: folded(each.team or "") for each in entrants.entrants_in(db, contest)}

    def step(person: Person) -> RosterChange:
        if not (invitation := known.get(person.key)):
            return RosterChange(person, "invite", None)
        moves = person.team and folded(person.team) != teams[invitation.entrant_id or 0]
        return RosterChange(person, "move" if moves else "none", invitation)

    return list(map(step, people))


def apply(db: Session, by: User, contest: Contest, people: list[Person]) -> int:
    """Brings the roster in, and returns how many people were invited or moved."""
    steps = [step for step in preview(db, contest, people) if step.action != "none"]
    teams: dict[str, Entrant] = {}
    left = set()
    for person, _, invitation in steps:
        if person.team and folded(person.team) not in teams:
            teams[folded(person.team)] = entrants.team_named(db, contest, person.team)
        entrant = teams[folded(person.team)] if person.team else entrants.new_entrant(db, contest)
        if entrant in db.deleted or not db.get(Entrant, entrant.id):  # emptied by an earlier row
            entrant = teams[folded(person.team)] = entrants.team_named(db, contest, person.team)
        if not invitation:
            new_invitation(
                db,
                InvitationKind.ROSTER,
                uses_left=1,
                contest_id=contest.id,
                entrant_id=entrant.id,
                real_name=person.name,
                email=person.email,
            )
        elif invitation.user:
            entrants.move(db, invitation.user, entrant)
        else:
            left.add(invitation.entrant_id)
            invitation.entrant_id = entrant.id
    for former in filter(None, (db.get(Entrant, number) for number in left)):
        entrants.remove_if_empty(db, former)
    log_act(db, by, f"brought a roster of {len(people)} into {contest.slug}, changing {len(steps)}")
    return len(steps)
