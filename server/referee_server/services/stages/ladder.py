"""Keeps a contest's ladder going, and starts its final when the ladder is over."""

import time
from dataclasses import replace

from sqlalchemy.orm import Session

from referee.tournament.budget import Budget, forecast
from referee.tournament.stages import Ladder
from referee_server.db import MatchKind, StoredStage, VersionStatus, writing
from referee_server.db.documents import empty_fit
from referee_server.services.contests.contests import last_closing
from referee_server.services.entries import bots
from referee_server.services.stages import bookings, final, fits, movement, plans
from referee_server.services.stages.anchors import anchor_of
from referee_server.services.stages.match_book import MatchBook
from referee_server.services.stages.pace import forecast_of, next_pairings, pace_of


def advance(db: Session, stage: StoredStage, workers: int, book: MatchBook) -> None:
    """Refits the ladder and queues what it owes, in its own transactions."""
    plan = _plan(db, stage, workers, book)
    with writing(db):
        if not plans.store(db, stage, plan):
            return
        if plan.is_over:
            final.start_if_due(db, stage.contest)
    plans.queue_more(db, stage, plan)


def _plan(db: Session, stage: StoredStage, workers: int, book: MatchBook) -> plans.Plan:
    started = time.monotonic()
    snapshot = plans.snapshot_of(db, stage)
    contest = stage.contest
    closing = last_closing(db, contest)
    is_over = closing is not None and snapshot.at > closing
    is_unplayable = bool(stage.rules.why_unplayable())
    versions = db.scalars(bots.versions_in(contest)).all()
    playing = [each for each in versions if each.status == VersionStatus.ACTIVE]
    barred = bookings.barred_among(versions)
    every_match, pools = book.read(db, stage, barred)
    matches = bookings.without(barred, every_match)
    pace = pace_of(matches, workers)
    budget = Budget(contest.ladder_games, contest.ladder_hours).in_games(pace.games_a_second)
    ladder = bookings.rated_stage(Ladder, stage, versions, playing, matches, budget)
    ladder = replace(ladder, pools=pools)
    last_fit = stage.fit or empty_fit()
    if anchor := anchor_of(versions, playing, last_fit, stage.rules.sides):
        ladder = replace(ladder, pins=[*ladder.pins, anchor])
    queued = [each for each in matches if each.is_queued]
    standings = ladder.standings()  # now, so that `fit_seconds` includes it
    pairings = []
    if not (is_over or is_unplayable or contest.is_paused):
        pairings = next_pairings(ladder, queued, pace, fit_seconds=time.monotonic() - started)
    if is_over:
        ahead = forecast(0, ladder.share.games, pace.games_a_second, standings)
    else:
        ahead = forecast_of(ladder, queued, pace)
    fit = fits.stored_fit(ladder, versions, ahead, last_fit)
    fit["is_unplayable"] = is_unplayable
    fit["earlier_orders"] = movement.earlier_orders(last_fit, versions, snapshot.at)
    if anchor:
        fit["anchor"] = (anchor.name, anchor.elo)
    return plans.Plan(
        snapshot=snapshot,
        is_over=is_over,
        fit=fit,
        crosstable=fits.packed_crosstable(ladder),
        newly_fitted=bookings.newly_played(every_match),
        new_matches=[(MatchKind.LADDER, pairing) for pairing in pairings],
        unwanted=[each.id for each in queued if is_unplayable],
        chart_points=fits.due_for_a_point(ladder, last_fit),
    )
