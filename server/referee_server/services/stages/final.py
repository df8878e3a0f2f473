"""Starts a contest's final, and keeps it and its grading going."""

import time
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee.tournament.budget import Budget
from referee.tournament.stages import Final, Grading
from referee_server.db import (
    Contest,
    Match,
    MatchKind,
    MatchState,
    StageKind,
    StoredStage,
    User,
    now,
    rated_name,
    writing,
)
from referee_server.db.documents import RevisionContent, empty_fit
from referee_server.services.audit_log import log_act
from referee_server.services.contests import contests
from referee_server.services.entries import bots, checks
from referee_server.services.matches import queue
from referee_server.services.refusals import Refused
from referee_server.services.stages import bookings, fits, plans, revisions
from referee_server.services.stages.finalists import awaits_a_check, finalists_at
from referee_server.services.stages.hand_ins import thresholds_of
from referee_server.services.stages.match_book import MatchBook
from referee_server.services.stages.pace import MOST_AT_ONCE, forecast_of, next_pairings, pace_of


def why_not_yet(contest: Contest, moment: float) -> str | None:
    """Why the final can't be played even on an organiser's word, or None."""
    if contest.deadline is None:
        return "the contest has no deadline"
    return "the deadline has not passed" if moment <= contest.deadline else None


def waits_for(db: Session, contest: Contest) -> str | None:
    """What the final is waiting for before it starts by itself, or None."""
    moment = now(db)
    if why := why_not_yet(contest, moment):
        return why
    if moment <= (contests.last_deadline(db, contest) or 0):
        return "an extension is still running"
    if moment <= (contests.last_closing(db, contest) or 0):
        return "late uploads are still being taken"
    trials = select(Match.state).filter_by(contest_id=contest.id, kind=MatchKind.TRIAL)
    states = set(db.scalars(trials.where(queue.NOT_DONE)))
    if MatchState.SET_ASIDE in states:
        return "an upload's check has been set aside, and needs an organiser"
    return "uploads are still being checked" if states else None


def start_if_due(db: Session, contest: Contest) -> None:
    if contests.current(db, contest, StageKind.FINAL):
        return
    checks.review_contest(db, contest)
    if waits_for(db, contest):
        return
    if any(not each.bot.is_house for each in finalists_at(db, contest, now(db)).playing):
        _start(db, contest)


def run_now(db: Session, by: User, contest: Contest) -> bool:
    """Starts a final on fresh deals at once. Returns whether it replaces an earlier one."""
    if why := why_not_yet(contest, now(db)):
        raise Refused(f"The final can't start: {why}.", 409)
    if why := contest.rules.why_game_fails():
        raise Refused(f"The final can't start, because its game can't be played. {why}", 409)
    earlier = contests.current(db, contest, StageKind.FINAL)
    final = _start(db, contest)
    if earlier:
        earlier.is_current = False
        final.finalists = earlier.finalists
        db.execute(delete(Match).filter_by(stage_id=earlier.id).where(queue.NOT_DONE))
    log_act(db, by, f"had the final of {contest.slug} run {'again' if earlier else 'now'}", contest)
    return bool(earlier)


def _start(db: Session, contest: Contest) -> StoredStage:
    final = StoredStage(
        contest_id=contest.id, kind=StageKind.FINAL, rules=contest.rules, grading_seed=new_seed()
    )
    db.add(final)
    return final


class _FinalPlan(NamedTuple):
    plan: plans.Plan
    finalists: list[int]
    conclusion: RevisionContent | None
    """The standings and grades, if nothing more is owed."""


def advance(db: Session, stage: StoredStage, workers: int, book: MatchBook) -> None:
    """Refits the final, queues what it owes and makes any revision, in its own transactions."""
    plan, finalists, conclusion = _plan(db, stage, workers, book)
    with writing(db):
        if not plans.store(db, stage, plan):
            return
        stage.finalists = finalists
        if conclusion and stage.changes == plan.snapshot.changes:
            revisions.add_if_new(db, stage, conclusion)
    plans.queue_more(db, stage, plan)


def _plan(db: Session, stage: StoredStage, workers: int, book: MatchBook) -> _FinalPlan:
    started = time.monotonic()
    snapshot = plans.snapshot_of(db, stage)
    contest = stage.contest
    finalists = finalists_at(db, contest, snapshot.at, stage.finalists or ())
    versions = db.scalars(bots.versions_in(contest)).all()
    playing = finalists.playing
    barred = bookings.barred_among(versions)
    every_match, pools = book.read(db, stage, barred)
    rated = [each for each in every_match if each.kind == MatchKind.FINAL]
    graded = [each for each in every_match if each.kind == MatchKind.GRADING]
    counted = bookings.without(barred, rated)
    pace = pace_of(rated, workers)
    budget = Budget(contest.final_games, contest.final_hours).in_games(pace.games_a_second)
    final = bookings.rated_stage(Final, stage, versions, playing, counted, budget)
    final = replace(
        final,
        pools=pools,
        aims_at_prizes=contest.aims_at_prizes,
        settled=revisions.settled_games(db, stage),
    )
    grading = Grading(
        entries=bookings.entries_of(each for each in playing if not each.bot.is_house),
        house=[rated_name(each.id) for each in playing if each.bot.is_house],
        bookings=[each.booking for each in graded],
        seats=stage.rules.sides,
        scale=stage.rules.edition.scale,
        games=contest.grading_games,
        seed=stage.grading_seed or "",
        thresholds=thresholds_of(db, contest, playing),
        most_games=contest.rubric.most_games if contest.rubric else 0,
    )
    unwanted = [each.id for each in rated if not final.counts(each.booking)]
    unwanted += [each.id for each in graded if not grading.counts(each.booking)]
    queued = [each for each in counted if each.is_queued and final.wants(each.booking)]

    if is_unplayable := bool(stage.rules.why_unplayable()):
        unwanted += [each.id for each in every_match if each.is_queued]

    is_suspended = bool(why_not_yet(contest, snapshot.at))  # the deadline has been put off again
    is_over = final.is_complete and grading.is_complete
    fit = fits.stored_fit(final, versions, forecast_of(final, queued, pace), empty_fit())
    fit["is_unplayable"] = is_unplayable
    new_matches = []
    if not (is_suspended or is_unplayable or contest.is_paused):
        room = max(0, MOST_AT_ONCE - sum(each.is_queued for each in graded))
        new_matches += [(MatchKind.GRADING, each) for each in islice(grading.owed(), room)]
        pairings = next_pairings(final, queued, pace, fit_seconds=time.monotonic() - started)
        new_matches += [(MatchKind.FINAL, each) for each in pairings]
    plan = plans.Plan(
        snapshot=snapshot,
        is_over=is_over,
        fit=fit,
        crosstable=fits.packed_crosstable(final),
        newly_fitted=bookings.newly_played(every_match),
        new_matches=new_matches,
        unwanted=unwanted,
    )
    conclusion = None
    if is_over and not (is_suspended or finalists.awaits_a_check):
        conclusion = revisions.content_of(db, stage, fit, final, grading, finalists)
    return _FinalPlan(plan, [each.id for each in playing], conclusion)


def matches_by_state(db: Session, final: StoredStage) -> dict[MatchState, int]:
    query = select(Match.state, func.count()).filter_by(stage_id=final.id).group_by(Match.state)
    return dict(db.execute(query).all())


def is_concluded(db: Session, final: StoredStage) -> bool:
    """Whether its latest revision takes in all that has happened."""
    if plans.is_stale(db, final) or not final.is_over:
        return False
    last = revisions.latest(db, final.contest)
    return bool(last and last.stage_id == final.id) and not awaits_a_check(
        db, final.contest, now(db)
    )


def is_up_to_date(db: Session, contest: Contest) -> bool:
    """The same, of the contest's present final."""
    final = contests.current(db, contest, StageKind.FINAL)
    return bool(final and is_concluded(db, final))
