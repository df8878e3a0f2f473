"""The order of an evening, and what its steps are called."""

import math
from collections.abc import Sequence
from enum import StrEnum

from referee_server.db.cups import EveningStep, StoredTie

_ONE_BY_ONE = 8
_GROUP = 10
_MOST_GROUPS = 6
_ROUNDS = {8: "Round of 16", 4: "Quarter-finals", 2: "Semi-finals", 1: "Final", 0: "Final"}
_TIES = {8: "Round of 16, tie {}", 4: "Quarter-final {}", 2: "Semi-final {}", 0: "Third place"}


class StepKind(StrEnum):
    TITLE = "title"
    STANDINGS = "standings"
    BRACKET = "bracket"
    TIE = "tie"
    GAME = "game"
    RESULT = "result"
    PODIUM = "podium"


TITLE = EveningStep(kind=StepKind.TITLE, rows=0, tie=None)


def steps_for(field: int, ties: Sequence[StoredTie]) -> list[EveningStep]:
    steps = [TITLE]

    def add(kind: StepKind, tie: int | None = None, rows: int = field) -> None:
        steps.append(EveningStep(kind=kind, rows=rows, tie=tie))

    grouped = max(0, field - _ONE_BY_ONE)
    groups = min(math.ceil(grouped / _GROUP), _MOST_GROUPS)
    for group in range(1, groups + 1):
        add(StepKind.STANDINGS, rows=grouped * group // groups)
    for rows in range(grouped + 1, field + 1):
        add(StepKind.STANDINGS, rows=rows)
    last_round = None
    for tie in ties:
        if not tie["result"]:
            continue
        if round_name(tie) != last_round:
            add(StepKind.BRACKET, tie["number"])
            last_round = round_name(tie)
        add(StepKind.TIE, tie["number"])
        if tie["short_list"]:
            add(StepKind.GAME, tie["number"])
        add(StepKind.RESULT, tie["number"])
    add(StepKind.PODIUM)
    return steps


def round_name(tie: StoredTie) -> str:
    return _ROUNDS[tie["ties_in_round"]]


def tie_name(tie: StoredTie, ties: Sequence[StoredTie]) -> str:
    in_round = [each["number"] for each in ties if each["ties_in_round"] == tie["ties_in_round"]]
    return _TIES.get(tie["ties_in_round"], "Final").format(in_round.index(tie["number"]) + 1)
