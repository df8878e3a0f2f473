"""Games of points and of partners between bots of known strength. A deal's games share its luck."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from referee.match.deals import seating
from referee.match.scoring import Scale, result_of
from referee.tournament.ratings import outcome_of, rate
from referee.tournament.ratings.fit import ELO
from referee.tournament.ratings.scores import magnification
from referee.tournament.sequential import SequentialTestOfScores, Verdict

SCALE = Scale(-5000, 5000, "chips", mean=0, spread=30)
PARTNERS = ((0, 2), (1, 3))


def heavy_tails(rng, shape):
    """Student's t with three degrees of freedom, whose fourth moment is infinite."""
    return 5 * rng.standard_t(3, shape)


def rare_disasters(rng, shape):
    """Small gains most of the time, and one game in twenty loses them all. The mean is 0."""
    return np.where(rng.random(shape) < 0.05, -38, 2) + rng.normal(0, 2, shape)


class Poker(NamedTuple):
    """Chips change hands. The first bot's own luck is `luck_of_first`."""

    sides: int = 2
    luck_of_first: object = heavy_tails
    card_luck: float = 2
    teams: tuple = ()

    def scores(self, rng, edges, is_first, cards=None):
        """For arrays of deals, rotations and sides."""
        if cards is None:
            cards = self.cards(rng, len(edges))
        own = np.where(
            is_first, self.luck_of_first(rng, edges.shape), heavy_tails(rng, edges.shape)
        )
        won = edges + cards + own
        return np.clip(won - won.mean(axis=2, keepdims=True), SCALE.low, SCALE.high)

    def cards(self, rng, deals):
        return self.card_luck * heavy_tails(rng, (deals, 1, self.sides))

    def elo_of(self, edge):
        share = edge / ((self.sides - 1) * SCALE.width)
        return ELO * magnification(SCALE, self.sides) * self.sides * share


GAMES = {
    "heavy tails": Poker(),
    "rare disasters": Poker(luck_of_first=rare_disasters),
    "four seats": Poker(sides=4),
    "partners": Poker(teams=PARTNERS),
}


def _tables(rng, bots, sides, deals):
    """The bot on each side, by deal and rotation."""
    orders = np.array([seating(sides, sides, 0, rotation) for rotation in range(sides)])
    return np.array([rng.permutation(bots)[:sides][orders] for _ in range(deals)])


def _result(teams, bots, scores, winner):
    side_of = {seat: side for side, team in enumerate(teams) for seat in team}
    sides = [side_of[seat] for seat in sorted(side_of)] or range(len(bots))
    winners = [seat for seat, side in enumerate(sides) if side == winner]
    by_seat = [scores[side] for side in sides] if scores else []
    return result_of([str(bots[side]) for side in sides], winners, by_seat, teams, "")


def coverage_of_scores(game, bots, deals, trials):
    """How often the intervals hold the true Elo, and the true mean score."""
    rng = np.random.default_rng([bots, game.sides, deals])
    held_elo, held_mean = [], []
    for _ in range(trials):
        edges = rng.normal(0, 2, bots)
        tables = _tables(rng, bots, game.sides, deals)
        scores = game.scores(rng, edges[tables], tables == 0)
        expected = edges[tables] - edges[tables].mean(axis=2, keepdims=True)
        outcomes = Counter(
            outcome_of(
                _result(game.teams, table, each, each.index(max(each)))
                for table, each in zip(*deal, strict=True)
            )
            for deal in zip(tables.tolist(), scores.tolist(), strict=True)
        )
        for each in rate(outcomes.items(), scale=SCALE).standings():
            bot = int(each.name)
            elo = 1500 + game.elo_of(edges[bot] - edges.mean())
            held_elo.append(each.interval[0] <= elo <= each.interval[1])
            low, high = each.mean_score.interval
            held_mean.append(low <= expected[tables == bot].mean() <= high)
    return np.mean(held_elo), np.mean(held_mean)


def coverage_of_partners(bots, deals, trials):
    """In a game that one pair of partners wins. A team keeps its luck in most of a deal's games."""
    rng = np.random.default_rng([bots, deals])
    held = []
    for _ in range(trials):
        strengths = rng.normal(0, 100 / ELO, bots)
        tables = _tables(rng, bots, 2, deals)
        kept, fresh = rng.gumbel(size=(deals, 1, 2)), rng.gumbel(size=(deals, 2, 2))
        luck = np.where(rng.random((deals, 2, 1)) < 0.6, kept, fresh)
        winners = (strengths[tables] + luck).argmax(axis=2)
        outcomes = Counter(
            outcome_of(_result(PARTNERS, table, [], won) for table, won in zip(*deal, strict=True))
            for deal in zip(tables.tolist(), winners.tolist(), strict=True)
        )
        truth = 1500 + ELO * (strengths - strengths.mean())
        for each in rate(outcomes.items()).standings():
            held.append(each.interval[0] <= truth[int(each.name)] <= each.interval[1])
    return np.mean(held)


def leads(rng, game, edge, deals):
    """The new and the old bot's mean scores in each deal, as `referee compare` seats them."""
    is_ours = np.broadcast_to(np.eye(game.sides, dtype=bool), (deals, game.sides, game.sides))
    cards = game.cards(rng, deals)
    new = game.scores(rng, edge * is_ours, is_ours, cards)[is_ours].reshape(deals, -1).mean(axis=1)
    if game.sides == 2:
        return new, -new
    old = game.scores(rng, 0 * is_ours, False, cards)[is_ours].reshape(deals, -1).mean(axis=1)
    return new, old


def usual_edge(game):
    """The edge that `referee compare` looks for by default: a tenth of the spread of a lead."""
    new, old = leads(np.random.default_rng(0), game, 0, 400_000)
    lead_of_an_edge = 1 if game.sides == 2 else 1 - 1 / game.sides
    return 0.1 * np.std(new - old) / lead_of_an_edge


def share_called_better(game, edge, trials, high=None):
    rng = np.random.default_rng([game.sides, trials, round(1000 * edge)])
    better = 0
    for _ in range(trials):
        test = SequentialTestOfScores(0, high, game.sides == 2, scale=SCALE, sides=game.sides)
        while test.verdict == Verdict.UNDECIDED:
            shares = 1 / game.sides + np.array(leads(rng, game, edge, 256)) / (
                (game.sides - 1) * SCALE.width
            )
            for new, old in shares.T.tolist():
                test.add(new, old)
                if test.verdict != Verdict.UNDECIDED:
                    break
        better += test.verdict == Verdict.BETTER
    return better / trials
