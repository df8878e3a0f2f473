"""Gives games to the bots whose prize places are in doubt.

Such a bot plays the whole field evenly, and not just its rivals. Its rating then means what it
would after a balanced schedule, even where one bot's style happens to suit another's.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from referee.tournament.budget import USUAL_GAMES_EACH
from referee.tournament.ratings import Ratings
from referee.tournament.ratings.prospects import inward_stretch
from referee.tournament.stages.meetings import Meetings
from referee.tournament.stages.share import MOST_DEALS

USUAL_BUDGETS = 4
"""The limit, if none is given."""
OPENING_PART = 0.15
"""Of the limit. It is played first, and is balanced."""
GROWTH = 1.2
"""One fit is trusted until the games booked are so many times those that it was made from."""
MOST_BEND = 0.05
"""Past this, all tables are balanced. A 95% interval then still holds 94.4% of the time."""

_WATCHED_PLACES = 10
_CAUTION = 1.3
"""Doubts are taken to be so many times their size, so that no bot is given up too soon."""


def usual_limit(bots: int, table_size: int) -> float:
    return USUAL_BUDGETS * USUAL_GAMES_EACH * bots / table_size


def opening_of(limit: float, bots: int, table_size: int) -> float:
    """The games in the balanced opening."""
    return min(OPENING_PART * limit, USUAL_GAMES_EACH * bots / table_size)


def aimed_deals(opening: float, meetings: Meetings, table_size: int) -> int:
    """A match's length: the longest that lets a contender go round the field several times."""
    bots = len(meetings.names)
    opening_share = opening * table_size / bots
    # In a large field a few contenders get most of the games, and in a small one all get many.
    games_a_lap = max(opening / 6, 2 * opening_share, meetings.all_games / 40)
    matches_a_lap = (bots - 1) / (table_size - 1)
    return max(1, min(round(games_a_lap / matches_a_lap / table_size), MOST_DEALS))


def against_the_field(meetings: Meetings, bot: int, table_size: int) -> list[int]:
    """A table of that bot and those that it has met least."""
    luck = np.random.default_rng([meetings.all_games, bot]).random(len(meetings.names))
    met = meetings.together[bot] + luck
    table = [bot]
    while len(table) < table_size:
        free = meetings.free_to_join(table)
        table.append(int(free[np.argmin(met[free])]))
    return table


class Aim:
    """Whom to seat next, by what one fit leaves open about the first places."""

    def __init__(
        self, ratings: Ratings, ranked: Sequence[str], places: int, played: Meetings
    ) -> None:
        """`ranked` are two or more contenders, best first, and `played` is what was fitted."""
        fitted = [ratings.arrays.index[name] for name in ranked]
        self._places = places
        self._bots = np.array([played.numbers[name] for name in ranked])
        self._strength = ratings.fit.strength[fitted]
        variance = (ratings.fit.own_variance * inward_stretch(ratings) ** 2)[fitted]
        self._variance_a_game = variance * np.maximum(played.games[self._bots], 1)

    def next_bot(self, meetings: Meetings) -> int:
        """Of eight tables, on average, five are for the prizes and two for the top ten.

        The last is balanced, so that a bot that began badly can come back.
        """
        turn = Random(meetings.all_games).randrange(8)
        if turn == 0:
            return int(np.argmin(meetings.games))
        if turn <= 2:
            return self._most_pressing(meetings, max(self._places, _WATCHED_PLACES))
        return self._most_pressing(meetings, self._places)

    def _most_pressing(self, meetings: Meetings, places: int) -> int:
        """The bot whose next game does most to get those places right.

        Games that are booked count as if they had already made a rating surer.
        """
        games = np.maximum(meetings.games[self._bots], 1)
        variance = self._variance_a_game / games
        # These have a row for each contender, and a column for each holder of a place.
        gaps = self._strength[:, None] - self._strength[:places]
        apart = variance[:, None] + variance[:places]
        closeness = -(gaps**2) / (2 * _CAUTION**2 * apart)
        closeness[np.triu_indices(gaps.shape[1])] = -np.inf  # each pair counts once
        by_pair = np.exp(closeness - closeness.max()) / np.sqrt(apart)
        by_pair /= 1 + np.arange(gaps.shape[1])  # a higher place matters more
        by_bot = by_pair.sum(axis=1)
        by_bot[:places] += by_pair.sum(axis=0)
        return int(self._bots[np.argmax(by_bot * variance / games)])
