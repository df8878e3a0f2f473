"""Plays a stage out with no bots: what it owes is booked as played."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from referee.tournament.stages import Booking, Entry


def field(count):
    return [Entry(f"bot{number}", owner=number) for number in range(count)]


def played(pairing, **result):
    booking = Booking(
        pairing.lineup,
        pairing.deals,
        is_played=True,
        seconds_each=[0.1] * len(pairing.lineup),
        seed=pairing.seed,
        first_deal=pairing.first_deal,
    )
    return replace(booking, **result)


def play_out(stage):
    """The matches that it still owes. Once they are played, it must owe no more."""
    bookings = list(map(played, stage.owed()))
    assert replace(stage, bookings=[*stage.bookings, *bookings]).is_complete
    return bookings


def tally(bookings):
    """The games of each bot, and of each pair."""
    games = Counter()
    met = Counter()
    for each in bookings:
        games.update(dict.fromkeys(each.lineup, each.games))
        met.update(dict.fromkeys(combinations(sorted(each.lineup), 2), each.games))
    return games, met
