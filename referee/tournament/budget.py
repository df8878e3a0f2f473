"""How much a round robin may play, and when and how well that will end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from referee.tournament.ratings import Standing

USUAL_GAMES_EACH = 1000


@dataclass(frozen=True)
class Budget:
    """In games or in hours, or whichever is less. With neither, each bot gets its usual games."""

    games: int | None = None
    hours: float | None = None

    def in_games(self, games_a_second: float | None) -> float | None:
        """The budget as a number of games. Until the pace is known, hours buy only one round."""
        limits = [] if self.games is None else [float(self.games)]
        if self.hours is not None:
            limits.append(self.hours * 3600 * (games_a_second or 0))
        return min(limits, default=None)


@dataclass
class Forecast:
    games_left: int
    seconds_left: float | None
    precision: float | None
    """Half the width that a typical bot's interval will have at the end, in Elo."""


def forecast(
    games_left: int, share: int, games_a_second: float | None, standings: Sequence[Standing]
) -> Forecast:
    """Predicts the time left and the final precision. `share` is each bot's games at the end."""
    widths = [
        (each.interval[1] - each.interval[0]) / 2 * math.sqrt(each.games / max(share, each.games))
        for each in standings
        if each.interval[0] < each.interval[1]
    ]
    is_connected = all(each.group == 1 for each in standings)
    return Forecast(
        games_left,
        games_left / games_a_second if games_a_second else None,
        round(median(widths), 1) if widths and is_connected else None,
    )


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{max(2, round(seconds))} seconds"
