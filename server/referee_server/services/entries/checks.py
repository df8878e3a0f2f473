"""Which of a bot's uploads are checked: only those that could still come to play."""

import math

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.basics.units import DAY
from referee.match.check import TRIAL_DEALS, CheckReport
from referee_sandbox.intake.making import as_built
from referee_server.db import (
    Bot,
    Contest,
    Match,
    MatchKind,
    MatchState,
    Participant,
    Submission,
    Version,
    VersionStatus,
)
from referee_server.services.contests.contests import deadline_for
from referee_server.services.matches import queue

_NOT_NEEDED = (
    "It was not checked, because a later upload passed or the bot was out of play."
    " Roll back to it to have it checked."
)
HAS_A_CHECK = Bot.id.in_(
    select(Version.bot_id)
    .join(Participant)
    .join(Match)
    .where(Match.kind == MatchKind.TRIAL, queue.NOT_DONE)
)
"""Of a bot: one of its checks is waiting, running or set aside."""


def _cut_offs(bot: Bot) -> list[float]:
    """The moments at which it matters what was in: the deadline, late days' ends and milestones."""
    if bot.is_house:
        return []
    contest = bot.contest
    deadline = deadline_for(contest, bot.entrant)
    ends = [deadline + days * DAY for days in range(contest.late_days + 1)] if deadline else []
    milestones = contest.rubric.milestones if contest.rubric else ()
    return ends + [each.deadline for each in milestones if each.deadline]


def _could_matter(db: Session, bot: Bot) -> set[int]:
    """The versions sent since the last that passed, at present and as of each cut-off."""
    if bot.is_withdrawn or bot.is_disqualified:
        return set()
    query = select(Submission.received_at, Version.id, Version.has_passed).join(Submission.version)
    query = query.where(Version.bot_id == bot.id)
    sent = db.execute(query.order_by(Submission.received_at.desc(), Submission.id.desc())).all()
    found = set()
    for until in {math.inf, *_cut_offs(bot)}:
        for received_at, version_id, has_passed in sent:
            if received_at <= until:
                if has_passed:
                    break
                found.add(version_id)
    return found


def unfinished(db: Session, bot: Bot) -> list[Match]:
    """Its checks that are waiting, running or set aside."""
    theirs = select(Match).join(Participant).join(Version).where(Version.bot_id == bot.id)
    return list(db.scalars(theirs.where(Match.kind == MatchKind.TRIAL, queue.NOT_DONE)))


def review(db: Session, bot: Bot) -> None:
    """Queue the checks that are missing, and stop those that no longer matter."""
    could_matter = _could_matter(db, bot)
    checks = {match.lineup[0]: match for match in unfinished(db, bot)}
    for version in db.scalars(select(Version).filter_by(bot_id=bot.id, has_passed=False)).all():
        check = checks.get(version.id)
        if version.id not in could_matter:
            if check:
                db.delete(check)
            if check or version.status == VersionStatus.CHECKING:
                version.status = VersionStatus.RETIRED
                version.reason = _NOT_NEEDED
        elif version.status != VersionStatus.FAILED:
            version.status = VersionStatus.CHECKING
            version.reason = None
            if not check:
                queue.add_match(db, bot.contest, MatchKind.TRIAL, [version.id], TRIAL_DEALS)
            elif check.state == MatchState.SET_ASIDE:
                queue.put_back(check)


def review_contest(db: Session, contest: Contest) -> None:
    """Reviews every bot. Once a deadline has moved, another upload may be the last in time."""
    # As `Bot.versions.any`, SQLite would read all the retired versions again for each bot.
    passed_over = select(Version.bot_id).filter_by(has_passed=False, status=VersionStatus.RETIRED)
    query = select(Bot).filter_by(contest_id=contest.id)
    for bot in db.scalars(query.where(Bot.id.in_(passed_over) | HAS_A_CHECK)).all():
        review(db, bot)


def record(version: Version, report: CheckReport) -> None:
    """Stores a check's verdict. One that passed is retired until `bots.choose_active` picks it."""
    version.has_passed = not report.failure
    version.status = VersionStatus.RETIRED if version.has_passed else VersionStatus.FAILED
    version.reason = report.failure
    version.build_output = report.build_output
    if report.making and version.making:
        version.making = as_built(version.making, report.making)
    version.slowest_ms = report.slowest_ms
    version.peak_mb = report.peak_mb
