from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from referee.tournament.ratings import StopReason
from referee.tournament.stages import Booking, Entry, Final
from tests.support.aimed import CircularWorld, World
from tests.support.stages import played, tally


def world_of(*elo):
    return World(np.random.default_rng(0), elo)


def aimed(world, seats=2, **settings):
    return Final(entries=world.entries, seats=seats, aims_at_prizes=True, **settings)


def games_in(stage):
    return sum(each.games for each in stage.bookings)


@pytest.mark.parametrize("seats", [2, 4])
def test_contenders_get_most_games_and_meet_the_whole_field_evenly(seats):
    """A crowd of equals just outside the prizes must not draw the games away."""
    world = world_of(300, 300, 300, *[0] * 37)
    final = world.play_out(aimed(world, seats, budget=20_000))
    games, met = tally(final.bookings)
    assert final.ending == StopReason.LIMIT and games_in(final) == 20_000 and not final.games_left
    assert np.mean([games[name] for name in "012"]) > 2 * np.median(list(games.values()))
    with_the_crowd = [met["0", str(bot)] for bot in range(3, 40)]
    assert max(with_the_crowd) < 1.5 * min(with_the_crowd)
    assert met["0", "1"] + met["0", "2"] < 4 * np.mean(with_the_crowd)


def test_a_clear_field_plays_only_the_opening_however_high_the_limit():
    world = world_of(600, 400, 200, 0, 0)
    final = world.play_out(aimed(world, budget=10**9))
    assert final.ending == StopReason.SETTLED and final.is_complete and not final.games_left
    assert set(tally(final.bookings)[0].values()) == {1000}


@pytest.mark.parametrize("seats", [2, 4])
def test_intervals_still_hold_the_truth(seats):
    worlds = [World.normal(seed, 16, 150) for seed in range(40)]
    finals = [world.final(seats, budget=4000, aims_at_prizes=True) for world in worlds]
    held = [world.coverage(final.standings()) for world, final in zip(worlds, finals, strict=True)]
    assert np.mean(held) > 0.93


def test_it_stops_aiming_where_styles_would_bend_the_ratings():
    worlds = [CircularWorld(seed, 24, spread=200, edge=250) for seed in range(15)]
    finals = [world.final(2, budget=12_000, aims_at_prizes=True) for world in worlds]
    held = [world.coverage(final.standings()) for world, final in zip(worlds, finals, strict=True)]
    assert np.mean(held) > 0.92


FIELDS = {
    "equal bots": [Entry(str(bot)) for bot in range(5)],
    "fewer bots than seats": [Entry("0"), Entry("1")],
    "a guest": [Entry("0"), Entry("1"), Entry("2"), Entry("3", is_guest=True)],
    "two of one owner": [Entry("0", "x"), Entry("1", "x"), Entry("2", can_win=False)],
    "nobody to play": [Entry("0", "x"), Entry("1", "x")],
    "nobody": [],
}


@pytest.mark.parametrize("budget", [0, 7, 900.5, None])
@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("field", FIELDS)
def test_it_always_ends_within_its_limit(field, seats, budget):
    world = world_of(0, 0, 0, 0, 0)
    final = world.play_out(replace(aimed(world, seats, budget=budget), entries=FIELDS[field]))
    regular = [each for each in final.bookings if set(final.guests).isdisjoint(each.lineup)]
    assert final.is_complete and not final.games_left
    assert sum(each.games for each in regular) <= (10_000 if budget is None else max(budget, 16))
    if field == "two of one owner":
        assert all("2" in each.lineup and len(each.lineup) == 2 for each in final.bookings)


def test_it_ends_even_if_no_game_can_be_rated():
    final = aimed(world_of(0, 0, 0), budget=300)
    while step := [played(each) for each in final.owed()]:
        final = replace(final, bookings=[*final.bookings, *step])
    assert games_in(final) == 300 and final.ending == StopReason.LIMIT and final.prospects is None


def test_with_one_contender_it_is_balanced():
    entries = [Entry("0"), Entry("1", can_win=False), Entry("2", can_win=False)]
    balanced = Final(entries=entries, seats=2, budget=900)
    final = replace(balanced, aims_at_prizes=True)
    assert list(final.owed()) == list(balanced.owed()) and final.ending == StopReason.BALANCED


def test_it_can_be_asked_after_every_result_with_matches_still_queued():
    world = world_of(200, 200, 0, 0, -50, -100)
    final = aimed(world, budget=3000, prize_places=1)
    done = []
    queued = []
    while not final.is_complete:
        assert final.ending == StopReason.UNFINISHED
        assert games_in(final) + final.games_left <= 3000
        pairings = islice(final.owed(), 4 - len(queued))
        queued += [Booking(each.lineup, each.deals) for each in pairings]
        done.append(world.played(queued.pop(0)))
        final = replace(final, bookings=done + queued)
    games = tally(done)[0]
    assert final.prospects.is_settled or games_in(final) == 3000
    assert min(games["0"], games["1"]) > games["5"]


@pytest.fixture
def concluded():
    """A world with two more bots, and a final without them that has used up its limit."""
    world = world_of(300, 300, 300, *[0] * 17, 300, -300)
    final = world.play_out(replace(aimed(world, budget=8000), entries=world.entries[:20]))
    assert final.ending == StopReason.LIMIT
    return world, replace(final, settled=final.games_had)


def test_a_faster_pace_does_not_reopen_a_final_that_has_standings(concluded):
    _, final = concluded
    assert replace(final, budget=80_000).is_complete
    assert not replace(final, budget=80_000).games_left


def test_a_late_entry_gets_a_usual_share_and_more_while_it_may_win(concluded):
    world, final = concluded
    reopened = replace(final, entries=world.entries)
    assert reopened.games_left >= 2 * np.median(list(final.settled.values()))
    after = world.play_out(reopened)
    games = after.games_had
    assert games["20"] >= max(final.settled.values())
    assert np.median(list(final.settled.values())) <= games["21"] < max(final.settled.values())
    assert all({"20", "21"} & set(each.lineup) for each in after.bookings[len(final.bookings) :])


def test_the_games_of_a_disqualified_contender_go_to_the_rest(concluded):
    world, final = concluded
    others = [each for each in final.bookings if "0" not in each.lineup]
    after = world.play_out(replace(final, entries=final.entries[1:], bookings=others))
    assert len(after.bookings) > len(others)
    assert after.ending == StopReason.SETTLED or games_in(after) == 8000
