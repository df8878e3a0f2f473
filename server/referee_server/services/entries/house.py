"""The sample bots as house bots, where the contest's game gives them what they need."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.bots import sample_bots, why_sample_cannot_play
from referee.match.rules import Rules
from referee_server.db import Bot, Contest, Match, MatchKind, Participant, Version, VersionStatus
from referee_server.services.entries import bots


def why_unfit(rules: Rules, sample: str) -> str | None:
    return None if rules.why_game_fails() else why_sample_cannot_play(sample, rules.game_class)


def in_play(db: Session, contest: Contest) -> dict[Bot, Version]:
    """Each house bot with its active version, or else with one that waits for its check."""
    query = select(Bot).filter_by(contest_id=contest.id, entrant_id=None, is_withdrawn=False)
    found = {}
    for bot in db.scalars(query.filter_by(is_barred_from_house=False).order_by(Bot.id)).all():
        waiting = (each for each in bot.versions[::-1] if each.status == VersionStatus.CHECKING)
        if version := bots.active_version(bot) or next(waiting, None):
            found[bot] = version
    return found


def is_sample(db: Session, version: Version) -> bool:
    """An organiser's own bot may have a sample's name, but it had a check."""
    checked = select(Participant.version_id).join(Match).where(Match.kind == MatchKind.TRIAL)
    is_checked = db.scalar(checked.where(Participant.version_id == version.id))
    return version.bot.name in sample_bots() and not is_checked


def unfit_samples(db: Session, contest: Contest) -> dict[Bot, str]:
    """Each with the reason."""
    return {
        bot: why
        for bot, version in in_play(db, contest).items()
        if is_sample(db, version) and (why := why_unfit(contest.rules, bot.name))
    }
