"""Whether a bot won a match: for one match in hand, and as a condition of a query."""

from enum import StrEnum

from sqlalchemy import ColumnElement, and_, func, select

from referee_server.db import Bot, Match, MatchKind, Participant

_LEVEL = 1e-6
"""Points are sums of fractions, so equal ones may differ by this."""
_WITH_AN_UNLISTED_PLAYER = (MatchKind.TRIAL, MatchKind.LIVE)


class Outcome(StrEnum):
    WON = "won"
    """It took more points than any other bot at the table."""
    DREW = "drew"
    LOST = "lost"


def outcome_for(match: Match, bot_id: int) -> Outcome | None:
    own = [each.points for each in match.participants if each.version.bot_id == bot_id]
    others = [each.points for each in match.participants if each.version.bot_id != bot_id]
    if match.kind in _WITH_AN_UNLISTED_PLAYER or not (own and others):
        return None
    lead = max(own) - max(others)
    return Outcome.WON if lead > _LEVEL else Outcome.LOST if lead < -_LEVEL else Outcome.DREW


def has_outcome(bot: Bot, outcome: Outcome) -> ColumnElement[bool]:
    is_own = Participant.version_id.in_([each.id for each in bot.versions])
    most = select(func.max(Participant.points)).where(Participant.match_id == Match.id)
    most = most.correlate(Match)
    lead = most.where(is_own).scalar_subquery() - most.where(~is_own).scalar_subquery()
    tests = {
        Outcome.WON: lead > _LEVEL,
        Outcome.DREW: lead.between(-_LEVEL, _LEVEL),
        Outcome.LOST: lead < -_LEVEL,
    }
    return and_(Match.kind.not_in(_WITH_AN_UNLISTED_PLAYER), tests[outcome])
