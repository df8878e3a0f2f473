"""Which uploads came in time, and whom it shuts out to move a deadline."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Entrant, Submission, User, Version, VersionStatus
from referee_server.services.audit_log import entrant_in_log, log_act
from referee_server.services.contests.contests import days_late, extended_in, note_change
from referee_server.services.contests.times import in_words
from referee_server.services.entries import bots, checks
from referee_server.services.refusals import Refused


class ShutOut(NamedTuple):
    """A bot whose entry a change of deadline makes late."""

    entrant: str
    bot: str
    falls_back_to: int | None
    """The number of an earlier version that is still in time."""
    days_late: int = 0
    """Of that version, where there are late days. It may then be the same one."""


class Sent(NamedTuple):
    """A submission as plain values, since a contest has too many to load with their versions."""

    id: int
    received_at: float
    version_id: int
    version_number: int
    has_passed: bool
    bot_id: int
    entrant_id: int | None
    days_late: int
    """0 if it came in time. A house bot is never late."""


def submissions_in(
    db: Session, contest: Contest, *which: ColumnElement[bool], only: Entrant | None = None
) -> list[Sent]:
    """Those of such versions and bots, the earliest first."""
    query = (
        select(Submission.id, Submission.received_at)
        .add_columns(Version.id, Version.number, Version.has_passed, Bot.id, Bot.entrant_id)
        .join_from(Submission, Version)
        .join(Bot)
        .where(bots.in_contest(contest, only), *which)
        .order_by(Submission.received_at, Submission.id)
    )
    extended = extended_in(db, contest)
    deadline = contest.deadline or math.inf
    found = []
    for number, at, version_id, version_number, has_passed, bot_id, owner in db.execute(
        query
    ).all():
        days = days_late(contest, extended.get(owner), at) if owner and at > deadline else 0
        found.append(Sent(number, at, version_id, version_number, has_passed, bot_id, owner, days))
    return found


def last_of_each_day(contest: Contest, sent: Iterable[Sent]) -> dict[int, dict[int, Sent]]:
    """By bot's id and then by days late."""
    found: dict[int, dict[int, Sent]] = defaultdict(dict)
    late_days = contest.late_days
    for each in sent:
        if each.days_late <= late_days:
            found[each.bot_id][each.days_late] = each
    return dict(found)


def last_in_time(
    db: Session, contest: Contest, *which: ColumnElement[bool], only: Entrant | None = None
) -> dict[int, Sent]:
    """By bot's id, its latest submission of such a version that came by the deadline.

    If it has none, the latest of the first late day that has one takes its place.
    """
    by_bot = last_of_each_day(contest, submissions_in(db, contest, *which, only=only))
    return {bot_id: by_day[min(by_day)] for bot_id, by_day in by_bot.items()}


def late_bots(db: Session, entrant: Entrant) -> list[Bot]:
    """The entrant's bots whose active version came after their deadline and any late days."""
    sent = submissions_in(db, entrant.contest, Version.has_passed.is_(True), only=entrant)
    by_bot = last_of_each_day(entrant.contest, sent)
    in_time = {each.version_id for by_day in by_bot.values() for each in by_day.values()}
    too_late = bots.versions_by_id(db, {each.version_id for each in sent} - in_time)
    return [each.bot for each in too_late.values() if each.status == VersionStatus.ACTIVE]


def move(
    db: Session, contest: Contest, change: Callable[[], object], only: Entrant | None = None
) -> list[ShutOut]:
    """Makes the change, and returns whom it shuts out. For a preview, roll it back afterwards.

    `only` is the entrant whose deadline it moves, if it moves no other.
    """
    before = _last_taken(db, contest, only)
    calendar = contest.deadline, contest.late_days
    change()
    has_moved = only or calendar != (contest.deadline, contest.late_days)
    after = _last_taken(db, contest, only) if has_moved else before
    checks.review_contest(db, contest)
    worse_off = [had for bot_id, had in sorted(before.items()) if _loses(had, after.get(bot_id))]
    versions = bots.versions_by_id(db, (had.version_id for had in worse_off))
    shut_out = []
    for had in worse_off:
        bot = versions[had.version_id].bot
        if bot.is_withdrawn or bot.is_disqualified:
            continue
        if left := after.get(bot.id):
            shut_out.append(ShutOut(bot.owner, bot.name, left.version_number, left.days_late))
        else:
            shut_out.append(ShutOut(bot.owner, bot.name, None))
    return shut_out


def _last_taken(db: Session, contest: Contest, only: Entrant | None) -> dict[int, Sent]:
    """By bot's id, its last upload that could be graded."""
    sent = submissions_in(db, contest, Version.status != VersionStatus.FAILED, only=only)
    return {
        bot_id: by_day[max(by_day)] for bot_id, by_day in last_of_each_day(contest, sent).items()
    }


def _loses(had: Sent, left: Sent | None) -> bool:
    if not left:
        return True
    if left.id == had.id:
        return left.days_late > had.days_late
    return left.received_at < had.received_at and left.version_id != had.version_id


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

    return move(db, contest, change, only=entrant)
