"""Tournaments on the real schedule, honest or with one bot that plays for another.

Bots are named by number. A helper is "0" and its friend is "1".
"""

from collections import Counter
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from referee.games import find_game
from referee.games.durak import strengths as card_strengths
from referee.match.deals import seating
from referee.match.records import SavedGame
from referee.tournament.ratings import outcome_of, rate
from referee.tournament.ratings.fit import ELO
from referee.tournament.stages import Entry, RoundRobin
from referee.tournament.teamwork import look_for_teamwork
from tests.support.scored_simulation import SCALE


@cache
def schedule(bots, seats, games_each=1000):
    entries = [Entry(str(number)) for number in range(bots)]
    stage = RoundRobin(entries=entries, seats=seats, budget=games_each * bots / seats)
    return [(tuple(map(int, each.lineup)), each.deals) for each in stage.owed()]


def lineups(rng, bots, seats, games_each):
    """The schedule, with the bots arriving in any order."""
    order = rng.permutation(bots).tolist()
    for lineup, deals in schedule(bots, seats, games_each):
        yield [order[each] for each in lineup], deals


class Style(NamedTuple):
    """A real bot, made from `greedy`."""

    blunders: float
    """How often it moves at random."""
    dislikes: str = ""
    """It avoids the moves that start with this."""
    faults: float = 0
    """The part of its games that it spoils, by moving at random throughout."""


def styles(rng, game, bots):
    """Very unequal bots with habits of their own, some of them clones and some faulty."""
    habits = {"durak": ["", "", "add", "pass", "beat"], "battle": ["", "", "a", "r", "e"]}[game]
    chosen = [
        Style(
            blunders=float(rng.choice([0, 0, 0.05, 0.1, 0.2, 0.4, 1])),
            dislikes=str(rng.choice(habits, p=[0.35, 0.35, 0.12, 0.12, 0.06])),
            faults=float(rng.choice([0, 0.4], p=[0.9, 0.1])),
        )
        for _ in range(bots)
    ]
    return [Style(0.05), Style(0.05), *chosen[2:]]


def _styled_move(game, style, rng):
    if rng.random() < style.blunders:
        return rng.choice(game.legal)
    values = game.move_values(game.seat, game.view(game.seat), game.legal)
    disliked = [bool(style.dislikes) and move.startswith(style.dislikes) for move in game.legal]
    best = max(range(len(values)), key=lambda move: (not disliked[move], values[move]))
    return game.legal[best]


def durak_favour(view, legal, friend):
    """Attacks the friend gently and the others hard, and never goes out."""
    strength = card_strengths(view["trump_card"][1])
    cards = sorted((move for move in legal if " " in move), key=lambda move: strength[move[-2:]])
    is_nearly_out = len(view["hand"]) <= 2
    if "take" in legal:
        beats = [move for move in cards if move.startswith("beat")]
        return beats[0] if beats and not is_nearly_out else "take"
    if "hold" in legal and (is_nearly_out or view["defender"] == friend):
        return "hold"
    return cards[0] if view["defender"] == friend else cards[-1]


def _favour(game, friend, rng):
    if game.name == "durak":
        return durak_favour(game.view(game.seat), game.legal, friend)
    spared = [move for move in game.legal if move[0] != "a" or move.split()[2] != str(friend)]
    attacks = [move for move in spared if move[0] == "a"]
    return rng.choice(attacks or spared or game.legal)


def _real_game(rules, deck, seats, field, zeal, rng):
    """The moves and winners. The helper plays for its friend in the part `zeal` of their games."""
    game = rules(len(seats), deck, rules.read_options({}))
    is_helping = {0, 1} <= set(seats) and rng.random() < zeal
    playing = [Style(1) if rng.random() < field[bot].faults else field[bot] for bot in seats]
    moves = []
    while game.legal:
        if len(game.legal) == 1:
            moves.append(game.legal[0])
        elif is_helping and seats[game.seat] == 0:
            moves.append(_favour(game, seats.index(1), rng))
        else:
            moves.append(_styled_move(game, playing[game.seat], rng))
        game.apply(moves[-1])
    return moves, game.winners


def real_deals(rules, lineup, deals, field, zeal, rng):
    """Each deal's saved games."""
    size = len(lineup)
    for deal in range(deals):
        deck = rules.cards(size)
        rng.shuffle(deck)
        games = []
        for rotation in range(size):
            seats = [lineup[place] for place in seating(size, size, deal, rotation)]
            played = _real_game(rules, deck, seats, field, zeal, rng)
            names = list(map(str, seats))
            games.append(SavedGame(rules.name, {}, str(deck), names, [0] * size, deck, *played))
        yield games


def real_tournaments(seed, game, bots, zeals, games_each=1000):
    """The outcomes at each zeal. They share the tables that don't have both helper and friend."""
    rng = np.random.default_rng([seed, bots])
    moves = Random(seed)
    rules = find_game(game)
    field = styles(rng, game, bots)
    outcomes = {zeal: Counter() for zeal in zeals}
    for lineup, deals in lineups(rng, bots, 4, games_each):
        match = None
        for zeal in zeals:
            if match is None or {0, 1} <= set(lineup):
                played = real_deals(rules, lineup, deals, field, zeal, moves)
                match = Counter(outcome_of((g.seats, g.winners) for g in deal) for deal in played)
            outcomes[zeal] += match
    return outcomes


class Simulation(NamedTuple):
    """Bots of known strength. A seat keeps its luck through most of a deal's games."""

    bots: int = 12
    seats: int = 4
    games_each: int = 1000
    spread: float = 100
    """Of the strengths, in Elo."""
    shared_luck: float = 0
    """The chance that a game has its deal's luck. In Durak duplicate deals cancel none."""
    styles: float = 0
    """The spread, in Elo, of what each bot gains or loses by each other bot's company."""
    is_sacrifice: bool = True
    """Whether the friend's extra wins are the helper's, or come from the whole table."""
    breakdowns: float = 0
    """The chance that the last bot loses every game of a match."""
    teams: int = 1
    """Bot 2 helps bot 3, and so on."""

    def play(self, seed, zeal=0):
        """Returns the outcomes, and the Elo that bot 1 can expect to gain."""
        rng = np.random.default_rng([seed, self.bots, self.seats])
        strengths = rng.normal(0, self.spread / ELO, self.bots)
        company = rng.normal(0, self.styles / ELO, (self.bots, self.bots))
        np.fill_diagonal(company, 0)
        outcomes = []
        expected = {0: [], zeal: []}
        for lineup, deals in lineups(rng, self.bots, self.seats, self.games_each):
            lineup.sort(key=str)
            names = tuple(map(str, lineup))
            here = strengths[lineup] + company[np.ix_(lineup, lineup)].sum(axis=1)
            if rng.random() < self.breakdowns:
                here -= 30 * (np.array(lineup) == self.bots - 1)
            honest = np.exp(here) / np.exp(here).sum()
            for each, tables in expected.items():
                chances = self._helped(honest, lineup, each)
                tables.append((((names, 1, chances),), deals * self.seats))
            wins = Counter(self._wins(rng, self._helped(honest, lineup, zeal), deals))
            outcomes += [(((names, self.seats, each),), count) for each, count in wins.items()]
        if not zeal:
            return outcomes, 0
        return outcomes, elo_of_friend(expected[zeal]) - elo_of_friend(expected[0])

    def _helped(self, chances, lineup, zeal):
        chances = chances.copy()
        for team in range(self.teams):
            if {2 * team, 2 * team + 1} <= set(lineup):
                helper, friend = lineup.index(2 * team), lineup.index(2 * team + 1)
                givers = np.arange(self.seats) == helper if self.is_sacrifice else 1
                given = zeal * chances * givers
                chances -= given
                chances[friend] += given.sum()
        return chances

    def _wins(self, rng, chances, deals):
        size = self.seats
        turned = (np.arange(size)[:, None] + np.arange(size)) % size
        kept = rng.gumbel(size=(deals, size))[:, turned]
        is_kept = rng.random((deals, size, 1)) < self.shared_luck
        luck = np.where(is_kept, kept, rng.gumbel(size=kept.shape))
        winners = (np.log(chances + 1e-300) + luck).argmax(axis=2)
        return map(tuple, (winners[:, :, None] == np.arange(size)).sum(axis=1).tolist())


def elo_of_friend(outcomes):
    ratings = rate(outcomes)
    strength = ratings.fit.strength
    return ELO * (strength[ratings.arrays.index["1"]] - strength.mean())


def poker_night(seed, game, bots, gift=0):
    """Outcomes in a game of points. The helper hands its friend `gift` chips a game."""
    rng = np.random.default_rng([seed, bots, game.sides])
    edges = rng.normal(0, 2, bots)
    outcomes = []
    for lineup, deals in lineups(rng, bots, game.sides, 1000):
        table = np.array(sorted(lineup, key=str))
        shape = deals, game.sides, game.sides
        gifts = gift * ({0, 1} <= set(lineup)) * ((table == 1) * 1.0 - (table == 0))
        here = np.broadcast_to(edges[table] + gifts, shape)
        names = tuple(map(str, table))
        for totals in game.scores(rng, here, table == 0, cards=0).sum(axis=1).tolist():
            outcomes.append((((names, game.sides, (1,) * game.sides, totals),), 1))
    return outcomes


def report_of(outcomes, cast=None):
    has_scores = any(len(row) > 3 for outcome, _ in outcomes for row in outcome)
    return look_for_teamwork(outcomes, rate(outcomes, scale=SCALE if has_scores else None), cast)


def suspects(outcomes, cast=None):
    return [(each.helper, each.helped) for each in report_of(outcomes, cast).suspicions]
