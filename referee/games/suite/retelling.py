"""Makes a trial's moves again with other cards, and follows what one seat is told."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from referee.games import Card, Game
from referee.games.suite.differences import frozen
from referee.games.suite.swapping import CardOrigin, Swap, TracingChance
from referee.games.suite.trial import Trial

_MOST_EXTRA_QUESTIONS = 100


class Telling(NamedTuple):
    moves_made: int
    told: str


class Retelling:
    """With other cards, other seats may be asked more or fewer questions that nobody hears."""

    def __init__(
        self,
        trial: Trial,
        legal_lists: list[list[str]],
        watcher: int,
        swap: Swap,
        deck: list[Card] | None = None,
    ) -> None:
        self._trial = trial
        self._legal_lists = legal_lists
        self._watcher = watcher
        self._is_real = not swap and not deck
        self.chance = TracingChance(trial.chance_key, deck or trial.deck, swap)
        self.game = trial.deal(self.chance.deck, self.chance)
        self.heard_extra: tuple[int, int, str] | None = None
        """When a seat that was not asked in the real game had to answer aloud, which, and how."""

    def tellings(self) -> Iterator[Telling]:
        """The view before each move that the watcher hears of, and then its event.

        It stops early if the real moves can't be made with these cards.
        """
        for number, (mover, move, event) in enumerate(self._trial.moves):
            if not event and mover != self._watcher:
                self._repeat_silent_move(number)
                continue
            if not self._go_on_until(partial(self._is_due, mover, move), aloud_at=number):
                return
            legal = self.game.legal if mover == self._watcher else None
            yield Telling(number, frozen({"view": self.game.view(self._watcher), "legal": legal}))
            if move not in self.game.legal:
                return
            yield Telling(number + 1, frozen({"event": self.game.play(move) or None}))

    def unseen_by_each(self) -> list[set[CardOrigin]]:
        seats = range(self._trial.players)
        return [self.chance.origins_of(self.game.places(seat)[1]) for seat in seats]

    def _is_due(self, mover: int, move: str, game: Game) -> bool:
        return game.seat == mover and (mover == self._watcher or move in game.legal)

    def _repeat_silent_move(self, number: int) -> None:
        mover, move, _ = self._trial.moves[number]
        if self._is_real:
            self.game.apply(move)
            return

        def silent_move(game: Game) -> str | None:
            """The real move, or else one like it, and by choice one with a card swapped in."""
            if game.seat != mover:
                return None
            alike = [each for each in game.legal if _shape(each) == _shape(move)]
            alike.sort(key=lambda each: (each != move, each in self._legal_lists[number]))
            return next((each for each in alike if _is_silent(game, each)), None)

        if self._go_on_until(lambda game: silent_move(game) is not None):
            self.game.apply(silent_move(self.game) or move)

    def _go_on_until(self, is_reached: Callable[[Game], bool], aloud_at: int | None = None) -> bool:
        """Answers extra questions on the way there. If there is no way, nothing changes."""
        ahead = self.game
        answers: list[str] = []
        heard = self.heard_extra
        while ahead.winners is not None or not is_reached(ahead):
            is_stuck = ahead.winners is not None or ahead.seat == self._watcher
            if is_stuck or len(answers) > _MOST_EXTRA_QUESTIONS:
                return False
            choices = [move for move in ahead.legal if _is_silent(ahead, move)]
            if (
                not choices
                and aloud_at is not None
                and ahead.seat != self._trial.moves[aloud_at][0]
            ):
                choices = [move for move in ahead.legal if self._shows_no_card(ahead, move)]
                heard = heard or (aloud_at, ahead.seat, "".join(choices))
            if len(choices) != 1:  # with a choice of answers, a difference could be due to ours
                return False
            ahead = ahead.copy()
            ahead.apply(choices[0])
            answers.append(choices[0])
        for answer in answers:
            self.game.apply(answer)
        self.heard_extra = heard
        return True

    def _shows_no_card(self, game: Game, move: str) -> bool:
        after = game.copy()
        after.apply(move)
        mover = game.seat
        return all(
            len(after.places(seat)[1]) == len(game.places(seat)[1])
            for seat in range(self._trial.players)
            if seat != mover
        )


def _shape(move: str) -> tuple[list[str], int]:
    words = move.split()
    return words[:-1][:1], len(words)


def _is_silent(game: Game, move: str) -> bool:
    return game.move_is_sealed or not game.copy().apply(move)
