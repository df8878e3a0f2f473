"""How often intervals hold the truth, and how often the sequential test errs."""

from tests.support import scored_simulation as scored
from tests.support.simulation import coverage, sequential_errors

INTERVALS = 8000


def games_of_wins() -> None:
    for bots, seats, deals in ((2, 2, 100), (8, 2, 400), (4, 4, 100), (8, 4, 300), (2, 2, 10)):
        share = coverage(bots, seats, deals, trials=INTERVALS // bots)
        print(f"{bots} bots, {seats} seats, {deals} deals: intervals cover {share:.1%}", flush=True)
    for seats in (2, 4):
        false, deals = sequential_errors(seats, 0, 4000)
        true, _ = sequential_errors(seats, 20, 4000)
        print(f"{seats} seats: false better {false:.1%}, missed {1 - true:.1%}, {deals:.0f} deals")


def games_of_points_and_partners() -> None:
    for name, game in scored.GAMES.items():
        for bots, deals in ((game.sides, 100), (8, 400)):
            elo, mean = scored.coverage_of_scores(game, bots, deals, INTERVALS // bots)
            print(f"{name}, {bots} bots, {deals} deals: Elo {elo:.1%}, mean score {mean:.1%}")
        false = scored.share_called_better(game, 0, 2000)
        true = scored.share_called_better(game, scored.usual_edge(game), 2000)
        print(f"{name}: false better {false:.1%}, missed {1 - true:.1%}", flush=True)
    for bots, deals in ((2, 100), (8, 400)):
        share = scored.coverage_of_partners(bots, deals, INTERVALS // bots)
        print(f"partners who win or lose, {bots} bots, {deals} deals: Elo {share:.1%}")


if __name__ == "__main__":
    games_of_points_and_partners()
    games_of_wins()
