from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.tournament.ratings import outcome_of
from referee.tournament.stages import Entry, Final
from tests.support.stages import field, play_out, tally


def concluded(final):
    """The final when it is played out, and its standings have been made."""
    bookings = [*final.bookings, *play_out(final)]
    drawn = [
        replace(each, outcomes=[(outcome_of([(each.lineup, range(len(each.lineup)))]), each.games)])
        for each in bookings
    ]
    final = replace(final, bookings=drawn)
    return replace(final, settled=final.games_had)


def without(final, name):
    """As if that bot had been disqualified."""
    return replace(
        final,
        entries=[each for each in final.entries if each.name != name],
        bookings=[each for each in final.bookings if name not in each.lineup],
    )


@pytest.mark.parametrize(("seats", "budget"), [(2, None), (2, 1000), (2, 60), (4, 1000), (4, 24)])
def test_a_late_entry_gets_its_share_and_nobody_else_plays_without_it(seats, budget):
    guest = Entry("slow", is_guest=True)
    before = concluded(Final(entries=[guest, *field(12)], seats=seats, budget=budget))
    after = replace(before, entries=[*before.entries, Entry("late", "someone")])
    tables = play_out(after)
    assert all("late" in each.lineup for each in tables)
    assert tally(tables)[0]["late"] >= after.share.games > 0


def test_a_disqualification_among_pairs_is_made_up_by_no_games():
    assert play_out(without(concluded(Final(entries=field(8), seats=2, budget=560)), "bot3")) == []


def test_a_promised_match_with_a_bot_that_has_left_is_owed_again_without_it():
    final = Final(entries=field(5), seats=4, budget=8)
    promised = [replace(each, is_played=False) for each in play_out(final)]
    assert not list(replace(final, bookings=promised).owed())
    smaller = Final(entries=field(5)[1:], bookings=promised, seats=4, budget=8)
    assert any(not smaller.wants(each) for each in promised)
    assert len(tally([*smaller.counted_bookings, *play_out(smaller)])[0]) == 4


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    count=st.integers(3, 14),
    seats=st.integers(2, 5),
    budget=st.integers(1, 200),
    guests=st.integers(0, 2),
    data=st.data(),
)
def test_games_connect_everybody_whatever_the_budget_and_whoever_is_disqualified(
    count, seats, budget, guests, data
):
    entries = field(count) + [Entry(f"guest{each}", is_guest=True) for each in range(guests)]
    first = concluded(Final(entries=entries, seats=seats, budget=budget))
    second = concluded(without(first, data.draw(st.sampled_from(entries)).name))
    for final in (first, second):
        assert {each.name: each.group for each in final.standings()} == dict.fromkeys(
            final.names, 1
        )
        assert final.is_complete
