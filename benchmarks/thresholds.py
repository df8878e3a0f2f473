"""How often grading puts a simulated bot on the wrong side of a rubric's threshold."""

import argparse
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from referee.match.scoring import Scale
from referee.tournament.rubric import USUAL_MOST_GAMES
from referee.tournament.stages import Booking, Entry, Grading

PAIR = ("bot", "house")
USUAL_GAMES = 200
POINTS = Scale(low=-500, high=500, unit="points", mean=0, spread=50)
Game = Callable[[random.Random], float]


def wins(share: float) -> Game:
    return lambda luck: float(luck.random() < share)


def points_with_disasters(mean: float) -> Game:
    """One game in fifty costs 300 points."""
    return lambda luck: luck.gauss(mean + 6, 25) - 300 * (luck.random() < 0.02)


def graded(
    game: Game, threshold: float, scale: Scale | None, most_games: int, luck: random.Random
) -> Grading:
    grading = Grading(
        entries=[Entry("bot")],
        house=["house"],
        seats=2,
        scale=scale,
        games=USUAL_GAMES,
        seed="",
        thresholds={PAIR: [threshold]},
        most_games=most_games,
    )
    while owed := next(grading.owed(), None):
        totals = [game(luck) + game(luck) for _ in range(owed.deals)]
        booking = Booking(PAIR, owed.deals, True, first_deal=owed.first_deal, points_by_deal=totals)
        grading = replace(grading, bookings=[*grading.bookings, booking])
    return grading


def shares(
    game: Game, deserves: bool, threshold: float, scale: Scale | None, trials: int
) -> dict[str, float]:
    luck = random.Random(1)
    counts: Counter[str] = Counter()
    for _ in range(trials):
        plain = graded(game, threshold, scale, 0, luck).measures()[PAIR]
        found = graded(game, threshold, scale, USUAL_MOST_GAMES, luck).measures()[PAIR]
        is_flagged = found.straddles(threshold)
        counts["wrong, not flagged"] += (found.score >= threshold) != deserves and not is_flagged
        counts["flagged"] += is_flagged
        counts["wrong in a plain 200 games"] += (plain.score >= threshold) != deserves
        counts["games"] += found.games
    return {name: count / trials for name, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    cases: list[tuple[Callable[[float], Game], float, Scale | None, list[float]]] = [
        (wins, 0.6, None, [0.5, 0.55, 0.58, 0.5999, 0.6, 0.62, 0.65, 0.7]),
        (wins, 0.95, None, [0.9499, 0.95]),
        (points_with_disasters, 0, POINTS, [-5, -2, -0.001, 0, 2, 5]),
    ]
    for game, threshold, scale, truths in cases:
        for truth in truths:
            found = shares(game(truth), truth >= threshold, threshold, scale, trials)
            games = found.pop("games")
            said = "; ".join(f"{name} {share:.1%}" for name, share in found.items())
            print(f"{game.__name__} {truth:g}, needing {threshold:g}: {said}; {games:.0f} games")


if __name__ == "__main__":
    main()
