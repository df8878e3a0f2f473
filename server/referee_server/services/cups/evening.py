"""Where the evening stands, and the presenter's steps through it."""

from sqlalchemy.orm import Session

from referee_server.db import StoredCup, User, now
from referee_server.db.cups import EveningStep, StoredTie
from referee_server.services.audit_log import log_act
from referee_server.services.cups import best_games, cups
from referee_server.services.cups.steps import TITLE, StepKind
from referee_server.services.refusals import Refused


def waits_for(db: Session, cup: StoredCup) -> str | None:
    """Why the evening can't go past its title yet, or None."""
    return None if cup.reached else why_unready(cup, cups.absent_among(db, cup.standings))


def why_unready(cup: StoredCup, absent: list[int]) -> str | None:
    """The same, for an evening that has not begun, when those versions are out."""
    if len(set(cup.seeds).difference(absent)) < 2:
        return "The cup has stopped, because fewer than two of its bots are left."
    if cup.outcome and cup.outcome["absent"] == absent:
        return None
    if cup.stage.rules.why_unplayable():
        return "The cup has stopped, because the rules that it began with are no longer installed."
    if cup.contest.is_paused:
        return "The cup can't be played while its contest is paused."
    return "The cup is still being played."


def steps_of(cup: StoredCup) -> list[EveningStep]:
    return cup.outcome["steps"] if cup.outcome else [TITLE]


def tie_numbered(cup: StoredCup, number: int) -> StoredTie:
    assert cup.outcome
    return cup.outcome["ties"][number - 1]


def step_of_game(cup: StoredCup, tie: int, last: int | None = None) -> int:
    """The step that shows a tie's game. One after the `last` is refused as if there were none."""
    for number, step in enumerate(steps_of(cup)):
        is_its_game = step["kind"] == StepKind.GAME and step["tie"] == tie
        if is_its_game and (last is None or number <= last):
            return number
    raise Refused("There is no such game.", 404)


def go(db: Session, by: User, cup: StoredCup, turn: int, to: int) -> None:
    """One step on or back. A request that doesn't follow the latest `turn` changes nothing."""
    if turn != cup.turn:
        return
    if why := waits_for(db, cup):
        raise Refused(why, 409)
    steps = steps_of(cup)
    if abs(to - cup.step) != 1 or not 0 <= to < len(steps):
        raise Refused("The evening goes one step at a time, from its title to its podium.", 409)
    if not cup.reached:
        cup.stage.is_current = False  # so no plan can be stored from now on
        log_act(db, by, f"began the evening of {cups.in_log(cup)}", cup.contest)
    cup.turn += 1
    cup.step = to
    cup.reached = max(cup.reached, to)
    cup.move = 0
    step = steps[to]
    if step["kind"] == StepKind.GAME and step["tie"]:
        shown = best_games.choice(db, cup, tie_numbered(cup, step["tie"]))
        cup.shown_games = cup.shown_games | {str(step["tie"]): shown}
    if step["kind"] == StepKind.PODIUM and not cup.finished_at:
        cup.finished_at = now(db)
        log_act(db, by, f"showed the podium of {cups.in_log(cup)}", cup.contest)


def note_move(cup: StoredCup, turn: int, move: int) -> None:
    if turn == cup.turn and steps_of(cup)[cup.step]["kind"] == StepKind.GAME:
        cup.move = max(cup.move, move)  # a second window may lag
