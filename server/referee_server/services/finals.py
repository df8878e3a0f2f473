"""The final: who is in it, and when it starts."""

import math

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee_server.db import (
    Bot,
    Contest,
    Match,
    Participant,
    RoundRobin,
    Submission,
    User,
    Version,
    now,
)
from referee_server.services import bots, checks, contests, queue
from referee_server.services.refusals import Refused
from referee_server.services.site import log_act


def entries(db: Session, contest: Contest) -> list[Submission]:
    """Each bot's last passing upload that was received in time."""
    playing = select(Bot).filter_by(
        contest_id=contest.id, is_withdrawn=False, is_disqualified=False
    )
    found = (
        bots.last_passing(
            db, bot, contests.deadline_for(contest, bot.entrant) if bot.entrant else None
        )
        for bot in db.scalars(playing.order_by(Bot.id)).all()
    )
    return [submission for submission in found if submission]


def waits_for(db: Session, contest: Contest) -> str | None:
    """Why the final can't start yet."""
    deadline, moment = contests.last_deadline(db, contest), now(db)
    if not (deadline and contest.deadline):
        return "the contest has no deadline"
    if moment <= deadline:
        return (
            "the deadline has not passed"
            if moment <= contest.deadline
            else "an extension is still running"
        )
    trials = select(Match.state).filter_by(contest_id=contest.id, kind="trial")
    counts = Version.bot.has(is_withdrawn=False, is_disqualified=False)
    trials = trials.where(
        Match.state != "done", Match.participants.any(Participant.version.has(counts))
    )
    states = set(db.scalars(trials))
    if "set aside" in states:
        return "an upload's check has been set aside, and needs an organiser"
    return "uploads are still being checked" if states else None


def start_if_due(db: Session, contest: Contest) -> None:
    """Also starts anew if someone has since gained an entry, by an extension or a retried check."""
    checks.review_contest(db, contest)
    if waits_for(db, contest):
        return
    final = contests.current(db, contest, "final")
    entered = {each.version_id for each in entries(db, contest) if not each.version.bot.is_house}
    if entered - set((final and final.finalists) or ()):
        _start(db, contest)


def rerun(db: Session, by: User, contest: Contest) -> None:
    if why := waits_for(db, contest):
        raise Refused(f"The final can't start: {why}.", 409)
    _start(db, contest)
    log_act(db, by, f"had the final of {contest.slug} run again")


def _start(db: Session, contest: Contest) -> None:
    if earlier := contests.current(db, contest, "final"):
        earlier.is_current = False
        db.execute(delete(Match).filter_by(round_robin_id=earlier.id).where(Match.state != "done"))
    versions = [each.version for each in entries(db, contest)]
    final = RoundRobin(
        contest_id=contest.id,
        kind="final",
        rules=contest.rules,
        finalists=[each.id for each in versions],
    )
    db.add(final)
    db.flush()
    # Each finalist takes one seat against copies of a house bot, on the same deals as all others.
    seed, players = new_seed(), contest.rules["players"]
    for house in (each for each in versions if each.bot.is_house and contest.grading_games):
        for finalist in (each for each in versions if not each.bot.is_house):
            queue.add_match(
                db,
                contest,
                "grading",
                [finalist.id, *[house.id] * (players - 1)],
                math.ceil(contest.grading_games / players),
                round_robin_id=final.id,
                seed=seed,
            )


def continue_grading(db: Session, match: Match, deals_played: int) -> None:
    """A match is short, so the deals that it didn't get to become the next."""
    if deals_played < match.deals:
        queue.add_match(
            db,
            match.contest,
            "grading",
            match.lineup,
            match.deals - deals_played,
            seed=match.seed,
            first_deal=match.first_deal + deals_played,
            rules=match.rules,
            round_robin_id=match.round_robin_id,
        )


def progress(db: Session, final: RoundRobin) -> dict[str, int]:
    """Its matches, by state."""
    query = (
        select(Match.state, func.count()).filter_by(round_robin_id=final.id).group_by(Match.state)
    )
    return {state: count for state, count in db.execute(query)}  # noqa: C416
