"""The final: who is in it, when it starts and ends, and its revisions."""

import math
import time
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee_server.db import (
    Bot,
    Contest,
    Match,
    Participant,
    Revision,
    RoundRobin,
    Submission,
    User,
    Version,
    now,
)
from referee_server.services import bots, contests, queue
from referee_server.services.leaderboards import as_row, unfitted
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
    checks = select(Match.state).filter_by(contest_id=contest.id, kind="trial")
    counts = Version.bot.has(is_withdrawn=False, is_disqualified=False)
    checks = checks.where(
        Match.state != "done", Match.participants.any(Participant.version.has(counts))
    )
    states = set(db.scalars(checks))
    if "set aside" in states:
        return "an upload's check has been set aside, and needs an organiser"
    return "uploads are still being checked" if states else None


def start_if_due(db: Session, contest: Contest) -> None:
    """Also starts anew if someone has since gained an entry, by an extension or a retried check."""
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


def is_played(db: Session, final: RoundRobin) -> bool:
    unplayed = select(Match.id).filter_by(round_robin_id=final.id).where(Match.state != "done")
    return not (
        final.changes != final.fitted_changes
        or (final.contest.is_paused and not final.is_over)
        or db.scalar(unplayed.limit(1))
        or db.scalar(select(Match.id).where(unfitted(final)).limit(1))
    )


def _last_revision(db: Session, final: RoundRobin) -> Revision | None:
    query = select(Revision).filter_by(contest_id=final.contest_id)
    return db.scalar(query.order_by(Revision.number.desc()).limit(1))


def _excluded(final: RoundRobin) -> list[int]:
    return sorted(set((final.fit or {}).get("excluded", ())) & set(final.finalists or ()))


def is_concluded(db: Session, final: RoundRobin) -> bool:
    """Whether the last revision is of these games and these bots."""
    last = _last_revision(db, final)
    if not (last and last.round_robin_id == final.id and final.changes == final.fitted_changes):
        return False
    return bool(last.content["excluded"] == _excluded(final))


def conclude(db: Session, final: RoundRobin) -> None:
    """Make a revision if all is played, and one is called for."""
    if not (final.is_current and is_played(db, final)) or is_concluded(db, final):
        return
    final.is_over, last, why = True, _last_revision(db, final), "The final."
    if last:
        is_same = last.round_robin_id == final.id
        why = "A bot was disqualified or reinstated." if is_same else "The final was run again."
    db.add(
        Revision(
            contest_id=final.contest_id,
            round_robin_id=final.id,
            number=last.number + 1 if last else 1,
            why=why,
            content=_content(db, final) | {"excluded": _excluded(final)},
        )
    )


def _content(db: Session, final: RoundRobin) -> dict[str, Any]:
    assert final.fit
    versions = {each.id: each for each in db.scalars(bots.versions_in(final.contest))}
    played = select(
        Match.kind,
        Match.lineup,
        Match.games,
        Participant.version_id,
        Participant.points,
        Participant.faults,
    )
    grades: dict[str, dict[str, Any]] = {
        str(each): {"faults": 0, "house": {}} for each in final.finalists or ()
    }
    for kind, lineup, games, version_id, points, faults in db.execute(
        played.join(Participant).where(Match.round_robin_id == final.id)
    ):
        grade = grades[str(version_id)]
        grade["faults"] += faults
        if kind == "grading" and version_id == lineup[0]:
            before = grade["house"].get(name := versions[lineup[1]].bot.name, (0, 0))
            grade["house"][name] = (before[0] + points, before[1] + games)
    return {
        "rows": [as_row(each, versions[int(each["name"])]) for each in final.fit["standings"]],
        "grades": grades,
        "games": final.fit["games"],
        "rules": final.rules,
    }


def publish(db: Session, by: User, revision: Revision) -> None:
    revision.published_at = revision.published_at or time.time()
    log_act(db, by, f"published revision {revision.number} of the final of {revision.contest.slug}")


def progress(db: Session, final: RoundRobin) -> dict[str, int]:
    """Its matches, by state."""
    query = (
        select(Match.state, func.count()).filter_by(round_robin_id=final.id).group_by(Match.state)
    )
    return {state: count for state, count in db.execute(query)}  # noqa: C416
