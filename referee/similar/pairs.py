"""Ranks every pair of bots by how much of their own code they share."""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee.similar.phrases import Hashes, Phrases, distinct, fingerprints

MOST_PAIRS = 1_000
LEAST_SIMILARITY = 0.1
CAUTION = (
    "Similar code is not proof of copying. People may have followed the same lesson, or had the"
    " same plain idea. Read the code, and talk to them. This report changes no grade or rating."
)
# These count fingerprints, of which a line has about three.
_LEAST_SHARED = 10
_SMALLEST_BOT = 30
_LARGEST_BOT = 1_000
_FEW_HOLDERS = 3


class Work(NamedTuple):
    phrases: Phrases
    authors: frozenset[Hashable]
    """Two works with an author in common are never a pair."""
    is_earlier: bool = False
    """Nor are two from earlier contests."""


class SimilarPair(NamedTuple):
    a: int
    b: int
    """Places in the list of works."""
    similarity: float
    share_of_a: float
    share_of_b: float


class Likeness(NamedTuple):
    pairs: list[SimilarPair]
    """The most alike first."""
    given: Hashes
    common: Hashes
    """What much of the class shares."""
    mostly_common: list[int]
    """Works that hold little else, and so might be one solution that went round the class."""


def most_holders(class_size: int) -> int:
    """Code that more entrants than this have is taken for part of the course."""
    return max(4, min(20, class_size * 2 // 5))


def compare(works: Sequence[Work], given: Hashes) -> Likeness:
    prints = [fingerprints(work.phrases, given) for work in works]
    hashes = np.concatenate([np.zeros(0, np.uint64), *prints])
    holder = np.repeat(np.arange(len(works)), [len(each) for each in prints])
    order = np.argsort(hashes, kind="stable")
    hashes, holder = hashes[order], holder[order]

    by_authors: dict[frozenset[Hashable], list[Hashes]] = {}
    for work, each in zip(works, prints, strict=True):
        by_authors.setdefault(work.authors, []).append(each)
    once_each = np.concatenate([hashes[:0], *map(distinct, by_authors.values())])
    known, holders = np.unique(once_each, return_counts=True)
    is_common = holders > most_holders(len(by_authors))
    # The more entrants have a phrase, the less it says about any two of them.
    weights = np.where(is_common, 0, np.minimum(1, _FEW_HOLDERS / holders))
    weight = weights[np.searchsorted(known, hashes)]
    is_rare = weight > 0
    hashes, holder, weight = hashes[is_rare], holder[is_rare], weight[is_rare]

    shared = _shared_weights(hashes, holder, weight, len(works))
    sizes = np.bincount(holder, weight, len(works))
    first, second = np.nonzero(shared >= _LEAST_SHARED)
    both = shared[first, second]
    smaller = np.minimum(sizes[first], sizes[second])
    # A few lines can be alike by chance, and hundreds matter however large the bots are.
    scores = both / np.maximum(np.minimum(smaller, _LARGEST_BOT + both), _SMALLEST_BOT)
    ranked = (
        SimilarPair(
            a=int(first[at]),
            b=int(second[at]),
            similarity=_as_share(scores[at]),
            share_of_a=_as_share(both[at] / sizes[first[at]]),
            share_of_b=_as_share(both[at] / sizes[second[at]]),
        )
        for at in np.lexsort((-both, -scores.round(3)))
        if scores[at] >= LEAST_SIMILARITY and _may_pair(works[first[at]], works[second[at]])
    )
    uncommon = np.bincount(holder, minlength=len(works))
    mostly_common = [
        place
        for place, each in enumerate(prints)
        if len(each) >= _SMALLEST_BOT and uncommon[place] < len(each) / 5
    ]
    return Likeness(list(islice(ranked, MOST_PAIRS)), given, known[is_common], mostly_common)


def _shared_weights(
    hashes: Hashes, holder: NDArray[np.int_], weight: NDArray[np.float64], works: int
) -> NDArray[np.float32]:
    """For each two works, the weight of the hashes that both hold. The hashes come sorted."""
    shared = np.zeros((works, works), np.float32)
    places = np.arange(len(hashes))
    step = 0
    while len(places):  # each with the next holder of the same hash, then with the one after
        step += 1
        places = places[places + step < len(hashes)]
        places = places[hashes[places] == hashes[places + step]]
        np.add.at(shared, (holder[places], holder[places + step]), weight[places])
    return shared


def _as_share(ratio: float) -> float:
    return round(min(1.0, float(ratio)), 3)


def _may_pair(a: Work, b: Work) -> bool:
    return a.authors.isdisjoint(b.authors) and not (a.is_earlier and b.is_earlier)
