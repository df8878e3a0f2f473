"""Games between bots of known strength, with luck that a deal's games share."""

from collections import Counter

import numpy as np

from referee.tournament.ratings import outcome_of, rate
from referee.tournament.ratings.fit import ELO
from referee.tournament.sequential import SequentialTest, Verdict


def simulated_deal(rng, strengths, table, shared=0.6):
    """Luce's model is that the seat with the most strength plus Gumbel luck wins. Each seat keeps
    its luck from game to game with the chance `shared`, which leaves each game true to the model.
    """
    size = len(table)
    luck = np.where(
        rng.random((size, 1)) < shared, rng.gumbel(size=size), rng.gumbel(size=(size, size))
    )
    seats = np.asarray(table)[(np.arange(size)[:, None] + np.arange(size)) % size]
    winners = (np.asarray(strengths)[seats] + luck).argmax(axis=1)
    return [
        (list(map(str, row)), [winner])
        for row, winner in zip(seats.tolist(), winners.tolist(), strict=True)
    ]


def simulated_deals(rng, strengths, seats, count):
    return [
        simulated_deal(rng, strengths, rng.permutation(len(strengths))[:seats])
        for _ in range(count)
    ]


def coverage(bots, seats, deals, trials):
    """How often a 95% interval holds the truth."""
    rng, held = np.random.default_rng([bots, seats]), []
    for _ in range(trials):
        strengths = rng.normal(0, 100 / ELO, bots)
        truth = 1500 + ELO * (strengths - strengths.mean())
        outcomes = Counter(map(outcome_of, simulated_deals(rng, strengths, seats, deals)))
        for each in rate(outcomes.items()).standings():
            held.append(each.interval[0] <= truth[int(each.name)] <= each.interval[1])
    return np.mean(held)


def sequential_errors(seats, elo, trials, low=0, high=20):
    """How often the test says "better" of a bot that is `elo` better, and its mean deals."""
    rng, better, deals = np.random.default_rng([seats, elo]), 0, 0
    for _ in range(trials):
        test = SequentialTest(low, high, seats == 2)
        while test.verdict == Verdict.UNDECIDED:
            for scores in _paired_scores(rng, seats, elo / ELO):
                test.add(*scores)
                if test.verdict != Verdict.UNDECIDED:
                    break
        better, deals = better + (test.verdict == Verdict.BETTER), deals + test.deals
    return better / trials, deals / trials


def _paired_scores(rng, seats, lead, count=256):
    kept = rng.gumbel(size=(count, 1, seats))

    def score(strength):
        fresh = rng.gumbel(size=(count, seats, seats))
        luck = np.where(rng.random((count, seats, 1)) < 0.6, kept, fresh)
        return ((luck + strength * np.eye(seats)).argmax(axis=2) == np.arange(seats)).mean(axis=1)

    new = score(lead)
    return zip(new.tolist(), (1 - new if seats == 2 else score(0)).tolist(), strict=True)
