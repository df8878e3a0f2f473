"""What is one person's alone, and so goes with them."""

from typing import NamedTuple

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from referee_server.db import Bot, CampusIdentity, Entrant, Invitation, InvitationKind, Member, User
from referee_server.services.entries import campus_roster


class Belongings(NamedTuple):
    bots: list[Bot]
    rows: list[Invitation]
    """Of rosters: those that they took, and those that name them and that nobody took."""
    entrants: list[Entrant]
    """Those that nobody else is in or is listed for."""
    shared: list[Entrant]
    """Their teams that stay."""
    identities: list[CampusIdentity]


def belongings_of(db: Session, user: User) -> Belongings:
    identities = list(db.scalars(select(CampusIdentity).filter_by(user_id=user.id)))
    is_a_row = Invitation.kind.in_([InvitationKind.ROSTER, InvitationKind.REMOVED])
    roster = db.scalars(select(Invitation).where(is_a_row)).all()
    rows = _rows(user, identities, list(roster))
    theirs = select(Member.entrant_id).filter_by(user_id=user.id)
    linked = or_(Bot.entrant_id.in_(theirs), Bot.follows_user_id == user.id)
    query = select(Bot).where(or_(linked, Bot.founder_id == user.id), Bot.entrant_id.is_not(None))
    bots = [bot for bot in db.scalars(query.order_by(Bot.id)) if _is_theirs_alone(bot, user)]
    numbers = [*db.scalars(theirs), *(bot.entrant_id for bot in bots)]
    numbers += [row.entrant_id for row in rows]
    others = {row.entrant_id for row in roster if row not in rows}
    others |= set(db.scalars(select(Bot.entrant_id).where(Bot.id.not_in(b.id for b in bots))))
    entrants: list[Entrant] = []
    shared: list[Entrant] = []
    for entrant in db.scalars(select(Entrant).where(Entrant.id.in_(numbers)).order_by(Entrant.id)):
        is_shared = entrant.id in others or _has_others(entrant, user)
        (shared if is_shared else entrants).append(entrant)
    return Belongings(bots, rows, entrants, shared, identities)


def _rows(
    user: User, identities: list[CampusIdentity], roster: list[Invitation]
) -> list[Invitation]:
    taken = [row for row in roster if row.user_id == user.id]
    keys = campus_roster.keys_of(user.email, *(row.email for row in taken))
    for identity in identities:
        keys |= campus_roster.keys_of(identity.email, identity.campus_id)
    free = (row for row in roster if not row.user_id)
    return taken + [row for row in free if keys & campus_roster.keys_of_row(row)]


def _has_others(entrant: Entrant, user: User) -> bool:
    return any(member.user_id != user.id for member in entrant.members)


def _is_theirs_alone(bot: Bot, user: User) -> bool:
    assert bot.entrant
    if _has_others(bot.entrant, user):  # unless they brought it along, and it never played there
        return bot.is_withdrawn and bot.follows_user_id == user.id
    return bot.follows_user_id in (None, user.id)
