"""Which uploads came in time, and whom it shuts out to move a deadline."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, contains_eager

from referee_server.db import Bot, Contest, Entrant, Submission, User, Version, VersionStatus
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import deadline_for, note_change
from referee_server.services.contests.times import in_words
from referee_server.services.entries import checks
from referee_server.services.refusals import Refused


class ShutOut(NamedTuple):
    """A bot whose entry a change of deadline makes late."""

    entrant: str
    bot: str
    falls_back_to: int | None
    """The number of an earlier version that is still in time."""


def last_in_time(
    db: Session, contest: Contest, which: ColumnElement[bool]
) -> dict[int, Submission]:
    """By bot's id, its latest submission of such a version. A house bot is never late."""
    query = select(Submission).join(Submission.version).options(contains_eager(Submission.version))
    query = query.where(Version.bot.has(contest_id=contest.id), which)
    found = {}
    for each in db.scalars(query.order_by(Submission.received_at, Submission.id)):
        bot = each.version.bot
        deadline = None if bot.is_house else deadline_for(contest, bot.entrant)
        if deadline is None or each.received_at <= deadline:
            found[bot.id] = each
    return found


def late_bots(db: Session, entrant: Entrant) -> list[Bot]:
    """The entrant's bots whose active version came after their deadline."""
    theirs = Version.bot.has(entrant_id=entrant.id) & Version.has_passed
    in_time = {each.version for each in last_in_time(db, entrant.contest, theirs).values()}
    active = db.scalars(select(Version).where(theirs).filter_by(status=VersionStatus.ACTIVE))
    return [version.bot for version in active if version not in in_time]


def move(db: Session, contest: Contest, change: Callable[[], object]) -> list[ShutOut]:
    """Makes the change, and returns whom it shuts out. For a preview, roll it back afterwards."""
    could_play = Version.status != VersionStatus.FAILED
    before = last_in_time(db, contest, could_play)
    change()
    after = last_in_time(db, contest, could_play)
    checks.review_contest(db, contest)
    shut_out = []
    for bot_id, had in sorted(before.items()):
        bot = had.version.bot
        left = after.get(bot_id)
        is_lost = not left or (left.received_at < had.received_at and left.version != had.version)
        if is_lost and not (bot.is_withdrawn or bot.is_disqualified):
            shut_out.append(ShutOut(bot.owner, bot.name, left.version.number if left else None))
    return shut_out


def extend(db: Session, by: User, entrant: Entrant, until: float | None) -> list[ShutOut]:
    """Gives an entrant a deadline of their own. None takes it back."""
    contest = entrant.contest
    if until and contest.deadline and until <= contest.deadline:
        raise Refused("An extension must end after the contest's deadline.", field="until")
    whom = f"{entrant.name} (entrant {entrant.id}) in {contest.slug}"
    if until:
        log_act(
            db, by, f"gave {whom} an extension to {in_words(until, contest.time_zone)}", contest
        )
    else:
        log_act(db, by, f"took back the extension of {whom}", contest)
    note_change(db, contest.id)

    def change() -> None:
        entrant.extended_to = until

    return move(db, contest, change)
