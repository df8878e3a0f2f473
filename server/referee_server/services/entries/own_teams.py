"""Teams that students form themselves.

Teammates read each other's code. So a newcomer gets in only once every member has invited them,
and they have then accepted.
"""

from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Entrant, Invitation, Member, TeamOffer, User, now
from referee_server.services.accounts import accounts
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import deadline_for, note_change
from referee_server.services.entries import bots, entrants, quota, uploads
from referee_server.services.names import require_distinct
from referee_server.services.refusals import Refused, folded


class Invitee(NamedTuple):
    user: User
    waits_for: list[User]
    """The members who have not agreed yet."""
    can_join: bool
    """Not if the staff have since put them in a team, for instance. They then hold no place."""


class Parting(NamedTuple):
    """Where a team's bots would go if one member left."""

    taken: list[Bot]
    left: list[Bot]


def fixed_from(contest: Contest) -> float | None:
    """The first deadline of any kind. Whoever joined a team later would get work that met it."""
    milestones = contest.rubric.milestones if contest.rubric else ()
    deadlines = [contest.deadline, *(each.deadline for each in milestones)]
    return min(filter(None, deadlines), default=None)


def why_fixed(db: Session, contest: Contest, entrant: Entrant | None) -> str | None:
    """Why a student can't change teams now, or None."""
    if contest.team_size == 1:
        return "In this contest, only the staff make teams."
    closing = fixed_from(contest)
    if contest.is_archived or (closing and now(db) > closing):
        return "A deadline has passed, so only the staff can change teams now."
    if entrant and entrant.is_disqualified:
        return f"{entrant.name} is disqualified, so nobody can join or leave."
    if entrant and entrant.team and not entrant.is_self_made:
        return f"The staff made the team {entrant.team}, so only they can change it."
    return None


def _require_free(db: Session, contest: Contest, entrant: Entrant | None) -> None:
    if why := why_fixed(db, contest, entrant):
        raise Refused(why, 403)


def _own_team(db: Session, contest: Contest, user: User) -> Entrant:
    team = entrants.entrant_of(db, contest, user)
    _require_free(db, contest, team)
    if not (team and team.team):
        raise Refused("You are not in a team.", 409)
    return team


def make(db: Session, contest: Contest, user: User, name: str | None) -> None:
    entrant = entrants.enter(db, contest, user)
    _require_free(db, contest, entrant)
    if entrant.team:
        raise Refused(f"You are in {entrant.team} already.", 409)
    name = entrants.team_name(name)
    is_taken = folded(name) in map(folded, entrants.names_in(db, contest).values())
    if is_taken or accounts.find_user(db, name):
        raise Refused(f"The name {name} is taken by a team or a user.", 409, "team")
    teams = db.scalars(select(Entrant.team).filter_by(contest_id=contest.id)).all()
    require_distinct(name, [*teams, *db.scalars(select(User.name))], "team")
    entrant.team = name
    entrant.is_self_made = True
    for bot in bots.in_play(db, entrant):  # as the bots of those who join later do
        bot.follows_user_id = user.id
    log_act(db, user, f"made the team {name} in {contest.slug}", contest)
    note_change(db, contest.id)


def invitees(db: Session, team: Entrant) -> list[Invitee]:
    members = [member.user for member in team.members]
    query = select(TeamOffer).filter_by(contest_id=team.contest_id).order_by(TeamOffer.to_user_id)
    agreed: dict[int, set[int]] = {}
    for offer in db.scalars(query.where(TeamOffer.by_user_id.in_(each.id for each in members))):
        agreed.setdefault(offer.to_user_id, set()).add(offer.by_user_id)
    found = []
    for number, by in agreed.items():
        user = db.get_one(User, number)
        waits_for = [each for each in members if each.id not in by]
        found.append(Invitee(user, waits_for, can_join=not _why_not_invited(db, team, user)))
    return found


def _why_not_invited(db: Session, team: Entrant, user: User) -> str | None:
    """What only the staff can change. An extension or a disqualification is not told to others."""
    contest = team.contest
    theirs = entrants.entrant_of(db, contest, user)
    if theirs and theirs.team and not theirs.is_self_made:
        return f"The staff put {user.name} in a team, so only they can change it."
    has_another_deadline = deadline_for(contest, theirs) != deadline_for(contest, team)
    if has_another_deadline or (theirs and theirs.is_disqualified):
        return f"Only the staff can add {user.name} to your team. Ask them."
    return None


def has_room(team: Entrant, invited: list[Invitee]) -> bool:
    return len(team.members) + sum(each.can_join for each in invited) < team.contest.team_size


def not_joined(db: Session, team: Entrant) -> list[Invitation]:
    """The teammates whom a roster lists, and who have no account in the contest yet."""
    query = select(Invitation).filter_by(entrant_id=team.id, user_id=None)
    return list(db.scalars(query.order_by(Invitation.id)))


def teams_inviting(db: Session, contest: Contest, user: User) -> list[Entrant]:
    """Those in which every member has agreed."""
    offers = select(TeamOffer.by_user_id).filter_by(contest_id=contest.id, to_user_id=user.id)
    agreed = set(db.scalars(offers))
    query = select(Entrant).filter_by(contest_id=contest.id, is_self_made=True)
    teams = db.scalars(query.where(Entrant.members.any(Member.user_id.in_(agreed))))
    return [team for team in teams if all(each.user_id in agreed for each in team.members)]


def open_invitations(db: Session, contest: Contest, user: User | None) -> list[Entrant]:
    """The inviting teams, unless the user can no longer change teams."""
    if not user or why_fixed(db, contest, entrants.entrant_of(db, contest, user)):
        return []
    return teams_inviting(db, contest, user)


def invite(db: Session, contest: Contest, user: User, name: str) -> User:
    """Also how a member agrees to a teammate's invitation."""
    team = _own_team(db, contest, user)
    newcomer = accounts.find_user(db, name)
    theirs = entrants.entrant_of(db, contest, newcomer)
    if not newcomer or not (theirs or contest.is_public):
        raise Refused("Nobody in this contest has that user name.", field="name")
    if theirs is team:
        raise Refused(f"{newcomer.name} is in your team already.", 409, "name")
    if why := _why_not_invited(db, team, newcomer):
        raise Refused(why, 409, "name")
    others = [each for each in invitees(db, team) if each.user is not newcomer]
    if not has_room(team, others):
        raise Refused(
            f"A team here has up to {contest.team_size} people, counting those who are invited.",
            409,
            "name",
        )
    db.merge(TeamOffer(contest_id=contest.id, by_user_id=user.id, to_user_id=newcomer.id))
    return newcomer


def drop_offers(db: Session, team: Entrant, newcomer_id: int) -> None:
    """For any member to take an invitation back, or for the newcomer to decline it."""
    members = [member.user_id for member in team.members]
    offers = delete(TeamOffer).filter_by(contest_id=team.contest_id, to_user_id=newcomer_id)
    db.execute(offers.where(TeamOffer.by_user_id.in_(members)))


def members_mark(team: Entrant) -> str:
    """Sent with an acceptance, so that it is of the very people whom the newcomer was shown."""
    return " ".join(map(str, sorted(member.user_id for member in team.members)))


def without_room(db: Session, own: Entrant | None, team: Entrant) -> list[Bot]:
    """The bots that would be withdrawn if their entrant joined the team."""
    if not own or len(own.members) > 1:
        return []
    room = max(team.contest.bots_each - len(bots.in_play(db, team)), 0)
    return sorted(bots.in_play(db, own), key=lambda bot: bot.id)[room:]


def accept(db: Session, contest: Contest, user: User, team_id: int, mark: str) -> Entrant:
    team = next((each for each in teams_inviting(db, contest, user) if each.id == team_id), None)
    if not team:
        raise Refused("That team has no invitation for you now.", 404)
    if mark != members_mark(team):
        raise Refused(f"The members of {team.team} have changed. Look again, and then join.", 409)
    own = entrants.enter(db, contest, user)
    _require_free(db, contest, own)
    _require_free(db, contest, team)
    if len(own.members) > 1:
        raise Refused(f"Leave {own.team} first.", 409)
    if len(team.members) >= contest.team_size:
        raise Refused(f"{team.team} is full.", 409)
    _require_nothing_gained(db, contest, own, team)
    drop_offers(db, team, user.id)
    entrants.move(db, user, team)
    log_act(db, user, f"joined the team {team.team} in {contest.slug}", contest)
    return team


def _require_nothing_gained(db: Session, contest: Contest, own: Entrant, team: Entrant) -> None:
    """Leaving gives a person limits of their own, so coming back must not add those up."""
    if deadline_for(contest, own) != deadline_for(contest, team):
        raise Refused(
            f"You and {team.team} have different deadlines, so only the staff can add you.", 409
        )
    sent = sum(uploads.in_the_last_day(db, each, now(db)) for each in (own, team))
    if sent > contest.uploads_a_day:
        raise Refused(
            f"Together you have had more than a team's {contest.uploads_a_day} uploads in 24 hours."
            " Join later, or ask the staff to add you.",
            429,
        )
    if quota.why_over(db, contest, team, quota.used_bytes(db, own)):
        raise Refused(
            f"Together your bots take more than a team's {contest.disk_mb:,} MB of disk."
            " Ask the staff to add you.",
            409,
        )


def parting(db: Session, team: Entrant, user: User) -> Parting:
    if len(team.members) == 1:
        return Parting(taken=bots.in_play(db, team), left=[])
    taken = entrants.bots_following(db, team.contest, user)
    return Parting(taken, left=[bot for bot in bots.bots_of(db, team) if bot not in taken])


def leave(db: Session, contest: Contest, user: User) -> None:
    team = _own_team(db, contest, user)
    log_act(db, user, f"left the team {team.team} in {contest.slug}", contest)
    alone = entrants.new_entrant(db, contest)
    alone.extended_to = team.extended_to
    alone.rested_at = team.rested_at
    staying = [member.user for member in team.members if member.user is not user]
    entrants.move(db, user, alone)
    for teammate in staying:  # their own bots may have been waiting for room
        for bot in entrants.bots_following(db, contest, teammate):
            if bot.is_withdrawn and len(bots.in_play(db, team)) < contest.bots_each:
                bot.is_withdrawn = False
                bots.choose_active(db, bot)
