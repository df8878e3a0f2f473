"""Who sees what. Pages, exports and the API all ask here."""

from functools import cached_property
from typing import TypeVar

from sqlalchemy import ColumnElement, or_, select, true
from sqlalchemy.orm import Session

from referee_server.db import (
    Bot,
    Contest,
    Match,
    MatchKind,
    MatchState,
    Member,
    Revision,
    User,
    Version,
    Watchers,
)
from referee_server.services.refusals import Refused

Thing = TypeVar("Thing")


class Access:
    """What a user or a visitor may do. Whatever they may not see is "not found" to them."""

    def __init__(self, db: Session, user: User | None) -> None:
        self.db = db
        self.user = user
        self.is_organiser = bool(user and user.is_organiser)

    @cached_property
    def entrants(self) -> dict[int, int]:
        """Their entrant's id in each contest that they are in."""
        if not self.user:
            return {}
        query = select(Member.contest_id, Member.entrant_id).filter_by(user_id=self.user.id)
        return {contest: entrant for contest, entrant in self.db.execute(query)}  # noqa: C416

    def logged_in(self) -> User:
        if not self.user:
            raise Refused("Log in first.", 401)
        return self.user

    def organiser(self) -> User:
        user = self.logged_in()
        if not self.is_organiser:
            raise Refused("Only organisers may do that.", 403)
        return user

    def sees(self, contest: Contest) -> bool:
        return contest.is_public or self.is_organiser or contest.id in self.entrants

    def owns(self, bot: Bot) -> bool:
        """Whether the bot is theirs. Organisers own the house bots."""
        if bot.is_house:
            return self.is_organiser
        return self.entrants.get(bot.contest_id) == bot.entrant_id

    def sees_inside(self, bot: Bot) -> bool:
        """Whether they may see the bot's files, build output, logs, notes and fault details."""
        return self.is_organiser or self.owns(bot)

    def require_inside(self, bot: Bot) -> User:
        user = self.logged_in()
        if not self.sees_inside(bot):
            raise Refused("Only this bot's owners may do that.", 403)
        return user

    def sees_replay(self, match: Match) -> bool:
        if match.state != MatchState.DONE:
            return False
        if match.kind == MatchKind.GRADING:  # until then, others may be playing its very decks
            concluded = select(Revision.id).filter_by(stage_id=match.stage_id)
            if not self.db.scalar(concluded.where(Revision.last_match_id >= match.id).limit(1)):
                return False
        if self.is_organiser or match.contest.replays == Watchers.EVERYONE:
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

    def require_all_replays(self, contest: Contest) -> None:
        if contest.replays != Watchers.EVERYONE and not self.is_organiser:
            raise Refused("This contest's games are not open to everyone.", 403)

    def visible_matches(self) -> ColumnElement[bool]:
        """The matches that they may see. A final's are as private as its standings."""
        if self.is_organiser:
            return true()
        published = select(Revision.id).where(
            Revision.stage_id == Match.stage_id,
            Revision.last_match_id >= Match.id,
            Revision.published_at.is_not(None),
        )
        return or_(Match.kind.not_in((MatchKind.FINAL, MatchKind.GRADING)), published.exists())

    def contests(self) -> list[Contest]:
        return list(filter(self.sees, self.db.scalars(select(Contest).order_by(Contest.id))))

    def _found(self, what: str, thing: Thing | None, contest: Contest | None) -> Thing:
        if not (thing and contest and self.sees(contest)):
            hint = "" if self.user else " If it is for members, log in."
            raise Refused(f"There is no such {what}.{hint}", 404)
        return thing

    def contest(self, slug: str) -> Contest:
        contest = self.db.scalar(select(Contest).filter_by(slug=slug.lower()))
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
        return [each for each in self.db.scalars(query) if each.published_at or self.is_organiser]

    def revision(self, contest: Contest, number: int) -> Revision:
        for revision in self.revisions(contest):
            if revision.number == number:
                return revision
        raise Refused("There is no such revision of this final.", 404)
