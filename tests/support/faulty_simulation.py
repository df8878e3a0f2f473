"""Matches in which a bot faults at random, under the real rule for forfeits."""

from referee.match.forfeits import Forfeits
from referee.match.records import SavedGame
from referee.tournament.ratings import outcome_of, rate


def game(seats, winners, faulty=None, **fault):
    faults = (
        [{"seat": seats.index(faulty), "kind": "crash", "at": 0, "detail": "", **fault}]
        if faulty
        else []
    )
    return SavedGame("battle", {}, "", seats, [], [], winners=winners, faults=faults)


def rated_match(rng, fault_rate, fault_seconds, deals=200):
    """Between equal bots, one of which faults at random, in the passes that a real match has."""
    forfeits = Forfeits()
    by_deal = [[] for _ in range(deals)]
    for each_pass in (0, 1):
        for number, games in enumerate(by_deal):
            seats = ["flaky", "sound"][:: -1 if (number + each_pass) % 2 else 1]
            if forfeits.faults:
                record = game(seats, [seats.index("sound")], "flaky", forfeit=True)
            elif rng.random() < fault_rate:
                record = game(seats, [seats.index("sound")], "flaky")
            else:
                record = game(seats, [rng.randrange(2)])
            forfeits.count(record, fault_seconds)
            games.append(record.result())
    return rate([(outcome_of(games), 1) for games in by_deal]).difference("flaky", "sound")
