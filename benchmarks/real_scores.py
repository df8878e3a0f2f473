"""How often intervals hold the truth in real games of points, resampled from a bank of deals."""

from random import Random

from referee.games.dealing import teams_of
from referee.games.points import side_of
from referee.kit import finished_game
from referee.kit.greedy import greedy
from referee.match.editions import edition_of
from referee.match.scoring import result_of
from referee.tournament.ratings import outcome_of, rate
from tests.support.examples import Hearts, Spades

BANK = 3000
TRIALS = 2000


def careless(turn):
    return turn.random.choice(turn.legal) if turn.random.random() < 0.1 else greedy(turn)


def _deal(rules, edition, seed):
    teams = teams_of(rules, 4)
    for first in (0, 1):
        bots = [(greedy, careless)[(side_of(teams, seat) + first) % 2] for seat in range(4)]
        game = finished_game(rules, bots, seed=seed)
        names = [bot.__name__ for bot in bots]
        yield result_of(names, game.winners, game.scores, edition.teams, "")


def main() -> None:
    for rules in (Hearts, Spades):
        edition = edition_of(rules, 4, rules.read_options({}))
        bank = [(outcome_of(_deal(rules, edition, seed)), 1) for seed in range(BANK)]
        truth = rate(bank, scale=edition.scale).difference("greedy", "careless").elo
        rng = Random(0)
        for deals in (100, 400):
            samples = (rate(rng.choices(bank, k=deals), scale=edition.scale) for _ in range(TRIALS))
            intervals = [each.difference("greedy", "careless").interval for each in samples]
            held = sum(low <= truth <= high for low, high in intervals) / TRIALS
            print(f"{rules.name}, {deals} deals: intervals cover {held:.1%}", flush=True)


if __name__ == "__main__":
    main()
