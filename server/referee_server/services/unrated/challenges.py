"""Unrated matches that an entrant asks for."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.basics.units import DAY
from referee_server.db import Bot, Match, MatchKind, Participant, User, Version, now
from referee_server.services.entries import bots
from referee_server.services.matches import queue
from referee_server.services.refusals import Refused

DEALS = 10


def left_today(db: Session, bot: Bot) -> int:
    """How many challenges an entrant may still ask for. A team shares them."""
    made = select(func.count(Match.id)).join(Participant).join(Version).join(Bot)
    made = made.where(
        Match.contest_id == bot.contest_id,
        Match.kind == MatchKind.CHALLENGE,
        Participant.place == 0,
        Match.created_at > now(db) - DAY,
        Bot.entrant_id == bot.entrant_id,
    )
    return max(0, bot.contest.challenges_a_day - (db.scalar(made) or 0))


def challenge(db: Session, by: User, bot: Bot, opponent: Bot) -> Match:
    ours, theirs = bots.active_version(bot), bots.active_version(opponent)
    if bot is opponent or bot.contest_id != opponent.contest_id:
        raise Refused("Choose another bot in the same contest.")
    if not (ours and theirs):
        raise Refused("Both bots need an active version.", 409)
    if bot.contest.is_paused:
        raise Refused("This contest is paused.", 409)
    if bot.contest.rules.why_game_fails():
        raise Refused("This contest's game can't be played on this server at present.", 409)
    if not left_today(db, bot):
        raise Refused(
            f"You have had this contest's {bot.contest.challenges_a_day} challenges in 24 hours.",
            429,
        )
    match = queue.add_match(db, bot.contest, MatchKind.CHALLENGE, [ours.id, theirs.id], DEALS)
    match.user_id = by.id
    db.flush()
    return match
