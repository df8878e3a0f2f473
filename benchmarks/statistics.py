"""How often intervals hold the truth, and how often the sequential test errs."""

from tests.support.simulation import coverage, sequential_errors

for bots, seats, deals in ((2, 2, 100), (8, 2, 400), (4, 4, 100), (8, 4, 300), (2, 2, 10)):
    share = coverage(bots, seats, deals, trials=8000 // bots)
    print(f"{bots} bots, {seats} seats, {deals} deals: intervals cover {share:.1%}", flush=True)
for seats in (2, 4):
    (false, deals), (true, _) = (sequential_errors(seats, elo, 4000) for elo in (0, 20))
    print(
        f"{seats} seats: false better {false:.1%}, missed {1 - true:.1%}, about {deals:.0f} deals"
    )
