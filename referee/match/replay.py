"""Plays a saved game's moves through the rules."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from referee.games import Event, Game, RuleError, find_game
from referee.match.records import DamagedGame, SavedGame
from referee.match.table import settle


class Step(NamedTuple):
    seat: int
    move: str
    event: Event | None


class Replay:
    """Plays a saved game again. `game` is the position, and `steps` advances it."""

    def __init__(self, record: SavedGame) -> None:
        self.record = record
        players = len(record.seats)
        try:
            self.rules: type[Game] = find_game(record.game)
            self.rules.check_size(players)
            self.options = self.rules.read_options(record.options)
        except RuleError as error:
            raise DamagedGame(str(error).rstrip(".")) from error
        if Counter(record.deck) != Counter(self.rules.cards(players)):
            raise DamagedGame(f"the deck is not that of {record.game} for {players}")
        self.game = self.rules(players, record.deck, self.options)

    def steps(self) -> Iterator[Step]:
        """Each move, once it has been made. Raises DamagedGame where the record can't be true."""
        for number, move in enumerate(self.record.moves, 1):
            seat = self.game.seat
            if move not in self.game.legal:
                choices = ", ".join(self.game.legal[:20]) or "none, as the game was over"
                raise DamagedGame(f"move {number}, {move[:80]!r}, is illegal (legal: {choices})")
            yield Step(seat, move, self.game.apply(move))
        winners = settle(self.record, self.game)
        last = len(self.record.moves)
        if winners is None:
            raise DamagedGame(f"the game is not over after its last move, move {last}")
        if winners != sorted(self.record.winners):
            raise DamagedGame(
                f"after move {last} the winners are {winners}, not {self.record.winners}"
            )
