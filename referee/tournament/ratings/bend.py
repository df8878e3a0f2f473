"""How far ratings are bent by uneven meetings, where one bot's style suits another's.

No interval allows for that, so a schedule that is uneven on purpose must keep it small.
"""

from collections.abc import Sequence

import numpy as np

from referee.tournament.ratings.elo import Ratings
from referee.tournament.ratings.styles import Styles, chance_against


def bend_of(ratings: Ratings, names: Sequence[str]) -> float:
    """A rating's squared bias as a part of its variance, on average over those bots."""
    fit = ratings.fit
    links = fit.network
    bots = [ratings.arrays.index[name] for name in names]
    is_kept = np.isin(links.first, bots) & np.isin(links.second, bots)
    styles = Styles.of(ratings.arrays, links, fit.strength)
    if not (variance := styles.variance(is_kept.astype(float))):
        return 0.0
    information = styles.information * is_kept
    chance = chance_against(fit.strength[links.first], fit.strength[links.second])
    if_even = chance * (1 - chance) * (information > 0)
    own = np.maximum(links.by_bot(information), 1e-12)
    own_if_even = np.maximum(links.by_bot(if_even), 1e-12)
    excess = (
        (information / own[end] - if_even / own_if_even[end]) ** 2
        for end in (links.first, links.second)
    )
    return float(variance * (links.by_bot(*excess) / fit.own_variance)[bots].mean())
