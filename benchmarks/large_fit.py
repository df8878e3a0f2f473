"""Whether a large field's ratings are those of the exact fit, and whether their intervals hold."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

from referee.tournament.ratings import network
from tests.support.long_ladder import LongLadder

GAMES_EACH = 667
"""For each version. With 15,000 that makes ten million."""


def exactly(ladder, pools):
    with patch.object(network, "MOST_FOR_A_MATRIX", ladder.versions):
        return ladder.rated(pools)


def by_name(ratings):
    standings = sorted(ratings.standings(with_ranks=False), key=lambda each: int(each.name))
    return np.array([(each.elo, *each.interval) for each in standings[1:]]).T


def against_the_exact_fit(bots, versions, seats):
    ladder = LongLadder(bots, versions, seats, versions * GAMES_EACH)
    pools = ladder.pools()
    elo, low, high = by_name(ladder.rated(pools))
    exact_elo, exact_low, exact_high = by_name(exactly(ladder, pools))
    widths = np.percentile((high - low) / (exact_high - exact_low), [0, 1, 99, 100])
    print(
        f"{bots:,} bots, {versions:,} versions, {seats} seats: ratings differ by at most"
        f" {abs(elo - exact_elo).max():.1f} Elo. Widths against the exact ones: least"
        " {:.2f}, 98% from {:.2f} to {:.2f}, most {:.2f}".format(*widths),
        flush=True,
    )


def coverage(bots, versions, seats, runs, style_elo=0):
    """From the field's mean. From one anchor, all would be right or wrong together."""
    held = []
    for seed in range(runs):
        ladder = LongLadder(
            bots, versions, seats, versions * GAMES_EACH, style_elo=style_elo, seed=seed
        )
        _, low, high = by_name(replace(ladder.rated(ladder.pools()), pin=None))
        truth = (1500 + ladder.elo - ladder.elo.mean())[1:]
        held.append(np.mean((low <= truth) & (truth <= high)))
    print(
        f"{bots:,} bots, {versions:,} versions, {seats} seats, styles of {style_elo} Elo,"
        f" {runs} runs: {np.mean(held):.1%} of intervals hold",
        flush=True,
    )


if __name__ == "__main__":
    for field in ((450, 4500, 2), (450, 4500, 4), (150, 4500, 2), (30, 3000, 2)):
        against_the_exact_fit(*field)
    for size, count in ((100, 20), (1500, 2)):
        for table in (2, 4):
            coverage(size, 10 * size, table, count)
        coverage(size, 10 * size, 2, count, style_elo=50)
