"""The game that a check plays, and the ways in which a check can end."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from random import Random

from referee.games import Card, Event, Game
from referee.games.chance import Chance
from referee.games.dealing import MOST_MOVES, defines, new_game
from referee.games.options import spell


class GameFlaw(AssertionError):
    """A check has failed."""


class SkippedCheck(UserWarning):
    """A check needs an optional part that the game lacks."""


class Trial:
    """One seeded game of random moves."""

    def __init__(
        self,
        rules: type[Game],
        players: int,
        seed: int,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.rules = rules
        self.players = players
        self.seed = seed
        self.random = Random(seed)
        self.chance_key = f"the key of trial {seed}"
        self.options = rules.read_options(options or {})
        self.deck = list(rules.cards(players))
        self.random.shuffle(self.deck)
        self.moves: list[tuple[int, str, Event | None]] = []

    @property
    def events(self) -> list[Event]:
        return [event for _, _, event in self.moves if event]

    def deal(self, deck: list[Card] | None = None, chance: Random | None = None) -> Game:
        chance = chance or Chance(self.chance_key)
        return new_game(self.rules, self.players, deck or self.deck, self.options, chance)

    def positions(self, *, most: int = 0) -> Iterator[Game]:
        """Each position with a move to make; with `most`, about that many, the first included."""
        self.moves = []
        self.game = game = self.deal()
        while game.winners is None:
            if len(self.moves) >= MOST_MOVES:
                raise self.flaw("The game does not end, and it must even if moves are random.")
            if not game.legal:
                raise self.flaw("There is no legal move, but `winners` is still None.")
            if not most or self.random.random() * (len(self.moves) + 1) < most / 4:
                yield game
            seat = game.seat
            move = self.random.choice(game.legal)
            self.moves.append((seat, move, game.play(move)))

    def play_out(self) -> Game:
        for _ in self.positions():
            pass
        return self.game

    def has(self, part: str) -> bool:
        return bool(self.deck) if part == "cards" else defines(self.rules, part)

    def setting(self) -> str:
        options = "".join(f", {name}={spell(value)}" for name, value in self.options.items())
        return f"{self.rules.name}, {self.players} players{options}, seed {self.seed}"

    def flaw(self, what: str, moves_made: int | None = None) -> GameFlaw:
        """Says what went wrong and when, which is by default after the latest move."""
        number = len(self.moves) if moves_made is None else moves_made
        when = "before the first move"
        if number:
            seat, move, _ = self.moves[number - 1]
            when = f"after move {number} (seat {seat}: {move!r})"
        return GameFlaw(f"{what}\nThis was in {self.setting()}, {when}.")


Check = Callable[[Trial], str | None]


def check(*needed_parts: str) -> Callable[[Check], Check]:
    """Skips a game that lacks a part, and tells in which trial the rules raised an exception."""

    def decorate(function: Check) -> Check:
        @wraps(function)
        def whole_check(trial: Trial) -> str | None:
            if missing := [part for part in needed_parts if not trial.has(part)]:
                reason = f"{trial.rules.name} has no `{missing[0]}`"
                message = f"{function.__name__} was skipped, because {reason}."
                warnings.warn(message, SkippedCheck, stacklevel=2)
                return reason
            try:
                return function(trial)
            except Exception as error:
                if not isinstance(error, GameFlaw):
                    error.add_note(f"This was in {trial.setting()}.")
                raise

        return whole_check

    return decorate
