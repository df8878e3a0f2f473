from collections import Counter
from itertools import combinations, pairwise

import pytest
from referee.tournament.schedule import FIRST_DEALS, MOST_DEALS, Schedule

from referee.match.deals import seating
from referee.tournament.budget import Budget


def field(count):
    return {f"bot{number}": number for number in range(count)}


def play_out(schedule):
    tables = []
    while pairing := schedule.pick():
        schedule.record(pairing.bots, pairing.games)
        tables.append(pairing)
    return tables


def tally(tables):
    games, met = Counter(), Counter()
    for table in tables:
        games.update(dict.fromkeys(table.bots, table.games))
        met.update(dict.fromkeys(combinations(sorted(table.bots), 2), table.games))
    return games, met


@pytest.mark.parametrize("count", [2, 3, 7, 40])
def test_at_two_seats_every_pair_meets_equally_in_rounds(count):
    tables = play_out(Schedule(field(count), 2))
    _, met = tally(tables)
    assert len(met) == count * (count - 1) // 2 and len(set(met.values())) == 1
    assert len(tally(tables[: len(met)])[1]) == len(met), "a pair met twice before all had met"
    for played in range(count, len(met), 5):
        so_far = Counter(name for table in tables[:played] for name in table.bots)
        assert len(so_far) == count and max(so_far.values()) - min(so_far.values()) <= 2


@pytest.mark.parametrize(("count", "seats"), [(5, 4), (12, 3), (30, 5), (150, 4)])
def test_at_larger_tables_all_play_and_meet_evenly(count, seats):
    tables = play_out(Schedule(field(count), seats))
    games, met = tally(tables)
    assert max(games.values()) <= 1.1 * min(games.values())
    mean = met.total() / len(met)
    assert len(met) == count * (count - 1) // 2
    assert all(0.35 * mean <= each <= 2 * mean for each in met.values())
    follows = set()
    for table in tables:
        for deal in range(table.deals):
            order = [table.bots[bot] for bot in seating(seats, seats, deal, 0)]
            follows.update(pairwise([*order, order[0]]))
    assert len(follows) >= 0.99 * count * (count - 1)


@pytest.mark.parametrize(("count", "seats"), [(2, 2), (5, 2), (4, 4), (6, 4)])
def test_under_a_large_budget_tables_grow_and_stay_even(count, seats):
    schedule = Schedule(field(count), seats)
    schedule.set_budget(100_000)
    tables = play_out(schedule)
    games, met = tally(tables)
    assert tables[0].deals == FIRST_DEALS and len(tables) < 1.2 * 100_000 / seats / MOST_DEALS
    assert max(games.values()) <= 1.02 * min(games.values())
    assert max(met.values()) <= 1.1 * min(met.values())


def test_with_fewer_bots_than_seats_all_sit_together():
    assert {len(table.bots) for table in play_out(Schedule(field(3), 5))} == {3}


@pytest.mark.parametrize("seats", [2, 4])
def test_one_owners_bots_never_meet_but_house_bots_do(seats):
    owners = {"a1": "a", "a2": "a", "a3": "a", "b": "b", "house1": None, "house2": None}
    games, met = tally(play_out(Schedule(owners, seats)))
    assert games.keys() == owners.keys() and ("house1", "house2") in met
    assert not any(first[0] == second[0] == "a" for first, second in met)


@pytest.mark.parametrize(("seats", "budget"), [(2, 400), (2, 5000), (4, 3000)])
def test_a_budget_is_shared_evenly(seats, budget):
    schedule = Schedule(field(30), seats)
    schedule.set_budget(Budget(games=budget).in_games(None))
    predicted = schedule.games_left
    games, _ = tally(play_out(schedule))
    assert 0.8 * budget <= schedule.games <= 1.03 * budget
    assert schedule.games == pytest.approx(predicted, rel=0.05)
    assert max(games.values()) <= 1.2 * min(games.values())


def ladder(owners, history, **options):
    schedule = Schedule(owners, 2, is_ladder=True, **options)
    for table in history:
        schedule.record(table.bots, table.games)
    return schedule


def test_a_rested_ladder_plays_a_new_version_against_a_spread_and_rests_again():
    history = play_out(ladder(field(21), []))
    elo = {f"bot{number}": 1000 + 50 * number for number in range(21)}
    tables = play_out(ladder(field(21) | {"new": "someone"}, history, elo=elo))
    assert all("new" in table.bots for table in tables) and len(tables) == 21
    first_five = sorted(elo[table.bots[1]] for table in tables[:5])
    assert first_five[0] < 1250 and first_five[-1] > 1750 and tables[0].is_placement


def test_an_owner_who_uploads_all_day_cannot_starve_the_others():
    history = []
    for upload in range(200):
        schedule = ladder(
            field(20) | {f"spam{upload}": "spammer"},
            history,
            retired={f"spam{n}": "spammer" for n in range(upload)},
        )
        history.append(schedule.pick())
    honest = [table for table in history if not any(name.startswith("spam") for name in table.bots)]
    assert len(honest) >= 80 and len(tally(honest)[0]) == 20


@pytest.mark.parametrize("seats", [2, 4])
def test_a_guest_sits_briefly_with_each_bot(seats):
    tables = play_out(Schedule(field(6), seats, guests=["slow"]))
    visits = [table for table in tables if "slow" in table.bots]
    assert len(tally(visits)[0]) == 7 and len(visits) <= 6
    assert all(table.games <= 16 and len(table.bots) == seats for table in visits)


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("quick_bots", [3, 12])
def test_a_slow_bot_gets_its_games_but_does_not_hold_up_the_quick(seats, quick_bots):
    owners = field(quick_bots) | {"slow": "someone"}
    schedule = Schedule(owners, seats, is_ladder=True)
    games, slow_tables, slow_tables_before_the_rest_had_theirs = Counter(), 0, None
    while pairing := schedule.pick():
        played = len(pairing.bots) if "slow" in pairing.bots else pairing.games
        schedule.record(
            pairing.bots, played, [32 if bot == "slow" else 0.2 for bot in pairing.bots]
        )
        games.update(dict.fromkeys(pairing.bots, played))
        slow_tables += "slow" in pairing.bots
        if min(games[bot] for bot in field(quick_bots)) < schedule.share:
            slow_tables_before_the_rest_had_theirs = slow_tables
    assert slow_tables_before_the_rest_had_theirs <= 2
    assert games["slow"] >= schedule.share


def test_an_owner_gets_no_more_time_by_uploading_a_slow_bot_again():
    schedule = Schedule(field(6) | {"v2": "slow"}, 2, is_ladder=True, retired={"v1": "slow"})
    schedule.record(["v1", "bot0"], 2, [100, 0.1])
    tables = []
    for _ in range(10):
        tables.append(pairing := schedule.pick())
        schedule.record(pairing.bots, pairing.games, [0.1, 0.1])
    assert sum("v2" in table.bots for table in tables) == 1, "only its first match is owed at once"
