"""Coordinates for the charts, which templates draw as SVG."""

import math
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from referee_server.db import RatingPoint

WIDTH, HEIGHT = 720, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 14, 20, 26


def _bounds(ratings: Sequence[tuple[float, float, float]]) -> tuple[float, float]:
    """For (low, Elo, high). A few very wide intervals are cut off, not left to squash the rest."""
    reach = 1.5 * median(high - low for low, _, high in ratings) + 10
    low = min(max(low, elo - reach) for low, elo, _ in ratings)
    high = max(min(high, elo + reach) for _, elo, high in ratings)
    return low - 10, high + 10


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(
        start + (end - start) * min(max((value - low) / (high - low), 0), 1), 1
    )


def interval_scale(rows: Sequence[dict[str, Any]]) -> Callable[[float], float]:
    """From Elo to a percentage of the column's width."""
    return _scale(
        *_bounds([(row["interval"][0], row["elo"], row["interval"][1]) for row in rows]), 3, 97
    )


def rating_chart(points: Sequence[RatingPoint], numbers: dict[int, int]) -> dict[str, Any] | None:
    """A line and a band for each run of one version. Points are in order of time, evenly spaced:
    on a true time axis, each version's games would be a sliver between long rests.
    """
    if len(points) < 2:
        return None
    low, high = _bounds([(point.low, point.elo, point.high) for point in points])
    x = _scale(0, len(points) - 1, _LEFT, WIDTH - _RIGHT)
    y = _scale(low, high, HEIGHT - _BOTTOM, _TOP)
    runs: list[list[tuple[float, RatingPoint]]] = []
    for place, point in enumerate(points):
        if not runs or runs[-1][0][1].version_id != point.version_id:
            runs.append([])
        runs[-1].append((x(place), point))
    step = next((each for each in (10, 25, 50, 100, 250, 500) if (high - low) / each <= 6), 1000)
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "left": _LEFT,
        "right": WIDTH - _RIGHT,
        "first": points[0].at,
        "last": points[-1].at,
        "ticks": [
            (elo, y(elo)) for elo in range(math.ceil(low / step) * step, int(high) + 1, step)
        ],
        "runs": [
            {
                "number": numbers[run[0][1].version_id],
                "start": run[0][0],
                "end": (run[-1][0], y(run[-1][1].elo)),
                "line": " ".join(f"{at},{y(point.elo)}" for at, point in run),
                "band": " ".join(
                    [f"{at},{y(p.high)}" for at, p in run]
                    + [f"{at},{y(p.low)}" for at, p in run[::-1]]
                ),
            }
            for run in runs
        ],
    }
