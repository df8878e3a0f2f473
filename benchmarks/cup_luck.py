"""How often a cup's figure for luck misleads, and how often the better bot wins a tie."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

import numpy as np

from referee.tournament.stages import Booking
from referee.tournament.stages.ties import Tie
from tests.support.scored_simulation import GAMES, Poker

LEVELS = (0.01, 0.05, 0.2, 0.5)
CARD_LUCK = 0.6
"""The chance that a game goes by its deal's own luck, as in statistics.py."""
Play = Callable[[np.random.Generator, np.ndarray], np.ndarray]
"""From whether the first bot is there to what is won there, by deal, rotation and side."""


def wins(lead_in_elo: float = 0) -> Play:
    def play(rng: np.random.Generator, is_first: np.ndarray) -> np.ndarray:
        deals, rotations, sides = is_first.shape
        goes_by_cards = rng.random((deals, rotations, 1)) < CARD_LUCK
        cards, fresh = rng.gumbel(size=(deals, 1, sides)), rng.gumbel(size=is_first.shape)
        form = np.where(goes_by_cards, cards, fresh) + is_first * lead_in_elo * np.log(10) / 400
        return form == form.max(axis=2, keepdims=True)

    return play


def points(game: Poker) -> Play:
    return lambda rng, is_first: game.scores(rng, np.zeros(is_first.shape), is_first)


def played_tie(play: Play, seats: int, deals: int, rng: np.random.Generator) -> Tie:
    tie = Tie(bots=("first", "second"), favourite=0, seats=seats, deals=deals, seed="", bookings=[])
    places = np.array([np.roll(range(seats), rotation) for rotation in range(seats)])
    bookings = []
    for owed in tie.owed():
        is_first = (np.array(owed.lineup) == "first")[places]
        won = play(rng, np.broadcast_to(is_first, (owed.deals, seats, seats)))
        totals = np.stack([won[:, places == place].sum(axis=1) for place in range(seats)], axis=1)
        booking = Booking(owed.lineup, owed.deals, True, seed="", first_deal=owed.first_deal)
        bookings.append(replace(booking, totals_by_deal=totals.tolist()))
    return replace(tie, bookings=bookings)


def main(trials: int) -> None:
    rng = np.random.default_rng(1)
    equals = [("wins", wins(), 2, deals) for deals in (10, 50, 200)]
    equals += [("wins", wins(), seats, 50) for seats in (3, 4)]
    equals += [(name, points(GAMES[name]), 2, 50) for name in ("heavy tails", "rare disasters")]
    for name, play, seats, deals in equals:
        ties = [played_tie(play, seats, deals, rng) for _ in range(trials)]
        figures = [tie.luck() for tie in ties]
        shares = (f"{fmean(each <= level for each in figures):.1%}" for level in LEVELS)
        favourite = fmean(tie.result.winner == 0 for tie in ties)
        print(f"{name}, {seats} seats, {deals} deals: at most {LEVELS} in {', '.join(shares)};")
        print(f"  the better seed wins {favourite:.1%}", flush=True)
    for lead in (20, 50, 100):
        for deals in (10, 50, 200):
            ties = [played_tie(wins(lead), 2, deals, rng) for _ in range(trials)]
            better = fmean(tie.result.winner == 0 for tie in ties)
            print(f"{lead} Elo better, {deals} deals: wins {better:.0%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    main(parser.parse_args().trials)
