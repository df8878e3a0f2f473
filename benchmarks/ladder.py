"""What uploading again does on a ladder, and how intervals fare when a bot often faults."""

import math
from dataclasses import replace
from random import Random

import numpy as np

from referee.tournament.ratings import Pin, outcome_of
from referee.tournament.stages import Entry, Ladder
from tests.support.faulty_simulation import rated_match
from tests.support.stages import played

TRUE_ELO = {"first": 1620, "second": 1610, "third": 1600, "greedy": 1500} | {
    f"other{number}": 1580 - 40 * number for number in range(8)
}
UPLOADS = 20
LADDERS = 10


def _result(rng, pairing):
    first, second = (TRUE_ELO[name.partition("@")[0]] for name in pairing.lineup)
    wins = 1 / (1 + 10 ** ((second - first) / 400))
    counts = rng.multinomial(pairing.deals, [wins**2, 2 * wins * (1 - wins), (1 - wins) ** 2])
    kinds = ([0, 0], [0, 1], [1, 1])
    outcomes = [outcome_of((pairing.lineup, [winner]) for winner in kind) for kind in kinds]
    return played(
        pairing, outcomes=[each for each in zip(outcomes, counts, strict=True) if each[1]]
    )


def _states(rng, ladder):
    """The ladder after each match that it owes."""
    while pairing := next(ladder.owed(), None):
        ladder = replace(ladder, bookings=[*ladder.bookings, _result(rng, pairing)])
        yield ladder


def uploading_again() -> None:
    rng = np.random.default_rng(0)
    by_rating = by_place = 0
    drift = []
    for _ in range(LADDERS):
        rivals = [Entry(name, name) for name in TRUE_ELO if name != "third"]
        *_, ladder = _states(rng, Ladder(entries=rivals, seats=2, pins=[Pin("greedy", 1500)]))
        before = ladder.ratings.difference("first", "greedy").elo
        for upload in range(UPLOADS):
            name = f"third@{upload}"
            entries = [*rivals, Entry(name, "third")]
            states = list(_states(rng, replace(ladder, entries=entries)))
            by_rating += any(each.ratings.standings(each.names)[0].name == name for each in states)
            by_place += any(each.standings()[0].name == name for each in states)
            ladder = replace(states[-1], former=[*ladder.former, entries[-1]])
        drift.append(ladder.ratings.difference("first", "greedy").elo - before)
    count = LADDERS * UPLOADS
    print(
        f"A true third has the highest rating at some time after {by_rating / count:.0%} of uploads"
    )
    print(f"It is placed first at some time after {by_place / count:.0%}")
    print(f"An unchanged rating moves by {np.mean(drift):+.0f} ± {np.std(drift):.0f} Elo")


def faulting() -> None:
    for seconds in (0.03, 2.1):
        for fault_rate in (0.1, 0.4, 0.7, 0.9, 0.97):
            rng = Random(1)
            share = (1 - fault_rate) / 2
            truth = 400 * math.log10(share / (1 - share))
            found = [rated_match(rng, fault_rate, seconds, deals=200) for _ in range(1000)]
            held = np.mean([each.interval[0] <= truth <= each.interval[1] for each in found])
            print(f"Faults of {seconds} s in {fault_rate:.0%} of games: {held:.1%}", flush=True)


if __name__ == "__main__":
    uploading_again()
    faulting()
