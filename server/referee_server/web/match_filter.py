"""The form above a contest's matches. Its choices are in the address, so a list can be shared."""

from dataclasses import dataclass
from typing import Self

from flask import request
from sqlalchemy import ColumnElement, select

from referee_server.db import Bot, Contest, Match, MatchKind, Version
from referee_server.http.context import db
from referee_server.services.matches import history
from referee_server.services.matches.outcomes import Outcome, has_outcome

FILTER_FIELDS = ("bot", "opponent", "result", "kind", "faults")
_KINDS = [kind for kind in MatchKind if kind != MatchKind.TRIAL]
_FAULTS = {"some": history.HAS_FAULTS, "none": ~history.HAS_FAULTS}


@dataclass(frozen=True)
class MatchFilter:
    """A choice that is not on offer counts as none, and the form shows that."""

    bots: list[Bot]
    bot: Bot | None
    opponent: Bot | None
    result: Outcome | None
    kind: MatchKind | None
    faults: str | None

    @classmethod
    def of_request(cls, contest: Contest) -> Self:
        query = select(Bot).filter_by(contest_id=contest.id).order_by(Bot.key)
        bots = list(db().scalars(query.where(Bot.versions.any(Version.has_passed))))
        by_id = {str(each.id): each for each in bots}
        asked = {name: request.args.get(name, "") for name in FILTER_FIELDS}
        return cls(
            bots=bots,
            bot=by_id.get(asked["bot"]),
            opponent=by_id.get(asked["opponent"]),
            result=next((each for each in Outcome if each == asked["result"]), None),
            kind=next((each for each in _KINDS if each == asked["kind"]), None),
            faults=asked["faults"] if asked["faults"] in _FAULTS else None,
        )

    @property
    def bot_choices(self) -> list[tuple[int, str]]:
        return [(each.id, each.name) for each in self.bots]

    @property
    def kind_choices(self) -> list[tuple[str, str]]:
        return [(kind, kind.capitalize()) for kind in _KINDS]

    def conditions(self) -> list[ColumnElement[bool]]:
        found = [history.has_any_of(each.versions) for each in (self.bot, self.opponent) if each]
        if self.bot and self.result:
            found.append(has_outcome(self.bot, self.result))
        if self.kind:
            found.append(Match.kind == self.kind)
        if self.faults:
            found.append(_FAULTS[self.faults])
        return found
