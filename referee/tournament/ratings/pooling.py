"""Pools the deals of each table into one row, so that a long ladder's fit stays quick and small.

A row keeps its deals' mean and how they varied, which gives the same ratings and intervals.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.match.scoring import Scale
from referee.tournament.ratings.arrays import Floats, OutcomeArrays, Variation
from referee.tournament.ratings.outcomes import Counted

Pool = OutcomeArrays
"""With a row for each table, and a `variation`."""


def pooled(counted: Counted, scale: Scale | None) -> Pool:
    """Each deal must have been played at one table, and no game be one that `could_repeat`."""
    rows = OutcomeArrays.of(counted, scale)
    # Deals are pooled only if they differ in nothing but their points.
    keys = np.column_stack([rows.bots, rows.games, rows.faults])
    order = np.lexsort(keys.T)
    keys = keys[order]
    is_start = np.ones(len(order), bool)
    is_start[1:] = (keys[1:] != keys[:-1]).any(axis=1)
    starts = np.flatnonzero(is_start)
    pool = np.cumsum(is_start) - 1
    deals = rows.repeats[order]
    counts = np.add.reduceat(deals, starts)

    def mean(values: Floats) -> Floats:
        return np.asarray((np.add.reduceat(values.T * deals, starts, axis=-1) / counts).T)

    def swings(strays: Floats) -> Floats:
        if not scale:
            return np.zeros((len(starts), rows.sides, 0))
        ends = np.minimum.reduceat(strays, starts), np.maximum.reduceat(strays, starts)
        return np.stack([np.sqrt(mean(strays**2)), mean(abs(strays)), *ends], axis=-1)

    points = mean(rows.points[order])
    scores = mean(rows.scores[order])
    strays = rows.points[order] - points[pool]
    kept = order[starts]
    return replace(
        rows,
        counts=counts,
        outcome=np.arange(len(kept)),
        games=rows.games[kept],
        taken=rows.taken[kept],
        bots=rows.bots[kept],
        points=points,
        scores=scores,
        faults=rows.faults[kept],
        first=rows.first[kept],
        variation=Variation(
            covariance=mean(strays[:, :, None] * strays[:, None, :]),
            points=swings(strays),
            scores=swings(rows.scores[order] - scores[pool]),
        ),
    )


def joined(pools: Sequence[Pool], latest: OutcomeArrays) -> OutcomeArrays:
    """Pooled results, followed by some that are not pooled. All tables have the same size."""
    parts = [each for each in pools if each.size]
    if not parts:
        return latest
    variations = [each.variation for each in parts if each.variation]
    if latest.size:
        parts.append(latest)
        rows = len(latest.bots)
        variations.append(Variation(*(np.zeros((rows, *each.shape[1:])) for each in variations[0])))
    names = sorted({name for each in parts for name in each.names})
    index = {name: number for number, name in enumerate(names)}
    earlier_outcomes = np.cumsum([0] + [len(each.counts) for each in parts[:-1]])
    return OutcomeArrays(
        names=names,
        index=index,
        counts=np.concatenate([each.counts for each in parts]),
        games_played=sum(each.games_played for each in parts),
        outcome=np.concatenate(
            [each.outcome + earlier for each, earlier in zip(parts, earlier_outcomes, strict=True)]
        ),
        games=np.concatenate([each.games for each in parts]),
        taken=np.concatenate([each.taken for each in parts]),
        bots=np.concatenate(
            [np.array([index[name] for name in each.names])[each.bots] for each in parts]
        ),
        points=np.concatenate([each.points for each in parts]),
        scores=np.concatenate([each.scores for each in parts]),
        faults=np.concatenate([each.faults for each in parts]),
        first=np.concatenate([each.first for each in parts]),
        variation=Variation(*map(np.concatenate, zip(*variations, strict=True))),
    )
