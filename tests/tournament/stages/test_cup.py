"""A cup and its ties, with made-up results."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from referee.match.deals import seating
from referee.match.scoring import Result
from referee.tournament.ratings import outcome_of
from referee.tournament.stages import Cup
from referee.tournament.stages.cup import seeding
from referee.tournament.stages.ties import EXTRA_DEALS, chance_of_such_a_lead
from tests.support.stages import field, played


def cup_of(count, seats=2, deals=5, **more):
    return Cup(entries=field(count), seats=seats, deals=deals, seed="seed", **more)


def better_seed_wins(lineup, _deal):
    best = min(lineup, key=lambda name: int(name[3:]))
    return [len(lineup) / lineup.count(best) * (name == best) for name in lineup]


def with_result(pairing, totals, most_deals=1000):
    deals = range(pairing.first_deal, pairing.first_deal + min(pairing.deals, most_deals))
    by_deal = [totals(pairing.lineup, deal) for deal in deals]
    return played(pairing, deals=len(deals), totals_by_deal=by_deal)


def played_out(cup, totals=better_seed_wins, most_deals=1000):
    while owed := [with_result(each, totals, most_deals) for each in cup.owed()]:
        cup = replace(cup, bookings=[*cup.bookings, *owed])
    assert cup.is_complete
    return cup


def test_the_seeding_is_the_standard_one():
    assert [seed + 1 for seed in seeding(8)] == [1, 8, 4, 5, 2, 7, 3, 6]


@pytest.mark.parametrize("count", range(2, 17))
def test_any_field_gives_the_best_three_the_podium_and_the_best_seeds_the_byes(count):
    cup = played_out(cup_of(count))
    assert cup.standings() == ["bot0", "bot1", "bot2"][:count]
    assert len(cup.ties) == count - 1 + (count >= 4)
    byes = {each.winner for each in cup.fixtures if not (each.tie or each.feeders)}
    assert byes == {f"bot{seed}" for seed in range(len(byes))}


def test_a_round_waits_for_the_last_and_nothing_is_owed_twice():
    cup = cup_of(4)
    owed = list(cup.owed())
    assert {each.lineup for each in owed} == {("bot0", "bot3"), ("bot1", "bot2")}
    queued = replace(cup, bookings=[played(each, is_played=False) for each in owed])
    assert not (list(queued.owed()) or queued.is_complete or queued.standings())


@pytest.mark.parametrize("seats", range(2, 13))
def test_only_its_two_bots_sit_at_a_tie_and_each_has_every_seat_of_every_deal_as_often(seats):
    sat = Counter()
    for pairing in cup_of(2, seats, deals=3).owed():
        for deal in range(pairing.first_deal, pairing.first_deal + pairing.deals):
            for rotation in range(seats):
                table = [pairing.lineup[place] for place in seating(seats, seats, deal, rotation)]
                sat[deal, tuple(name == "bot0" for name in table)] += 1
                assert set(table) == {"bot0", "bot1"}
    mirrored = {(deal, tuple(not each for each in table)): n for (deal, table), n in sat.items()}
    assert sat == mirrored


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ({0: -2, 5: 2, 6: 2}, (1, 5, "deals")),
        ({0: 2, 1: -2, 7: -2, 8: 2, 9: 2}, (1, 8, "extra deals")),
        ({0: 0.1, 1: 0.2, 2: -0.3}, (0, 5 + EXTRA_DEALS, "seed")),
        ({4 + EXTRA_DEALS: -0.5}, (1, 5 + EXTRA_DEALS, "extra deals")),
    ],
)
def test_a_level_tie_goes_to_sudden_death_and_then_to_the_better_seed(leads, expected):
    def totals(_lineup, deal):
        return [1 + leads.get(deal, 0) / 2, 1 - leads.get(deal, 0) / 2]

    for most_deals in (1000, 2):
        cup = played_out(cup_of(2), totals, most_deals)
        result = cup.ties[0].result
        assert (result.winner, result.deals, result.decided_by) == expected
        assert (cup.ties[0].luck() == 1) or result.decided_by == "deals"
        assert sum(each.deals for each in cup.bookings) == 5 + EXTRA_DEALS, "whatever the result"


def test_the_last_resort_follows_the_seeds_and_not_the_bracket():
    def totals(lineup, _deal):
        return [0, 2] if lineup == ("bot0", "bot3") else [1, 1]

    assert played_out(cup_of(4), totals).standings() == ["bot1", "bot3", "bot0"]


def test_a_bot_that_leaves_lets_in_whom_it_beat_and_other_results_stand():
    cup = played_out(cup_of(8))
    without = replace(cup, absent={"bot0"})
    assert {each.lineup for each in without.owed()} == {("bot7", "bot3")}
    without = played_out(without)
    assert without.standings() == ["bot1", "bot3", "bot2"]
    back = replace(without, absent=())
    assert back.is_complete and back.standings() == cup.standings()


@pytest.mark.parametrize(("left", "podium"), [((), ()), ((2,), (2,)), ((0, 3), (0, 3))])
def test_a_cup_ends_however_few_are_left(left, podium):
    absent = {f"bot{seed}" for seed in range(4) if seed not in left}
    assert played_out(cup_of(4, absent=absent)).standings() == [f"bot{seed}" for seed in podium]


def test_luck_is_the_exact_chance_where_that_is_known():
    assert chance_of_such_a_lead([2] * 8 + [-2] * 2 + [0] * 30) == pytest.approx(
        112 / 1024, abs=0.01
    )


@pytest.mark.parametrize(
    "lead",
    [
        lambda rng: rng.choice([-2, 0, 0, 2]),
        lambda rng: rng.choice([1] * 8 + [-20, -3]) - rng.choice([1] * 8 + [-20, -3]),
    ],
)
def test_equal_bots_seldom_get_a_small_figure_for_luck(lead):
    rng = random.Random(1)
    figures = [chance_of_such_a_lead([lead(rng) for _ in range(40)]) for _ in range(300)]
    for level, least, most in ((0.05, 0.01, 0.08), (0.5, 0.33, 0.56)):
        assert least <= sum(each <= level for each in figures) / len(figures) <= most


def test_one_game_played_again_and_again_is_not_taken_for_proof():
    cup = played_out(cup_of(2, deals=30))
    assert cup.ties[0].luck() < 0.001
    deal = [Result(("bot0", "bot1"), [0], course="a"), Result(("bot1", "bot0"), [1], course="b")]
    repeats = [replace(each, outcomes=[(outcome_of(deal), each.deals)]) for each in cup.bookings]
    assert replace(cup, bookings=repeats).ties[0].luck() > 0.3
