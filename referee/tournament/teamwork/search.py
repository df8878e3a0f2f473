"""Finds the pairs whose results luck and style don't explain."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from referee.tournament.teamwork.baseline import Baseline
from referee.tournament.teamwork.measures import Measure
from referee.tournament.teamwork.pairs import Mask

FALSE_ALARMS = 0.01
LEAST_WORTH = 10
"""In Elo. With enough games, every honest pair would show some small effect."""
MOST_PAIRS = 20
_ROUGH_SLACK = 0.85
"""A pair is looked at closely if its rough score is this part of the bar."""


class Candidate(NamedTuple):
    pair: int
    measures: tuple[Measure, Measure]
    """Without the tables of stronger candidates."""
    rest: Baseline
    """Without its own as well."""

    def score(self, honest: Baseline) -> float:
        return max(each.score(self.pair, honest) for each in self.measures)

    @property
    def worth(self) -> float:
        """How much of the friend's rating rests on these tables."""
        before = self.measures[0].baseline
        lift = before.strength - self.rest.strength
        deals = before.deals * before.pairs.versions_of_friend(self.pair)
        field = np.median(lift[self.rest.deals > 0])
        return before.ratings.elo_unit * float(np.average(lift, weights=deals) - field)


class Finding(NamedTuple):
    pair: int
    worth: float
    chance: float
    """That some pair in an honest tournament would look at least as odd."""


def _tests(baseline: Baseline) -> int:
    """At two sides the gain and the transfer are the same thing."""
    return int(baseline.tested.sum()) * (2 if baseline.arrays.sides > 2 else 1)


def _bar(baseline: Baseline) -> float:
    return -NormalDist().inv_cdf(FALSE_ALARMS / max(_tests(baseline), 1))


def could_show(baseline: Baseline) -> Mask:
    """The pairs that would stand out, if the friend had won all their games."""
    gain = Measure(baseline, False)
    return baseline.tested & (gain.room > _bar(baseline) * gain.luck)


def worth_that_shows(baseline: Baseline) -> float:
    """About the Elo at which a typical pair's gain alone would stand out 19 times in 20."""
    gain = Measure(baseline, False)
    noise = np.sqrt(gain.luck**2 + gain.spread_in_field() * (gain.variance * gain.rough_free) ** 2)
    elsewhere = baseline.pairs.total_of_friend(baseline.own_information) - gain.variance
    chosen = baseline.tested
    lift = (_bar(baseline) + 1.645) * np.median(noise[chosen] / elsewhere[chosen])
    return max(LEAST_WORTH, baseline.ratings.elo_unit * float(lift))


def _candidates(baseline: Baseline, bar: float) -> list[Candidate]:
    """The oddest pair makes others look odd too, so its tables go before the next is sought."""
    found: list[Candidate] = []
    all_games = baseline.games.sum()
    while len(found) < MOST_PAIRS and baseline.games.sum() > all_games / 2:
        gain, transfer = Measure(baseline, False), Measure(baseline, True)
        scores = np.stack([gain.rough_scores, transfer.rough_scores])
        is_odd = baseline.tested & (scores.max(axis=0) > _ROUGH_SLACK * bar)
        if not is_odd.any():
            break
        # The lesser score tells the helper from a bystander who was at all the same tables.
        oddness = scores.max(axis=0) + scores.min(axis=0) / 4
        pair = int(np.where(is_odd, oddness, -np.inf).argmax())
        baseline = baseline.without(pair)
        found.append(Candidate(pair, (gain, transfer), baseline))
    return found


def findings(baseline: Baseline) -> list[Finding]:
    """The oddest first. At least one pair must have enough games to tell by."""
    tests = _tests(baseline)
    bar = _bar(baseline)
    candidates = _candidates(baseline, bar)
    # Several teams would each make the others seem usual. So the last candidate that stands out
    # from the tables left after it settles which tables are honest (as in Rosner's test).
    while candidates and candidates[-1].score(candidates[-1].rest) < bar:
        candidates.pop()
    found = []
    for each in candidates:
        score = each.score(candidates[-1].rest)
        if score >= bar and each.worth >= LEAST_WORTH:
            found.append(Finding(each.pair, each.worth, tests * math.erfc(score / 2**0.5) / 2))
    return found
