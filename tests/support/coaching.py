"""Saved games between functions, and their analysis, with no process started."""

from referee.coach.analysis import analyse
from referee.coach.casebook import casebook_of
from referee.coach.picks import Picks
from referee.games import find_game
from referee.kit.greedy import greedy
from referee.kit.turn import Clock, Seating, Turn
from referee.match.deals import Deal, seating
from referee.match.rules import Rules
from referee.match.seat import Seat
from referee.match.table import Table, new_record
from tests.support import bots


class FunctionSeat(Seat):
    def __init__(self, bot):
        self.bot = bot

    def begin(self, seat, record):
        teams = record.edition.teams_at(len(record.seats))
        rules = find_game(record.game)
        self.seating = Seating(record.game, rules, record.options, teams, seat, record.seeds[seat])

    def choose(self, game, events):
        news = events[len(self.seating.history) :]
        return self.bot(Turn(self.seating, news, game.view(game.seat), game.legal, Clock(100, 0)))


def games_against_greedy(game, bot, games, seed="0", players=None):
    """Seated as `referee match` would seat them. The bot's name is "ours"."""
    rules = Rules.checked(game, {}, players)
    teams = rules.edition.teams_at(rules.players)
    records = []
    for number in range(games):
        deal = Deal(find_game(game), rules.players, seed, number // 2)
        sides = seating(2, len(teams), number // 2, number % 2)
        is_ours = {seat: not sides[side] for side, team in enumerate(teams) for seat in team}
        names = ["ours" if is_ours[seat] else "greedy" for seat in range(rules.players)]
        seats = {seat: FunctionSeat(bot if ours else greedy) for seat, ours in is_ours.items()}
        records.append(Table(find_game(game), deal, new_record(rules, deal, names), seats).play())
    return records


def in_process(book):
    return lambda experiments: [experiment.run(book) for experiment in experiments]


def analysed(records, playouts, bot="ours", seed=""):
    games = dict(enumerate(records, 1))
    picks = Picks(bot)
    for number, record in games.items():
        picks.add(number, record)
    book = casebook_of(games, bot)
    return analyse(book, picks, in_process(book), playouts, seed)


def save(records, path):
    path.write_bytes(b"".join(record.as_line() for record in records))
    return path


ENDS_EARLY = bots.source(
    turn="legal = message['legal']; reply['move'] = 'end' if 'end' in legal else legal[0]"
)
"""A bot's source for Battle, which never attacks."""
