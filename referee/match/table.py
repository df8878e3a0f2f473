"""One game, and what a fault does to it."""

from collections.abc import Mapping
from random import Random

from referee.games import Event, Game
from referee.games.base import announced
from referee.games.chance import Chance
from referee.games.dealing import MOST_MOVES, new_game, opening_length, opening_move
from referee.games.registry import is_plug_in
from referee.match.broken_rules import BrokenRules, blamed_on, broken, raised
from referee.match.deals import Deal
from referee.match.editions import OWN_CHANCE
from referee.match.faults import Fault
from referee.match.records import DamagedGame, FaultRecord, SavedGame
from referee.match.replay import Replay
from referee.match.rules import Rules
from referee.match.seat import Seat
from referee.match.settlement import settle


def new_record(rules: Rules, deal: Deal, names: list[str]) -> SavedGame:
    return SavedGame(
        rules.game,
        rules.options,
        deal.id,
        names,
        deal.seeds,
        deal.deck,
        clock={"move_ms": rules.move_ms, "reserve_ms": rules.reserve_ms},
        edition=rules.edition,
    )


class Table:
    """Plays the game in `record` to its end, after any moves and faults that it already has.

    `seats` lacks the seats of faulted bots, and the referee moves for those at random.
    """

    def __init__(
        self, rules: type[Game], deal: Deal, record: SavedGame, seats: Mapping[int, Seat]
    ) -> None:
        self._rules = rules
        self._deal = deal
        self._record = record
        self._seats = dict(seats)
        self._chance = Chance(deal.chance_key)
        self._events: list[Event] = []
        self._stand_in: Random | None = None

    def play(self) -> SavedGame:
        record = self._record
        seats = self._seats
        events = self._events
        game = self._opened()
        for number, each in seats.items():
            each.begin(number, record)
        stopped = bool(record.faults) and self._is_settled(game)
        while game.winners is None and not stopped:
            if not game.legal or len(record.moves) >= MOST_MOVES:
                what = "had not ended the game" if game.legal else "gave no move and no winners"
                raise broken(record.game, what, record.moves)
            seat = seats.get(game.seat)
            try:
                move = seat.choose(game, events) if seat else self._random_move(game)
            except Fault as fault:
                self._remove_bot(game.seat, fault)
                stopped = self._is_settled(game)
                continue
            record.moves.append(move)
            try:  # `blamed_on` would cost as much as a quick game's move
                if event := announced(game, move):
                    events.append(event)
            except (Exception, SystemExit) as error:
                raise raised(record.game, error, record.moves) from error
        with blamed_on(record.game, record.moves):
            self._close(game)
            for each in seats.values():
                each.end(events, record.winners)
        return record

    def _opened(self) -> Game:
        """The game after the moves that the record has, and after any random opening."""
        record = self._record
        with blamed_on(record.game, record.moves):
            game = new_game(
                self._rules, len(record.seats), record.deck, record.options, self._chance
            )
            self._events += filter(None, map(game.play, record.moves))
            if length := opening_length(self._rules, record.options):
                rng = Chance(self._deal.opening_key)
                while len(record.moves) < length and game.winners is None:
                    record.moves.append(opening_move(game, rng))
                    self._events += filter(None, [game.play(record.moves[-1])])
        return game

    def _is_settled(self, game: Game) -> bool:
        with blamed_on(self._record.game, self._record.moves):
            return settle(self._record, game) is not None

    def _close(self, game: Game) -> None:
        record = self._record
        settlement = settle(record, game)
        assert settlement
        record.winners, record.scores = settlement
        if self._chance.draws:
            record.chance = self._deal.chance_key
            record.tosses = self._chance.tosses
        if is_plug_in(self._rules):
            _require_replay(self._rules, record)

    def _remove_bot(self, seat: int, fault: Fault) -> None:
        add_fault(self._record, seat, fault)
        for other, name in enumerate(self._record.seats):
            if name == self._record.seats[seat]:
                self._seats.pop(other).stop()

    def _random_move(self, game: Game) -> str:
        if game.seat not in range(len(self._record.seats)):
            raise broken(game.name, f"asked the seat {game.seat!r} to move", self._record.moves)
        self._stand_in = self._stand_in or Random(self._deal.stand_in_seed)
        return game.legal[int(self._stand_in.random() * len(game.legal))]


def _require_replay(rules: type[Game], record: SavedGame) -> None:
    """Rules may use chance of their own so rarely that the fingerprint's games missed it."""
    try:
        Replay(record, rules).check()
    except DamagedGame as error:
        raise BrokenRules(
            f"The rules of {record.game} use chance of their own. When a game was played again,"
            f" {error}. {OWN_CHANCE}"
        ) from error


def add_fault(record: SavedGame, seat: int, fault: Fault) -> None:
    at = len(record.moves)
    record.faults.append(FaultRecord(seat=seat, kind=fault.kind.value, at=at, detail=fault.detail))
