"""Who is in a contest, and in which team."""

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from referee_server.db import (
    ERASED,
    Bot,
    Contest,
    Entrant,
    Invitation,
    InvitationKind,
    Member,
    TeamOffer,
    User,
)
from referee_server.db.contests import NOT_JOINED
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import note_change
from referee_server.services.entries import bots
from referee_server.services.entries.roster_file.people import keys_of
from referee_server.services.names import is_blank, look_alike, require_distinct
from referee_server.services.refusals import Refused, folded, one_line

_A_MEMBER = select(User.name).join(Member).where(Member.entrant_id == Entrant.id).limit(1)
NAME = func.coalesce(func.nullif(Entrant.team, ""), _A_MEMBER.scalar_subquery(), NOT_JOINED)
"""`Entrant.name`, for a query."""


def entrant_of(db: Session, contest: Contest, user: User | None) -> Entrant | None:
    member = db.get(Member, (contest.id, user.id)) if user else None
    return member.entrant if member else None


def entrants_in(db: Session, contest: Contest) -> list[Entrant]:
    return list(db.scalars(select(Entrant).filter_by(contest_id=contest.id).order_by(Entrant.id)))


def names_in(db: Session, contest: Contest) -> dict[int, str]:
    """Each entrant's name by its id, for far less than it costs to load them."""
    query = select(Entrant.id, NAME).where(Entrant.contest_id == contest.id)
    return dict(db.execute(query.order_by(Entrant.id)).all())


def new_entrant(db: Session, contest: Contest, team: str | None = None) -> Entrant:
    db.add(entrant := Entrant(contest_id=contest.id, team=team))
    db.flush()
    return entrant


def enter(db: Session, contest: Contest, user: User) -> Entrant:
    """Their entrant, which is made if they have none. This is for an act of their own."""
    if not entrant_of(db, contest, user):
        move(db, user, new_entrant(db, contest))
    member = db.get_one(Member, (contest.id, user.id))
    member.is_only_placed = False
    return member.entrant


def admit(db: Session, contest: Contest, user: User) -> Entrant:
    """Like `enter`, for an act of the staff."""
    if not entrant_of(db, contest, user):
        move(db, user, new_entrant(db, contest))
    member = db.get_one(Member, (contest.id, user.id))
    _restore_row(db, member)
    return member.entrant


def team_name(typed: str | None) -> str:
    name = one_line(typed, 60, "A team's name", "team")
    if is_blank(name):
        raise Refused("Give the team a name.", field="team")
    if look_alike(name, ["house"]) or folded(name).startswith(ERASED):
        raise Refused(f"A team can't be called {name}.", field="team")
    return name


def team_named(db: Session, contest: Contest, name: str) -> Entrant:
    name = team_name(name)
    teams = db.execute(select(Entrant.id, Entrant.team).filter_by(contest_id=contest.id)).all()
    for number, team in teams:
        if team and folded(team) == folded(name):
            return db.get_one(Entrant, number)
    require_distinct(name, (team for _, team in teams), "team")
    return new_entrant(db, contest, name)


def move(db: Session, user: User, into: Entrant) -> None:
    """Moves a user to another entrant. The last to leave one takes its bots along.

    Those bots go on following them, and their extension is kept for them, so that moving them
    back undoes a slip.
    """
    member = db.get(Member, (into.contest_id, user.id))
    former = member.entrant if member else None
    if former is into:
        return
    is_only_placed = member.is_only_placed if member else not _has_uploaded(db, into.contest, user)
    extension = _own_extension(member) if member else _extension_left(db, into.contest, user)
    if member:
        require_not_disqualified(into)
        _leave(db, member)
    kept = None
    if not _has_others(db, into, user):
        into.extended_to = max(into.extended_to or 0, extension or 0) or None
    elif extension != (into.extended_to or 0):
        kept = extension
    db.add(
        Member(
            contest_id=into.contest_id,
            user_id=user.id,
            entrant=into,
            is_only_placed=is_only_placed,
            kept_extension=kept,
        )
    )
    theirs = update(Invitation).filter_by(contest_id=into.contest_id, user_id=user.id)
    db.execute(theirs.filter_by(kind=InvitationKind.ROSTER).values(entrant_id=into.id))
    following = bots_following(db, into.contest, user)
    left = {bot.entrant for bot in following} | {former}
    for bot in following:
        bot.is_withdrawn = len(set(bots.in_play(db, into)) - {bot}) >= into.contest.bots_each
        bot.entrant = into
    for entrant in filter(None, left - {into}):
        require_not_disqualified(entrant)
        if not entrant.members:
            _merge(db, entrant, into)
    for bot in bots.bots_of(db, into):  # its deadline and its standing may both be new
        bots.choose_active(db, bot)
    note_change(db, into.contest_id)


def _has_uploaded(db: Session, contest: Contest, user: User) -> bool:
    founded = select(Bot.id).filter_by(contest_id=contest.id, founder_id=user.id)
    return db.scalar(founded.limit(1)) is not None


def _own_extension(member: Member) -> float:
    if member.kept_extension is None:
        return member.entrant.extended_to or 0
    return member.kept_extension


def _extension_left(db: Session, contest: Contest, user: User) -> float | None:
    """Someone who was removed left it with their bots. None for a newcomer."""
    left = filter(None, (bot.entrant for bot in bots_following(db, contest, user)))
    return max((each.extended_to or 0 for each in left), default=None)


def _has_others(db: Session, entrant: Entrant, user: User) -> bool:
    """Whether anyone else is in it, or is invited to it."""
    listed = db.scalars(select(Invitation.user_id).filter_by(entrant_id=entrant.id))
    return bool({*listed, *(each.user_id for each in entrant.members)} - {user.id})


def bots_following(db: Session, contest: Contest, user: User) -> list[Bot]:
    query = select(Bot).filter_by(contest_id=contest.id, follows_user_id=user.id)
    return list(db.scalars(query.order_by(Bot.id)))


def _leave(db: Session, member: Member) -> None:
    entrant = member.entrant
    require_not_disqualified(entrant)
    if len(entrant.members) == 1:
        for bot in bots.in_play(db, entrant):
            bot.follows_user_id = member.user_id
    db.execute(delete(TeamOffer).filter_by(contest_id=member.contest_id, by_user_id=member.user_id))
    db.delete(member)
    db.flush()
    db.expire(entrant)


def _merge(db: Session, emptied: Entrant, into: Entrant) -> None:
    for bot in bots.bots_of(db, emptied):
        bot.entrant = into
    remove_if_empty(db, emptied)


def require_not_disqualified(entrant: Entrant) -> None:
    if entrant.is_disqualified:
        raise Refused(
            f"{entrant.name} is disqualified. Reinstate them to add, move or remove anyone.", 409
        )


def remove_if_empty(db: Session, entrant: Entrant) -> None:
    db.flush()
    for kind in (Member, Invitation, Bot):
        if db.scalar(select(kind.entrant_id).filter_by(entrant_id=entrant.id).limit(1)):
            return
    db.delete(entrant)


def place(db: Session, by: User, contest: Contest, user: User, team: str | None) -> None:
    """Put a user in a contest: in that team, or by themselves."""
    current = entrant_of(db, contest, user)
    if team and team.strip():
        into = team_named(db, contest, team)
        require_not_disqualified(into)
        move(db, user, into)
    elif current and current.team:
        move(db, user, new_entrant(db, contest))
    admit(db, contest, user)
    log_act(
        db, by, f"put {user.name} in {contest.slug}" + (f", team {team}" if team else ""), contest
    )


def _restore_row(db: Session, member: Member) -> None:
    """Gives back the roster's row that a removal put aside, or the one that has replaced it."""
    rows = select(Invitation).filter_by(contest_id=member.contest_id).order_by(Invitation.id.desc())
    theirs = rows.filter_by(kind=InvitationKind.REMOVED, user_id=member.user_id)
    for old in db.scalars(theirs).all():
        listed = db.scalars(rows.filter_by(kind=InvitationKind.ROSTER)).all()
        newer = next((row for row in listed if _are_of_one_person(row, old)), None)
        if any(row.user_id == member.user_id for row in listed) or (newer and newer.user_id):
            db.delete(old)
        elif newer:
            give_row(db, newer, member)
            db.delete(old)
        else:
            old.kind = InvitationKind.ROSTER
            give_row(db, old, member)


def keys_in(row: Invitation) -> dict[str, str]:
    return keys_of(row.student_id, row.email, row.identifiers or {})


def _are_of_one_person(one: Invitation, other: Invitation) -> bool:
    ones, others = (keys_in(row) or {"name": row.real_name} for row in (one, other))
    return bool(ones.items() & others.items())


def give_row(db: Session, row: Invitation, member: Member) -> None:
    """The row comes to where the member is, and its link stops working."""
    former = db.get(Entrant, row.entrant_id) if row.entrant_id else None
    row.user, row.uses_left, row.entrant_id = member.user, 0, member.entrant_id
    if former:
        remove_if_empty(db, former)


def remove(db: Session, by: User, contest: Contest, user: User) -> None:
    member = db.get(Member, (contest.id, user.id))
    if member:
        entrant = member.entrant
        _leave(db, member)
        if not entrant.members:
            for bot in bots.bots_of(db, entrant):
                bots.set_withdrawn(db, bot)
        theirs = update(Invitation).filter_by(contest_id=contest.id, user_id=user.id)
        db.execute(theirs.values(kind=InvitationKind.REMOVED, entrant_id=None))
        remove_if_empty(db, entrant)
        log_act(db, by, f"removed {user.name} from {contest.slug}", contest)
