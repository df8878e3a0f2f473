"""Which of a bot's uploads are checked: only those that could still come to play."""

import math

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.trial import TRIAL_DEALS
from referee_server.db import Bot, Contest, Match, Participant, Submission, Version
from referee_server.services import queue
from referee_server.services.contests import deadline_for

_NOT_NEEDED = (
    "It was not checked, because a later upload passed or the bot was out of play."
    " Roll back to it to have it checked."
)


def _could_matter(db: Session, bot: Bot) -> set[int]:
    """The versions sent since the last that passed, and since the last that passed in time."""
    if bot.is_withdrawn or bot.is_disqualified:
        return set()
    query = select(Submission.received_at, Version.id, Version.has_passed).join(Submission.version)
    query = query.where(Version.bot_id == bot.id)
    sent = db.execute(query.order_by(Submission.received_at.desc(), Submission.id.desc())).all()
    deadline = None if bot.is_house else deadline_for(bot.contest, bot.entrant)
    found = set()
    for until in {math.inf, deadline or math.inf}:
        for received_at, version_id, has_passed in sent:
            if received_at <= until:
                if has_passed:
                    break
                found.add(version_id)
    return found


def review(db: Session, bot: Bot) -> None:
    """Queue the checks that are missing, and stop those that no longer matter."""
    could_matter = _could_matter(db, bot)
    theirs = select(Match).join(Participant).join(Version).where(Version.bot_id == bot.id)
    checks = {
        match.lineup[0]: match
        for match in db.scalars(theirs.where(Match.kind == "trial", queue.NOT_DONE))
    }
    for version in db.scalars(select(Version).filter_by(bot_id=bot.id, has_passed=False)).all():
        check = checks.get(version.id)
        if version.id not in could_matter:
            if check:
                db.delete(check)
            if check or version.status == "checking":
                version.status = "retired"
                version.reason = _NOT_NEEDED
        elif version.status != "failed":
            version.status = "checking"
            version.reason = None
            if not check:
                queue.add_match(db, bot.contest, "trial", [version.id], TRIAL_DEALS)
            elif check.state == "set aside":
                queue.put_back(check)


def review_contest(db: Session, contest: Contest) -> None:
    """When a deadline has moved, an upload that was passed over may be the last one in time."""
    has_unchecked = Bot.versions.any(has_passed=False, status="retired")
    for bot in db.scalars(select(Bot).filter_by(contest_id=contest.id).where(has_unchecked)).all():
        review(db, bot)
