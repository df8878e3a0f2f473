"""Takes names out of text that was stored with them: the log, notes, revisions and tables."""

import re
from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from referee_server.db import (
    Act,
    Announcement,
    Bot,
    Entrant,
    LiveTable,
    Match,
    Override,
    Participant,
    Revision,
    StoredCup,
    User,
    Version,
)

# Lines that end in a reason, or name a team that may be long gone. The groups are what stays.
_TOLD_OF_THEM = re.compile(r"(disqualified .*? in \S+): .*|(put \S+ in \S+), team .*", re.DOTALL)
_DONE_BY_THEM = re.compile(r"^(made|joined|left) the team .* (in \S+)$")


class Renaming:
    """Puts other words for whole names, whatever their case."""

    def __init__(self, stand_ins: Mapping[str, str]) -> None:
        self._pairs = sorted(
            (pair for pair in stand_ins.items() if pair[0]), key=lambda pair: -len(pair[0])
        )
        names = "|".join(f"({re.escape(name)})" for name, _ in self._pairs) or "(?!)"
        self._pattern = re.compile(
            rf"(?<![\w-])(?<!\w\.)(?:{names})(?![\w-]|\.\w|#\w)", re.IGNORECASE
        )

    def in_text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._pairs[(found.lastindex or 0) - 1][1], text)

    def in_json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.in_json(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.in_json(each) for each in value]
        return self.in_text(value) if isinstance(value, str) else value


def clear_log(
    db: Session, user: User, everywhere: Renaming, by_contest: Mapping[int, Renaming]
) -> None:
    for act in db.scalars(select(Act)).all():
        if act.user_id == user.id:
            act.text = _DONE_BY_THEM.sub(r"\1 a team \2", act.text)
        # A line with no contest is the site's, or is from before lines had one.
        own = [by_contest.get(act.contest_id, everywhere)] if act.contest_id else []
        for renaming in own or [everywhere, *by_contest.values()]:
            found = _TOLD_OF_THEM.fullmatch(act.text)
            subject = (found[1] or found[2]) if found else act.text
            is_about_them = renaming.in_text(subject) != subject
            act.text = renaming.in_text(subject if is_about_them else act.text)


def clear_staffs_words(db: Session, renaming: Renaming) -> None:
    """Wherever staff wrote of them: in announcements, cups' titles, notes and reasons."""
    for announcement in db.scalars(select(Announcement)):
        announcement.text = renaming.in_text(announcement.text)
    for cup in db.scalars(select(StoredCup)):
        cup.title = renaming.in_text(cup.title)
    for override in db.scalars(select(Override)):
        override.note = renaming.in_text(override.note)
    for entrant in db.scalars(select(Entrant).where(Entrant.disqualified_for != "")):
        entrant.disqualified_for = renaming.in_text(entrant.disqualified_for or "")


def clear_revisions(
    db: Session, contest_id: int, renaming: Renaming, bots: Collection[Bot]
) -> None:
    """`bots` have their new names already."""
    erased = {bot.id: bot for bot in bots}
    for revision in db.scalars(select(Revision).filter_by(contest_id=contest_id)):
        content = deepcopy(revision.content)
        for row in content["rows"]:
            if bot := erased.get(row["bot"]):
                row["name"], row["owner"] = bot.name, bot.owner
            elif not row["is_house"] and renaming.in_text(row["owner"]) != row["owner"]:
                row["owner"] = db.get_one(Bot, row["bot"]).owner  # they have joined a team since
        if settling := content.get("settling"):
            settling["in_words"] = renaming.in_text(settling["in_words"])
        revision.content = content


def clear_tables(
    db: Session, contest_id: int, renaming: Renaming, user: User, bots: Collection[Bot]
) -> None:
    played = Match.participants.any(Participant.version.has(Version.bot_id.in_(b.id for b in bots)))
    query = select(LiveTable).join(Match).where(Match.contest_id == contest_id)
    for table in db.scalars(query.where(or_(played, Match.user_id == user.id))):
        table.shown = renaming.in_json(table.shown)
