"""Who sees what. Pages, exports and the API all ask here."""

from functools import cached_property
from typing import TypeVar

from sqlalchemy import ColumnElement, func, or_, select, true
from sqlalchemy.orm import Session

from referee_server.db import (
    Bot,
    Contest,
    Match,
    MatchKind,
    MatchState,
    Member,
    Revision,
    StaffMember,
    StaffRole,
    StoredCup,
    User,
    Version,
    Watchers,
)
from referee_server.services.refusals import Refused

Thing = TypeVar("Thing")


class NotShown(Refused):
    """Something is missing, or is for a contest's members. Nobody may learn which."""


class Access:
    """What a user or a visitor may do. Whatever they may not see is "not found" to them."""

    def __init__(self, db: Session, user: User | None, *, is_changing: bool = False) -> None:
        """`is_changing` says that they ask in order to change something."""
        self.db = db
        self.user = user
        self.is_organiser = bool(user and user.is_organiser)
        self._is_changing = is_changing

    @cached_property
    def roles(self) -> dict[int, StaffRole]:
        """Their role in each contest whose staff they are on."""
        if not self.user:
            return {}
        staff = self.db.scalars(select(StaffMember).filter_by(user_id=self.user.id))
        return {each.contest_id: each.role for each in staff}

    @cached_property
    def entrants(self) -> dict[int, int]:
        """Their entrant's id in each contest that they are in."""
        if not self.user:
            return {}
        query = select(Member.contest_id, Member.entrant_id).filter_by(user_id=self.user.id)
        return dict(self.db.execute(query).all())

    @cached_property
    def _concluded(self) -> dict[int | None, int]:
        """For each final's stage, the last match that a revision covers."""
        query = select(Revision.stage_id, func.max(Revision.last_match_id))
        return dict(self.db.execute(query.group_by(Revision.stage_id)).all())

    def logged_in(self) -> User:
        if not self.user:
            raise Refused("Log in first.", 401)
        return self.user

    def organiser(self) -> User:
        return self._if(self.is_organiser, "Only organisers may do that.")

    def is_staff(self, contest: Contest) -> bool:
        return self.is_organiser or contest.id in self.roles

    def is_owner(self, contest: Contest) -> bool:
        return self.is_organiser or self.roles.get(contest.id) == StaffRole.OWNER

    @property
    def is_any_staff(self) -> bool:
        return self.is_organiser or bool(self.roles)

    @property
    def may_add_contests(self) -> bool:
        return self.is_organiser or StaffRole.OWNER in self.roles.values()

    def staff(self, contest: Contest) -> User:
        return self._if(self.is_staff(contest), "Only this contest's staff may do that.")

    def owner(self, contest: Contest) -> User:
        return self._if(self.is_owner(contest), "Only this contest's owners may do that.")

    def any_staff(self) -> User:
        return self._if(self.is_any_staff, "Only organisers and contests' staff may do that.")

    def founder(self) -> User:
        return self._if(self.may_add_contests, "Only organisers and owners may add contests.")

    def _if(self, is_allowed: bool, refusal: str) -> User:
        user = self.logged_in()
        if not is_allowed:
            raise Refused(refusal, 403)
        return user

    def sees(self, contest: Contest) -> bool:
        return contest.is_public or self.is_staff(contest) or contest.id in self.entrants

    def owns(self, bot: Bot) -> bool:
        """Whether the bot is theirs. A contest's owners own its house bots."""
        if bot.is_house:
            return self.is_owner(bot.contest)
        return self.entrants.get(bot.contest_id) == bot.entrant_id

    def sees_inside(self, bot: Bot) -> bool:
        """Whether they may see the bot's files, build output, logs, notes and fault details."""
        return self.is_staff(bot.contest) or self.owns(bot)

    def require_inside(self, bot: Bot) -> User:
        if bot.is_house and self._is_changing:  # grades rest on it
            return self.owner(bot.contest)
        return self._if(self.sees_inside(bot), "Only this bot's owners may do that.")

    def sees_replay(self, match: Match) -> bool:
        if match.state != MatchState.DONE:
            return False
        if match.kind == MatchKind.GRADING and match.id > self._concluded.get(match.stage_id, 0):
            return False  # others may still be playing its very decks
        if self.is_staff(match.contest) or match.contest.replays == Watchers.EVERYONE:
            return True
        is_player = any(self.owns(each.version.bot) for each in match.participants)
        if self.user and match.kind == MatchKind.LIVE and match.user_id == self.user.id:
            return True
        return is_player and (
            match.contest.replays == Watchers.PLAYERS or match.kind == MatchKind.TRIAL
        )

    def require_replay(self, match: Match) -> None:
        if not self.sees_replay(match):
            raise Refused("This match's games are not open to you, or not yet.", 403)

    def sees_all_replays(self, contest: Contest) -> bool:
        return contest.replays == Watchers.EVERYONE or self.is_staff(contest)

    def sees_replays_of(self, contest: Contest, entrant_id: int | None) -> bool:
        """Whether they may watch any rated match that they see, if that entrant played in it."""
        is_theirs = entrant_id is not None and self.entrants.get(contest.id) == entrant_id
        return self.sees_all_replays(contest) or (is_theirs and contest.replays == Watchers.PLAYERS)

    def require_all_replays(self, contest: Contest) -> None:
        if not self.sees_all_replays(contest):
            raise Refused("This contest's games are not open to everyone.", 403)

    def sees_a_final(self, contest: Contest) -> bool:
        published = select(Revision.id).where(
            Revision.contest_id == contest.id, Revision.published_at.is_not(None)
        )
        return self.is_staff(contest) or bool(self.db.scalar(published.limit(1)))

    def visible_matches(self) -> ColumnElement[bool]:
        """The matches that they may see. A final's are as private as its standings.

        A cup's are hidden until its podium has been shown.
        """
        if self.is_organiser:
            return true()
        published = select(Revision.id).where(
            Revision.stage_id == Match.stage_id,
            Revision.last_match_id >= Match.id,
            Revision.published_at.is_not(None),
        )
        is_open = Match.kind.not_in((MatchKind.FINAL, MatchKind.GRADING, MatchKind.CUP))
        shown = select(StoredCup.stage_id).where(StoredCup.finished_at.is_not(None))
        return or_(
            is_open, published.exists(), Match.stage_id.in_(shown), Match.contest_id.in_(self.roles)
        )

    def contests(self) -> list[Contest]:
        return list(filter(self.sees, self.db.scalars(select(Contest).order_by(Contest.id))))

    def _found(self, what: str, thing: Thing | None, contest: Contest | None) -> Thing:
        if not (thing and contest and self.sees(contest)):
            hint = "" if self.user else " If it is for members, log in."
            raise NotShown(f"There is no such {what}.{hint}", 404)
        if contest.is_archived and self._is_changing:
            raise Refused("This contest is archived, so nothing in it can be changed.", 409)
        return thing

    def contest(self, slug: str, *, even_if_archived: bool = False) -> Contest:
        contest = self.db.scalar(select(Contest).filter_by(slug=slug.lower()))
        if contest and even_if_archived and self.sees(contest):
            return contest
        return self._found("contest", contest, contest)

    def bot(self, number: int) -> Bot:
        bot = self.db.get(Bot, number)
        return self._found("bot", bot, bot.contest if bot else None)

    def version(self, number: int) -> Version:
        version = self.db.get(Version, number)
        return self._found("version", version, version.bot.contest if version else None)

    def match(self, number: int) -> Match:
        match = self.db.scalar(select(Match).filter_by(id=number).where(self.visible_matches()))
        return self._found("match", match, match.contest if match else None)

    def revisions(self, contest: Contest) -> list[Revision]:
        """The final's revisions that they may see, the latest first."""
        query = select(Revision).filter_by(contest_id=contest.id).order_by(Revision.number.desc())
        return [
            each for each in self.db.scalars(query) if each.published_at or self.is_staff(contest)
        ]

    def revision(self, contest: Contest, number: int) -> Revision:
        for revision in self.revisions(contest):
            if revision.number == number:
                return revision
        raise Refused("There is no such revision of this final.", 404)
