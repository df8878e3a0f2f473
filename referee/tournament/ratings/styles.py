"""Whether one bot's style suits another's.

If A beats B, B beats C and C beats A, then a rating depends on whom the bot has met. Luck doesn't
last from one deal of a pair to another, so what lasts is style.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from referee.tournament.ratings.arrays import Floats, OutcomeArrays
from referee.tournament.ratings.network import Network, SparseMatrix

_CLEARLY = 2
"""In standard errors."""


@dataclass(frozen=True)
class Styles:
    """Sums over the deals of each two bots that have met."""

    network: Network
    surprise: Floats
    """How many more points the first took from the second than their strengths predict."""
    surprise_squared: Floats
    information: Floats
    information_squared: Floats

    @classmethod
    def of(cls, arrays: OutcomeArrays, network: Network, strength: Floats) -> Self:
        totals = np.zeros((4, len(network.first) + 1))
        for duel, (ours, theirs) in enumerate(zip(network.ours, network.theirs, strict=True)):
            chance = chance_against(
                strength[arrays.bots[:, ours]], strength[arrays.bots[:, theirs]]
            )
            doubt = chance * (1 - chance)
            at_stake = arrays.points[:, ours] + arrays.points[:, theirs]
            surprise = arrays.points[:, ours] - chance * at_stake
            surprise_squared = surprise**2
            at_stake_squared = at_stake**2
            if arrays.variation:
                surprise_squared += arrays.variation.of_sum(ours, 1 - chance, theirs, -chance)
                at_stake_squared += arrays.variation.of_sum(ours, 1, theirs, 1)
            deals = arrays.repeats * arrays.first[:, ours] * arrays.first[:, theirs]
            parts = surprise, surprise_squared, at_stake * doubt, at_stake_squared * doubt**2
            for total, part in zip(totals, parts, strict=True):
                total += np.bincount(network.link[:, duel], deals * part, len(total))
        return cls(network, *totals[:, :-1])

    @property
    def _exposure(self) -> Floats:
        """How much a pair's style adds to its squared surprise, beyond what single deals show."""
        return self.information**2 - self.information_squared

    def variance(self, left_over: Floats) -> float:
        """Of the edge that style gives in a pair, or 0 if the results show none clearly.

        `left_over` is the part of each pair's luck that the fit has not taken for strength.
        """
        luck = left_over * self.surprise_squared
        lasting = (self.surprise**2 * (left_over > 0) - luck).sum()
        weight = left_over @ self._exposure
        if weight <= 0 or lasting <= _CLEARLY * 2**0.5 * np.linalg.norm(luck):
            return 0.0
        return float(lasting / weight)

    def scatter_from_strangers(self) -> SparseMatrix:
        """The doubt that comes from the bots that each has not met, which might suit it less."""
        links = self.network
        met = links.by_bot(np.ones(len(links.first)))
        unmet = 1 - met / max(links.size - 1, 1)
        own = np.maximum(links.by_bot(self.information), 1e-12)
        absorbed = self.information / own[links.first] + self.information / own[links.second]
        variance = self.variance(np.maximum(1 - absorbed, 0))
        of_link = (unmet[links.first] + unmet[links.second]) / 2
        return links.springs(variance * of_link * np.maximum(self._exposure, 0))


def chance_against(ours: Floats, theirs: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(theirs - ours)))
