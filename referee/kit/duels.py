"""Two bots on many deals in this process: their games, and a score with its interval."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Unpack

from referee.games import Game
from referee.games.points import scores_by_side
from referee.games.registry import class_of
from referee.kit.local import GameSettings, RecordedGame, duplicate_games
from referee.kit.saving import random_play, save_games
from referee.kit.turn import Chooser, points_in

Interval = tuple[float, float]
_Z95 = 1.959964


@dataclass(frozen=True)
class Duel:
    score: float
    """The first bot's share of the points."""
    interval: Interval
    """95%, with the deal as the unit."""
    mean_score: float | None
    """In a game of points, what the first bot scores in a game."""
    mean_interval: Interval | None
    games: list[RecordedGame] = field(repr=False)
    """Each deal's two, one after the other."""

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.score:.1%} (95% interval {low:.1%} to {high:.1%})"

    def save(self, path: str | os.PathLike[str]) -> None:
        save_games(path, self.games)


def duel(
    game: str | type[Game],
    bot: Chooser,
    opponent: Chooser,
    *,
    deals: int = 100,
    players: int | None = None,
    **settings: Unpack[GameSettings],
) -> Duel:
    """Plays the games that `score` plays, and keeps them."""
    rules = class_of(game)
    played = list(duplicate_games(rules, bot, opponent, deals, players, settings))
    games = [each for each, _ in played]
    shares = []
    for each, ours in played:
        points = points_in(each.finished, each.teams, each.options)
        shares.append(sum(points[side] for side in ours))
    worth = _worth(games)
    if not (scale := random_play(games[0])):
        return Duel(fmean(shares), _interval_of_wins(shares, worth), None, None, games)

    sides = len(games[0].teams)
    typical_share = scale.spread / ((sides - 1) * (scale.high - scale.low))
    margin = _margin(shares, worth, typical_share * sides / 2)
    interval = max(0, fmean(shares) - margin), min(1, fmean(shares) + margin)
    # With an odd number of sides, the bot has more of them in one game than in the other.
    scores = [
        sum(scores_by_side(each.teams, each.scores)[side] for side in ours) / (sides / 2)
        for each, ours in played
    ]
    mean = fmean(scores)
    margin = _margin(scores, worth, scale.spread)
    mean_interval = max(scale.low, mean - margin), min(scale.high, mean + margin)
    return Duel(fmean(shares), interval, mean, mean_interval, games)


# What follows is the method of `referee.tournament.ratings`, for two bots and without numpy.


def _worth(games: Sequence[RecordedGame]) -> float:
    """What a deal counts for, since a game that repeats another is no new evidence."""
    courses = {
        repr((place % 2, each.deck, each.chance.tosses or each.chance_key, each.moves))
        for place, each in enumerate(games)
    }
    return len(courses) / len(games)


def _strays(values: Sequence[float]) -> list[float]:
    """How far the total of each deal's two games lies from the usual."""
    mean = fmean(values)
    return [a + b - 2 * mean for a, b in zip(values[::2], values[1::2], strict=True)]


def _interval_of_wins(shares: Sequence[float], worth: float) -> Interval:
    """The likelihood's interval, for as many independent games as would scatter this much."""
    share = fmean(shares)
    games = worth * len(shares)
    deals = games / 2
    information = games * share * (1 - share)
    trials = deals
    if information > 1e-9:
        # Few deals or lopsided results may fail to show their scatter.
        doubt = max(1 / max(information, 1), min(1, 2 / deals**2))
        scatter = worth * sum(stray**2 for stray in _strays(shares)) + 2 * doubt * information
        trials = games * information / scatter

    def misfit(chance: float) -> float:
        parts = (share, chance), (1 - share, 1 - chance)
        return 2 * trials * sum(seen * math.log(seen / due) for seen, due in parts if seen > 1e-9)

    def end_towards(outside: float) -> float:
        inside = share
        while abs(outside - inside) > 1e-9:
            middle = (inside + outside) / 2
            if misfit(middle) < _Z95**2:
                inside = middle
            else:
                outside = middle
        return inside

    return end_towards(0), end_towards(1)


def _margin(values: Sequence[float], worth: float, typical: float) -> float:
    """Half the interval of a mean, with room for a wilder deal than any so far."""
    strays = _strays(values)
    squares = worth * sum(stray**2 for stray in strays)
    has_strayed = squares > 1e-12 * typical**2
    strayed_deals = (worth * sum(map(abs, strays))) ** 2 / squares if has_strayed else 0
    doubt = (4 / max(strayed_deals, 4)) ** 3
    unseen = max(stray**2 for stray in strays) / 4 + 2 * doubt * (2 * typical) ** 2
    return _Z95 * math.sqrt(squares + unseen) / (worth * len(values))
