"""The form above a contest's matches. Its choices are in the address, so a list can be shared."""

from dataclasses import dataclass
from typing import Self

from flask import request
from sqlalchemy import Select, select

from referee_server.db import Bot, Contest, Match, MatchKind, Version
from referee_server.http.context import access, db
from referee_server.services.matches import history
from referee_server.services.matches.outcomes import Outcome, has_outcome

FILTER_FIELDS = ("bot", "opponent", "result", "kind", "faults")
_FAULTS = {"some": history.HAS_FAULTS, "none": history.HAS_NO_FAULTS}


@dataclass(frozen=True)
class MatchFilter:
    """A choice that is not on offer counts as none, and the form shows that."""

    contest: Contest
    bot_choices: list[tuple[int, str]]
    bot: Bot | None
    opponent: Bot | None
    result: Outcome | None
    kind: MatchKind | None
    faults: str | None

    @classmethod
    def of_request(cls, contest: Contest) -> Self:
        query = select(Bot.id, Bot.name).filter_by(contest_id=contest.id).order_by(Bot.key)
        rows = db().execute(query.where(Bot.versions.any(Version.has_passed)))
        bots = [(row.id, row.name) for row in rows]
        ids = {str(number): number for number, _ in bots}
        asked = {name: request.args.get(name, "") for name in FILTER_FIELDS}

        def bot_in(field: str) -> Bot | None:
            return db().get(Bot, ids[asked[field]]) if asked[field] in ids else None

        return cls(
            contest=contest,
            bot_choices=bots,
            bot=bot_in("bot"),
            opponent=bot_in("opponent"),
            result=next((each for each in Outcome if each == asked["result"]), None),
            kind=next((each for each in history.LISTED_KINDS if each == asked["kind"]), None),
            faults=asked["faults"] if asked["faults"] in _FAULTS else None,
        )

    @property
    def kind_choices(self) -> list[tuple[str, str]]:
        return [(kind, kind.capitalize()) for kind in history.LISTED_KINDS]

    def matches(self) -> Select[Match]:
        kinds = [self.kind] if self.kind else history.LISTED_KINDS
        if bot := self.bot or self.opponent:  # it has far fewer matches than its contest
            query = history.matches_of(access(), bot.versions).where(Match.kind.in_(kinds))
        else:
            query = history.matches_in(access(), self.contest, kinds)
        if self.bot and self.opponent:
            query = query.where(history.has_any_of(self.opponent.versions))
        if self.bot and self.result:
            query = query.where(has_outcome(self.bot, self.result))
        return query.where(_FAULTS[self.faults]) if self.faults else query
