"""Disqualification is of the entrant, so that no new name or new bot gets round it."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from referee_server.db import Bot, Match, Participant, User, Version
from referee_server.services.audit_log import log_act
from referee_server.services.entries import bots
from referee_server.services.matches import queue
from referee_server.services.refusals import one_line


def disqualify(db: Session, by: User, bot: Bot, reason: str | None) -> None:
    reason = one_line(reason, 500, "A reason")
    for each in _set(db, bot, reason):  # nothing that they are playing would count
        theirs = Match.participants.any(Participant.version.has(Version.bot_id == each.id))
        db.execute(delete(Match).where(queue.NOT_DONE, theirs))
    log_act(db, by, f"disqualified {_named(bot)}" + (f": {reason}" if reason else ""), bot.contest)


def reinstate(db: Session, by: User, bot: Bot) -> None:
    _set(db, bot, None)
    log_act(db, by, f"reinstated {_named(bot)}", bot.contest)


def _set(db: Session, bot: Bot, reason: str | None) -> list[Bot]:
    """Returns the bots that it touches. A house bot has no entrant, and stands alone."""
    if bot.entrant:
        bot.entrant.disqualified_for = reason
    else:
        bot.is_barred_from_house = reason is not None
    touched = bots.bots_of(db, bot.entrant) or [bot]
    for each in touched:
        bots.choose_active(db, each)
    return touched


def _named(bot: Bot) -> str:
    return f"{bot.owner if bot.entrant else bot.name} in {bot.contest.slug}"
