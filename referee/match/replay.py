"""Plays a saved game's moves through the rules."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from referee.games import Event, Game, RuleError, find_game
from referee.games.base import announced
from referee.games.chance import Chance
from referee.games.dealing import new_game
from referee.games.registry import NoSuchGame, is_plug_in
from referee.match.broken_rules import BrokenRules
from referee.match.editions import edition_of
from referee.match.records import DamagedGame, SavedGame
from referee.match.settlement import settle


class OtherRules(DamagedGame):
    """The record may be sound, but the rules that it was played under are not installed."""


class Step(NamedTuple):
    seat: int
    move: str
    event: Event | None


class Replay:
    """Plays a saved game again. `game` is the position, and `steps` advances it."""

    def __init__(self, record: SavedGame, rules: type[Game] | None = None) -> None:
        self.record = record
        self.rules = rules or _installed(record.game)
        self._blames_changes = rules is None
        players = len(record.seats)
        with self._explained():
            self.rules.check_size(players)
            self.options = self.rules.read_options(record.options)
            if Counter(record.deck) != Counter(self.rules.cards(players)):
                raise DamagedGame(f"the deck is not that of {record.game} for {players}")
            chance = Chance(record.chance)
            self.game = new_game(self.rules, players, record.deck, self.options, chance)

    def steps(self) -> Iterator[Step]:
        """Each move, once it has been made. Raises DamagedGame where the record can't be true."""
        with self._explained():
            for number, move in enumerate(self.record.moves, 1):
                seat = self.game.seat
                if move not in self.game.legal:
                    choices = ", ".join(self.game.legal[:20]) or "none, as the game was over"
                    raise DamagedGame(
                        f"move {number}, {move[:80]!r}, is illegal (legal: {choices})"
                    )
                yield Step(seat, move, announced(self.game, move))
            self._check_result()

    def check(self) -> None:
        """Plays all the moves. Raises DamagedGame if the record can't be true."""
        for _ in self.steps():
            pass

    def _check_result(self) -> None:
        record = self.record
        settlement = settle(record, self.game)
        last = len(record.moves)
        if settlement is None:
            raise DamagedGame(f"the game is not over after its last move, move {last}")
        if settlement.winners != sorted(record.winners):
            raise DamagedGame(
                f"after move {last} the winners are {settlement.winners}, not {record.winners}"
            )
        if record.edition.scale and settlement.scores != record.scores:
            raise DamagedGame(
                f"after move {last} the scores are {settlement.scores}, not {record.scores}"
            )

    @property
    def rules_have_changed(self) -> bool:
        """Whether today's rules are known to differ from those that it was played under."""
        try:
            options = self.rules.read_options(self.record.options)
            self.rules.check_size(len(self.record.seats))
            today = edition_of(self.rules, len(self.record.seats), options)
        except (RuleError, BrokenRules):
            return bool(self.record.edition.fingerprint)
        return not today.agrees_with(self.record.edition)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            why = str(error).partition("\n")[0].rstrip(".")
            if not isinstance(error, DamagedGame | RuleError | BrokenRules):
                why = f"the rules raised {type(error).__name__}: {why}"
            if self._blames_changes and self.rules_have_changed:
                raise OtherRules(
                    f"the rules of {self.record.game} have changed since it was played: {why}"
                ) from error
            if self._blames_changes and is_plug_in(self.rules):
                why += ". Either the record is damaged, or a rule that is seldom met has changed"
            raise DamagedGame(why) from error


def _installed(name: str) -> type[Game]:
    try:
        return find_game(name)
    except NoSuchGame as error:
        raise OtherRules(f"its game is not installed here: there is no game {name!r}") from error
    except RuleError as error:
        raise OtherRules(str(error).rstrip(".")) from error
