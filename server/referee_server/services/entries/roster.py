"""Enters a class list in a contest. Bringing the same list again changes nothing."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Contest, Entrant, Invitation, InvitationKind, User
from referee_server.services.audit_log import log_act
from referee_server.services.entries import entrants
from referee_server.services.entries.invitations import new_invitation
from referee_server.services.entries.roster_file import Person
from referee_server.services.refusals import folded


class RosterAction(StrEnum):
    INVITE = "new invitation"
    INVITE_NAMESAKE = "new invitation, though this name is listed with another address"
    MOVE = "moves to this team"
    NONE = "already here"


class RosterChange(NamedTuple):
    person: Person
    action: RosterAction
    invitation: Invitation | None


def invitations_in(db: Session, contest: Contest) -> list[Invitation]:
    query = select(Invitation).filter_by(contest_id=contest.id, kind=InvitationKind.ROSTER)
    return list(db.scalars(query.order_by(Invitation.id)))


def preview(db: Session, contest: Contest, people: list[Person]) -> list[RosterChange]:
    """What the roster would change. An empty team cell leaves a person where they are."""
    listed = invitations_in(db, contest)
    known = {folded(each.email or each.real_name): each for each in listed}
    names = {folded(each.real_name) for each in listed if each.real_name}
    by_id = {each.id: each for each in entrants.entrants_in(db, contest)}
    by_team = {folded(each.team): each for each in by_id.values() if each.team}

    def step(person: Person) -> RosterChange:
        into = by_team.get(folded(person.team))
        if not (invitation := known.get(person.key)):
            is_namesake = folded(person.name) in names
            action = RosterAction.INVITE_NAMESAKE if is_namesake else RosterAction.INVITE
            return RosterChange(person, action, None)
        present = by_id[invitation.entrant_id or 0]
        if not person.team or present is into:
            return RosterChange(person, RosterAction.NONE, invitation)
        for entrant in filter(None, (present, into)):
            entrants.require_not_disqualified(entrant)
        return RosterChange(person, RosterAction.MOVE, invitation)

    return list(map(step, people))


def apply(db: Session, by: User, contest: Contest, people: list[Person]) -> int:
    """Brings the roster in, and returns how many people were invited or moved."""
    steps = [step for step in preview(db, contest, people) if step.action != RosterAction.NONE]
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
    log_act(
        db,
        by,
        f"brought a roster of {len(people)} into {contest.slug}, changing {len(steps)}",
        contest,
    )
    return len(steps)
