"""One game, and what a fault does to it."""

from collections.abc import Mapping, Sequence
from random import Random

from referee.games import Event, Game
from referee.match.deals import Deal
from referee.match.faults import Fault
from referee.match.records import FaultRecord, SavedGame
from referee.match.rules import Rules
from referee.match.seat import Seat


def settle(record: SavedGame, game: Game) -> list[int] | None:
    """The winning seats once faults are taken into account, or None while play must go on."""
    faulted = {record.seats[fault["seat"]] for fault in record.faults}
    sound = [seat for seat, name in enumerate(record.seats) if name not in faulted]
    if faulted and len({record.seats[seat] for seat in sound}) <= 1:
        return sound
    if game.winners is None:
        return None
    return [seat for seat in game.winners if seat in sound] or sound


def new_record(rules: Rules, deal: Deal, names: list[str]) -> SavedGame:
    clock = {"move_ms": rules.move_ms, "reserve_ms": rules.reserve_ms}
    return SavedGame(rules.game, rules.options, deal.id, names, deal.seeds, deal.deck, clock=clock)


class Table:
    """Plays the game in `record` to its end, after any moves and faults that it already has.

    `seats` lacks the seats of faulted bots, and the referee moves for those at random.
    """

    def __init__(
        self, rules: type[Game], deal: Deal, record: SavedGame, seats: Mapping[int, Seat]
    ) -> None:
        self._deal = deal
        self._record = record
        self._seats = dict(seats)
        self._game = rules(len(record.seats), record.deck, record.options)
        self._events: list[Event] = list(filter(None, map(self._game.play, record.moves)))
        self._stand_in: Random | None = None

    def play(self) -> SavedGame:
        game = self._game
        record = self._record
        seats = self._seats
        events = self._events
        for number, each in seats.items():
            each.begin(number, record)
        stopped = bool(record.faults) and settle(record, game) is not None
        while game.winners is None and not stopped:
            seat = seats.get(game.seat)
            try:
                move = seat.choose(game, events) if seat else self._random_move(game.legal)
            except Fault as fault:
                self._remove_bot(game.seat, fault)
                stopped = settle(record, game) is not None
                continue
            record.moves.append(move)
            if event := game.apply(move):
                events.append(event)
        record.winners = settle(record, game) or []
        for each in seats.values():
            each.end(events, record.winners)
        return record

    def _remove_bot(self, seat: int, fault: Fault) -> None:
        add_fault(self._record, seat, fault)
        for other, name in enumerate(self._record.seats):
            if name == self._record.seats[seat]:
                self._seats.pop(other).stop()

    def _random_move(self, legal: Sequence[str]) -> str:
        self._stand_in = self._stand_in or Random(self._deal.stand_in_seed)
        return legal[int(self._stand_in.random() * len(legal))]


def add_fault(record: SavedGame, seat: int, fault: Fault) -> None:
    at = len(record.moves)
    record.faults.append(FaultRecord(seat=seat, kind=fault.kind.value, at=at, detail=fault.detail))
