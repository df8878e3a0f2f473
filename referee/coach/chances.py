"""The chance of winning through one game, as someone who sees all the cards would put it."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from referee.coach.casebook import Casebook
from referee.coach.findings import TurningPoint
from referee.coach.playouts import Laboratory, Outlook
from referee.games.points import points_for_winning

Chances = NDArray[np.float64]
"""A row for each position, and a column for each side."""
_FEWEST_PLAYOUTS = 16
_MOST_PLAYOUTS = 400
_MOST_POSITIONS = 500
_LEAST_SWING = 0.2
_MOST_TURNING_POINTS = 5


def chances_in(
    book: Casebook,
    game: int,
    laboratory: Laboratory,
    playouts: int,
    rng: Random,
    marked: Sequence[int] = (),
) -> Chances:
    """With few playouts some positions are skipped, but never those round a marked move."""
    case = book.cases[game]
    moves = len(case.record.moves)
    result = points_for_winning(case.teams, case.record.winners)
    if not moves:
        return np.array([result])
    positions = min(max(playouts // _FEWEST_PLAYOUTS, 2), _MOST_POSITIONS)
    round_marks = {at for move in marked for at in (move - 1, move) if at < moves}
    looked_at = sorted({*range(0, moves, math.ceil(moves / positions)), *round_marks})
    each = min(max(playouts // len(looked_at), _FEWEST_PLAYOUTS), _MOST_PLAYOUTS)
    outlooks = [Outlook(game, at, each, rng.getrandbits(64)) for at in looked_at]
    smooth = _smoothed(np.array([rows[0] for rows in laboratory(outlooks)]), each)
    filled_in = [np.interp(range(moves), looked_at, side) for side in smooth.T]
    return np.vstack([np.transpose(filled_in), result])


def _smoothed(raw: Chances, playouts: int) -> Chances:
    """Takes out the playouts' own luck, and keeps the jumps that are too large to be that.

    It is a Kalman smoother for a random walk, whose steps are as large as the noise leaves them.
    """
    if len(raw) < 3:
        return raw
    noise = ((raw * (1 - raw)).sum(axis=1) + 1 / playouts) / playouts
    excess = (np.diff(raw, axis=0) ** 2).sum(axis=1) - noise[1:] - noise[:-1]
    usual_step = max(float(excess.mean()), float(noise.mean()) / 20)
    is_jump = excess > 6 * (noise[1:] + noise[:-1])
    steps = np.diff(np.eye(len(raw)), axis=0)
    stiffness = steps.T @ (steps / np.where(is_jump, excess, usual_step)[:, None])
    return np.asarray(np.linalg.solve(np.diag(1 / noise) + stiffness, raw / noise[:, None]))


def turning_points(chances: Chances) -> list[TurningPoint]:
    """The largest rises in any side's chance, each placed at its steepest move."""
    rises = [rise for side in range(chances.shape[1]) for rise in _rises(chances[:, side], side)]
    largest: dict[int, TurningPoint] = {}
    for rise in sorted(rises, key=lambda each: each["before"] - each["after"]):
        largest.setdefault(rise["move"], rise)
    return sorted(list(largest.values())[:_MOST_TURNING_POINTS], key=lambda each: each["move"])


def _rises(chance: NDArray[np.float64], side: int) -> list[TurningPoint]:
    """Stretches from a low to a high, which no fall of the least swing interrupts."""
    stretches = []
    low = high = 0
    for at in range(1, len(chance)):
        if chance[at] > chance[high]:
            high = at
        elif chance[high] - chance[at] >= _LEAST_SWING or chance[at] < chance[low]:
            stretches.append((low, high))
            low = high = at
    stretches.append((low, high))
    return [
        TurningPoint(
            move=low + 1 + int(np.diff(chance[low : high + 1]).argmax()),
            side=side,
            before=round(float(chance[low]), 2),
            after=round(float(chance[high]), 2),
        )
        for low, high in stretches
        if chance[high] - chance[low] >= _LEAST_SWING
    ]
