from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

import pytest

from referee.match.deals import seating
from referee.tournament.stages import Entry, Final, Ladder, RoundRobin
from referee.tournament.stages.share import FIRST_DEALS, MOST_DEALS
from tests.support.stages import field, play_out, played, tally

GUEST = Entry("slow", is_guest=True)


@pytest.mark.parametrize("count", [2, 3, 7, 40])
def test_at_two_seats_every_pair_meets_equally_in_rounds(count):
    tables = play_out(RoundRobin(entries=field(count), seats=2))
    _, met = tally(tables)
    assert len(met) == count * (count - 1) // 2 and len(set(met.values())) == 1
    assert len(tally(tables[: len(met)])[1]) == len(met), "a pair met twice before all had met"
    for done in range(count, len(met), 5):
        so_far = Counter(name for table in tables[:done] for name in table.lineup)
        assert len(so_far) == count and max(so_far.values()) - min(so_far.values()) <= 2


@pytest.mark.parametrize(("count", "seats"), [(5, 4), (12, 3), (30, 5), (40, 4)])
def test_at_larger_tables_all_play_and_meet_evenly(count, seats):
    tables = play_out(RoundRobin(entries=field(count), seats=seats))
    games, met = tally(tables)
    assert max(games.values()) <= 1.1 * min(games.values())
    mean = met.total() / len(met)
    assert len(met) == count * (count - 1) // 2
    assert all(0.35 * mean <= each <= 2 * mean for each in met.values())
    follows = set()
    for table in tables:
        for deal in range(table.deals):
            order = [table.lineup[bot] for bot in seating(seats, seats, deal, 0)]
            follows.update(pairwise([*order, order[0]]))
    assert len(follows) >= 0.99 * count * (count - 1)


@pytest.mark.parametrize(
    ("kind", "seats", "deals", "opponents"),
    [(Ladder, 2, 48, 10), (Final, 2, 25, 20), (Ladder, 4, 24, 25), (Final, 4, 24, 25)],
)
def test_a_large_field_plays_long_matches_against_a_sample(kind, seats, deals, opponents):
    stage = kind(entries=field(150), seats=seats)
    first_round = list(map(played, islice(stage.owed(), 75)))  # which shows that all are quick
    tables = first_round + play_out(replace(stage, bookings=first_round))
    games, met = tally(tables)
    assert Counter(table.deals for table in tables)[deals] > 0.8 * len(tables)
    assert 960 <= min(games.values()) <= max(games.values()) <= 1200
    assert min(Counter(name for pair in met for name in pair).values()) >= opponents


def test_in_a_large_field_every_pair_meets_if_the_budget_allows():
    _, met = tally(play_out(RoundRobin(entries=field(50), seats=2, budget=50 * 49 * 24)))
    assert len(met) == 50 * 49 // 2 and set(met.values()) == {48}


@pytest.mark.parametrize(("count", "seats"), [(2, 2), (5, 2), (4, 4), (6, 4)])
def test_under_a_large_budget_tables_grow_and_stay_even(count, seats):
    tables = play_out(RoundRobin(entries=field(count), seats=seats, budget=100_000))
    games, met = tally(tables)
    assert tables[0].deals == FIRST_DEALS and len(tables) < 1.2 * 100_000 / seats / MOST_DEALS
    assert max(games.values()) <= 1.02 * min(games.values())
    assert max(met.values()) <= 1.1 * min(met.values())


def test_with_fewer_bots_than_seats_all_sit_together():
    assert {len(table.lineup) for table in play_out(RoundRobin(entries=field(3), seats=5))} == {3}


@pytest.mark.parametrize("kind", [RoundRobin, Ladder, Final])
@pytest.mark.parametrize("seats", [2, 4])
def test_one_owners_bots_never_meet_but_house_bots_do(kind, seats):
    owners = {"a1": "a", "a2": "a", "a3": "a", "b": "b", "house1": None, "house2": None}
    entries = [Entry(name, owner) for name, owner in owners.items()]
    games, met = tally(play_out(kind(entries=entries, seats=seats)))
    assert games.keys() == owners.keys() and ("house1", "house2") in met
    assert not any(first[0] == second[0] == "a" for first, second in met)


@pytest.mark.parametrize("kind", [RoundRobin, Final])
@pytest.mark.parametrize(("seats", "budget"), [(2, 400), (2, 5000), (4, 3000)])
def test_a_budget_is_shared_evenly(kind, seats, budget):
    stage = kind(entries=field(30), seats=seats, budget=budget)
    tables = play_out(stage)
    games, _ = tally(tables)
    total = sum(each.games for each in tables)
    assert 0.8 * budget <= total <= 1.03 * budget
    assert total == pytest.approx(stage.games_left, rel=0.05)
    assert max(games.values()) <= 1.2 * min(games.values())


@pytest.mark.parametrize("kind", [RoundRobin, Ladder, Final])
@pytest.mark.parametrize("seats", [2, 4])
def test_a_guest_sits_briefly_with_each_bot(kind, seats):
    tables = play_out(kind(entries=[*field(6), GUEST], seats=seats))
    visits = [table for table in tables if GUEST.name in table.lineup]
    assert len(tally(visits)[0]) == 7
    assert len(visits) <= (8 if kind is Ladder else 6), "a ladder also settles it, in 8 matches"
    assert all(table.games <= 16 and len(table.lineup) == seats for table in visits)


@pytest.mark.parametrize("kind", [RoundRobin, Ladder, Final])
def test_a_guest_takes_nothing_from_the_budget(kind):
    tables = play_out(kind(entries=[GUEST, *field(32)], seats=2, budget=1000))
    _, met = tally(table for table in tables if GUEST.name not in table.lineup)
    assert len(met) == 32 * 31 // 2
