"""The sample bots as house bots, where the contest's game gives them what they need."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.bots import why_sample_cannot_play
from referee.match.rules import Rules
from referee_server.db import Bot, Contest, Match, MatchKind, Participant
from referee_server.services.entries import bots


def why_unfit(rules: Rules, sample: str) -> str | None:
    return None if rules.why_game_fails() else why_sample_cannot_play(sample, rules.game_class)


def unfit_samples(db: Session, contest: Contest) -> dict[Bot, str]:
    """Each with the reason. An organiser's own bot may have a sample's name, but it had a check."""
    checked = select(Participant.version_id).join(Match).where(Match.kind == MatchKind.TRIAL)
    unfit = {}
    for bot in db.scalars(select(Bot).filter_by(contest_id=contest.id, entrant_id=None)).all():
        version = bots.active_version(bot)
        why = version and why_unfit(contest.rules, bot.name)
        if version and why and not db.scalar(checked.where(Participant.version_id == version.id)):
            unfit[bot] = why
    return unfit
