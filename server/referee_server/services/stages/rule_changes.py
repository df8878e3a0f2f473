"""Keeps contests in step with their games' code, so that no ladder mixes two sets of rules."""

from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.games.registry import BUILT_IN
from referee.match.records import DamagedGame, SavedGame
from referee.match.replay import Replay
from referee.match.rules import Rules
from referee_server.db import Contest, Match, MatchGames, StageKind, StoredStage, now, writing
from referee_server.db.documents import empty_fit
from referee_server.services.audit_log import log_act
from referee_server.services.contests import contests
from referee_server.services.matches.results import unpack

REPLAYED_GAMES = 2000
_SUPERSEDED = "before "
"""Starts the fingerprint of a stage whose games don't replay, though that has stayed the same."""


def examine(db: Session, stage: StoredStage) -> None:
    """For a stage that the scheduler sees for the first time, perhaps with other code installed.

    This makes its own transactions.
    """
    _update_edition(db, stage)
    if stage.kind == StageKind.LADDER and _is_superseded(stage.rules):
        ladders = select(StoredStage).filter_by(contest_id=stage.contest_id, kind=StageKind.LADDER)
        for other in db.scalars(ladders.where(StoredStage.id != stage.id)).all():
            if _is_superseded(other.rules):  # its rules may be the ones that have come back
                _update_edition(db, other)
    was_unplayable = (stage.fit or empty_fit()).get("is_unplayable", False)
    if was_unplayable != bool(stage.rules.why_unplayable()):
        with writing(db):
            contests.note_change(db, stage.contest_id)


def _is_superseded(rules: Rules) -> bool:
    return rules.edition.fingerprint.startswith(_SUPERSEDED)


def _with_fingerprint(rules: Rules, fingerprint: str) -> Rules:
    return replace(rules, edition=replace(rules.edition, fingerprint=fingerprint))


def _update_edition(db: Session, stage: StoredStage) -> None:
    """A fingerprint can miss a rule that random play never meets, so real games are replayed."""
    fingerprint = stage.rules.edition.fingerprint.removeprefix(_SUPERSEDED)
    rules = _with_fingerprint(stage.rules, fingerprint)
    if rules.why_unplayable():
        return
    if rules.game in BUILT_IN or _latest_games_replay(db, stage):
        rules = rules.as_installed()  # what 0.1.0 stored gets its fingerprint here
    else:
        rules = _with_fingerprint(rules, _SUPERSEDED + fingerprint)
    if rules != stage.rules:
        with writing(db):
            stage.rules = rules


def _latest_games_replay(db: Session, stage: StoredStage) -> bool:
    matches = select(MatchGames.match_id).join(Match).where(Match.stage_id == stage.id)
    replayed = 0
    for match_id in db.scalars(matches.order_by(Match.id.desc()).limit(REPLAYED_GAMES)).all():
        for fields in unpack(db.get_one(MatchGames, match_id).packed):
            try:
                Replay(SavedGame.from_json(fields), stage.rules.game_class).check()
            except DamagedGame:
                return False
            replayed += 1
        if replayed >= REPLAYED_GAMES:
            break
    return True


def follow(db: Session, contest: Contest) -> None:
    """Gives a contest the installed rules, and a new ladder if they are new. Its own transaction.

    After the deadline a ladder is left alone, so last year's standings outlast this year's rules.
    """
    if contest.rules.why_game_fails():
        return
    if _is_behind(db, contest, contest.rules.as_installed()):
        with writing(db):
            # Asked again, since an organiser may have changed the settings before we had the lock.
            contest.rules = contest.rules.as_installed()
            if _needs_new_ladder(db, contest, contest.rules):
                contests.switch_ladder(db, contest)
                log_act(
                    db,
                    None,
                    f"changed the ladder of {contest.slug}, because the rules of"
                    f" {contest.rules.game} have changed",
                    contest,
                )
            contests.note_change(db, contest.id)


def _is_behind(db: Session, contest: Contest, today: Rules) -> bool:
    return contest.rules != today or _needs_new_ladder(db, contest, today)


def _needs_new_ladder(db: Session, contest: Contest, today: Rules) -> bool:
    ladder = contests.ladder_of(db, contest)
    is_past_deadline = contest.deadline is not None and now(db) > contest.deadline
    return not (ladder.rules.agrees_with(today) or is_past_deadline)


def has_replaced_a_ladder(db: Session, contest: Contest) -> bool:
    """Whether the ladder began because the game's code changed."""
    ladder = contests.ladder_of(db, contest)
    earlier = select(StoredStage.rules).filter_by(contest_id=contest.id, kind=StageKind.LADDER)
    return any(
        rules.settings == ladder.rules.settings
        for rules in db.scalars(earlier.where(StoredStage.id < ladder.id))
    )
