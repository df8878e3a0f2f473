"""Which uploads came in time, and whom it shuts out to move a deadline."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, contains_eager

from referee_server.db import Bot, Contest, Entrant, Submission, User, Version, VersionStatus
from referee_server.services.audit_log import entrant_in_log, log_act
from referee_server.services.contests.contests import days_late, note_change
from referee_server.services.contests.times import in_words
from referee_server.services.entries import checks
from referee_server.services.refusals import Refused


class ShutOut(NamedTuple):
    """A bot whose entry a change of deadline makes late."""

    entrant: str
    bot: str
    falls_back_to: int | None
    """The number of an earlier version that is still in time."""
    days_late: int = 0
    """Of that version, where there are late days. It may then be the same one."""


def submissions_in(db: Session, contest: Contest, which: ColumnElement[bool]) -> list[Submission]:
    """Those of such versions, the earliest first."""
    whose = contains_eager(Submission.version).joinedload(Version.bot).selectinload(Bot.entrant)
    query = select(Submission).join(Submission.version).options(whose)
    query = query.where(Version.bot.has(contest_id=contest.id), which)
    return list(db.scalars(query.order_by(Submission.received_at, Submission.id)))


def last_of_each_day(
    contest: Contest, sent: Iterable[Submission]
) -> dict[int, dict[int, Submission]]:
    """By bot's id and then by days late, which are 0 for in time. A house bot is never late."""
    found: dict[int, dict[int, Submission]] = {}
    for each in sent:
        bot = each.version.bot
        days = 0 if bot.is_house else days_late(contest, bot.entrant, each.received_at)
        if days <= contest.late_days:
            found.setdefault(bot.id, {})[days] = each
    return found


def last_in_time(
    db: Session, contest: Contest, which: ColumnElement[bool]
) -> dict[int, Submission]:
    """By bot's id, its latest submission of such a version that came by the deadline.

    If it has none, the latest of the first late day that has one takes its place.
    """
    by_bot = last_of_each_day(contest, submissions_in(db, contest, which))
    return {bot_id: by_day[min(by_day)] for bot_id, by_day in by_bot.items()}


def late_bots(db: Session, entrant: Entrant) -> list[Bot]:
    """The entrant's bots whose active version came after their deadline and any late days."""
    theirs = Version.bot.has(entrant_id=entrant.id) & Version.has_passed
    by_bot = last_of_each_day(entrant.contest, submissions_in(db, entrant.contest, theirs))
    in_time = {each.version for by_day in by_bot.values() for each in by_day.values()}
    active = db.scalars(select(Version).where(theirs).filter_by(status=VersionStatus.ACTIVE))
    return [version.bot for version in active if version not in in_time]


def move(db: Session, contest: Contest, change: Callable[[], object]) -> list[ShutOut]:
    """Makes the change, and returns whom it shuts out. For a preview, roll it back afterwards."""
    before = _last_taken(db, contest)
    change()
    after = _last_taken(db, contest)
    checks.review_contest(db, contest)
    shut_out = []
    for bot_id, (days_before, had) in sorted(before.items()):
        bot = had.version.bot
        days, left = after.get(bot_id, (0, None))
        is_lost = not left or (left.received_at < had.received_at and left.version != had.version)
        is_later = left is had and days > days_before
        if (is_lost or is_later) and not (bot.is_withdrawn or bot.is_disqualified):
            number = left.version.number if left else None
            shut_out.append(ShutOut(bot.owner, bot.name, number, days))
    return shut_out


def _last_taken(db: Session, contest: Contest) -> dict[int, tuple[int, Submission]]:
    """By bot's id, its last upload that could be graded, with the days that it is late."""
    sent = submissions_in(db, contest, Version.status != VersionStatus.FAILED)
    by_bot = last_of_each_day(contest, sent)
    return {bot_id: (max(by_day), by_day[max(by_day)]) for bot_id, by_day in by_bot.items()}


def extend(db: Session, by: User, entrant: Entrant, until: float | None) -> list[ShutOut]:
    """Gives an entrant a deadline of their own. None takes it back."""
    contest = entrant.contest
    if until and contest.deadline and until <= contest.deadline:
        raise Refused("An extension must end after the contest's deadline.", field="until")
    whom = f"{entrant_in_log(db, entrant)} in {contest.slug}"
    if until:
        log_act(
            db, by, f"gave {whom} an extension to {in_words(until, contest.time_zone)}", contest
        )
    else:
        log_act(db, by, f"took back the extension of {whom}", contest)
    note_change(db, contest.id)

    def change() -> None:
        entrant.extended_to = until
        for member in entrant.members:
            member.kept_extension = None

    return move(db, contest, change)
