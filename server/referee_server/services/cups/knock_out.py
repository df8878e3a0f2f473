"""Queues a cup's ties, and stores how it came out."""

from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.tournament.stages import Cup, Entry
from referee.tournament.stages.cup import Fixture
from referee_server.db import (
    Match,
    MatchKind,
    MatchState,
    StoredCup,
    StoredStage,
    rated_name,
    version_id_of,
    writing,
)
from referee_server.db.cups import CupOutcome, StoredTie, StoredTieResult
from referee_server.db.documents import empty_fit
from referee_server.services.coaching import reviews
from referee_server.services.cups import best_games, cups
from referee_server.services.cups.steps import steps_for
from referee_server.services.stages import bookings, plans
from referee_server.services.stages.bookings import BookedMatch


def advance(db: Session, stage: StoredStage) -> None:
    """Queues what the cup owes, or stores its outcome, in its own transactions."""
    snapshot = plans.snapshot_of(db, stage)
    if not (stored := db.scalar(select(StoredCup).filter_by(stage_id=stage.id))):
        return
    number = stored.id
    absent = cups.absent_among(db, stored.standings)
    matches = bookings.in_order(bookings.booked_matches(db, stage))
    cup = as_stage(stored, matches, absent)
    fit = empty_fit()
    fit["is_unplayable"] = is_unplayable = bool(stage.rules.why_unplayable())
    is_held_up = is_unplayable or stage.contest.is_paused
    plan = plans.Plan(
        snapshot=snapshot,
        is_over=cup.is_complete,
        fit=fit,
        crosstable=b"",
        newly_fitted=bookings.newly_played(matches),
        new_matches=[] if is_held_up else [(MatchKind.CUP, each) for each in cup.owed()],
        unwanted=[
            each.id
            for each in matches
            if not cup.counts(each.booking) or (is_unplayable and each.is_queued)
        ],
    )
    outcome = stored.outcome
    if not (outcome and outcome["absent"] == absent):
        outcome = _outcome(db, stored, cup, matches, absent) if plan.is_over else None
    with writing(db):
        # By the cup's id, since a deleted stage's may have gone to another since we looked.
        is_still_there = db.scalar(select(StoredCup.id).filter_by(id=number))
        if not (is_still_there and plans.store(db, stage, plan)):
            return
        if outcome and outcome != stored.outcome:
            _order_charts(db, outcome)
        stored.outcome = outcome
    plans.queue_more(db, stage, plan)


def set_aside(db: Session, cup: StoredCup) -> Sequence[Match]:
    query = select(Match).filter_by(stage_id=cup.stage_id, state=MatchState.SET_ASIDE)
    return db.scalars(query).all()


def as_stage(stored: StoredCup, matches: Sequence[BookedMatch], absent: Collection[int]) -> Cup:
    return Cup(
        entries=[Entry(rated_name(version)) for version in stored.seeds],
        absent=set(map(rated_name, absent)),
        bookings=[each.booking for each in matches],
        seats=stored.stage.rules.sides,
        deals=stored.deals,
        seed=stored.seed,
    )


def _outcome(
    db: Session, stored: StoredCup, cup: Cup, matches: Sequence[BookedMatch], absent: list[int]
) -> CupOutcome:
    ties = [_stored_tie(db, each, matches) for each in cup.fixtures]
    return CupOutcome(
        absent=absent,
        ties=ties,
        podium=list(map(version_id_of, cup.standings())),
        steps=steps_for(len(stored.standings) - len(absent), ties),
    )


def _stored_tie(db: Session, fixture: Fixture, matches: Sequence[BookedMatch]) -> StoredTie:
    stored = StoredTie(
        number=fixture.number,
        ties_in_round=fixture.ties_in_round,
        feeders=list(fixture.feeders),
        versions=[version_id_of(name) if name else None for name in fixture.bots],
        result=None,
        short_list=[],
    )
    if (tie := fixture.tie) and (result := tie.result):
        games = best_games.counted_games(db, tie, matches)
        stored["short_list"] = best_games.short_list_of(games, result.winner)
        stored["result"] = StoredTieResult(
            winner=result.winner,
            scores=list(result.scores),
            deals=result.deals,
            extra_deals=result.deals - tie.deals,
            games=len(games),
            decided_by=result.decided_by.value,
            luck=round(tie.luck(), 4),
            faults=[sum(game.has_fault_of(bot) for game in games) for bot in (0, 1)],
        )
    return stored


def _order_charts(db: Session, outcome: CupOutcome) -> None:
    """Every tie's most promising game first, in case the evening can't wait for them all."""
    listed = (pair for tie in outcome["ties"] for pair in enumerate(tie["short_list"]))
    for _, game in sorted(listed, key=lambda pair: pair[0]):
        reviews.order(db, db.get_one(Match, game["match"]), game["game"])
