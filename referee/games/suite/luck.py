"""Checks that all luck comes from the deal, and that nobody can learn it."""

import random
from typing import Any

from referee.games import Game
from referee.games.chance import Chance
from referee.games.suite.differences import difference, everything, frozen
from referee.games.suite.trial import Trial, check

_ADVICE = "Take all luck from the deck or from `self.chance`, and keep no state outside the game."


def state_of_chance(game: Game) -> tuple[Any, ...] | None:
    """None if the game uses the name `chance` for something of its own."""
    chance = game._dealt_chance
    return chance.getstate() if isinstance(chance, Chance) else None


@check()
def games_repeat(trial: Trial) -> None:
    if list(trial.rules.cards(trial.players)) != list(trial.rules.cards(trial.players)):
        raise trial.flaw("`cards` must give the same cards in the same order every time.")
    callers_state = random.getstate()
    try:
        _play_twice(trial)
    finally:
        random.setstate(callers_state)


def _play_twice(trial: Trial) -> None:
    random.seed(1)
    untouched = random.getstate()
    record = [_told_to_mover(game) for game in trial.positions()]
    record.append(everything(trial.game, trial.players))
    after_first = random.getstate()

    def compare(moves_made: int, first: str, second: str) -> None:
        if first != second:
            raise trial.flaw(
                "The same deck, chance and moves gave two different games:"
                f" {difference(first, second)}. {_ADVICE}",
                moves_made,
            )

    random.seed(2)
    game = trial.deal()
    events = []
    for number, (_, move, _) in enumerate(trial.moves):
        compare(number, record[number], _told_to_mover(game))
        events.append(game.play(move))
    compare(len(events), record[-1], everything(game, trial.players))
    for number, (first, second) in enumerate(zip(trial.moves, events, strict=True), 1):
        compare(number, frozen({"event": first[2]}), frozen({"event": second}))
    # Rules that seed the module from the deck leave it the same both times, and do repeat.
    if after_first not in (untouched, random.getstate()):
        raise trial.flaw(f"The rules drew from the `random` module during this game. {_ADVICE}")


def _told_to_mover(game: Game) -> str:
    return frozen({"seat": game.seat, "legal": game.legal, "view": game.view(game.seat)})


@check()
def copies_are_independent(trial: Trial) -> None:
    def require_same(one: str, other: str, what: str) -> None:
        if one != other:
            raise trial.flaw(f"{what}: {difference(one, other)}.")

    for game in trial.positions(most=10):
        before = everything(game, trial.players)
        chance_before = state_of_chance(game)
        twin = game.copy()
        spare = game.copy()
        require_same(before, everything(twin, trial.players), "A copy differs from its game")
        if state_of_chance(twin) != chance_before:
            raise trial.flaw("A copy does not draw the same chance as its game.")
        moves: list[str] = []
        while twin.legal and len(moves) < 30:
            moves.append(trial.random.choice(twin.legal))
            twin.play(moves[-1])
        after = everything(game, trial.players)
        require_same(before, after, "Playing a copy changed the game. Before and after")
        if state_of_chance(game) != chance_before:
            raise trial.flaw(
                "Playing a copy drew from the game's own chance. Use `self.chance` each time, and"
                " don't keep it under another name."
            )
        for move in moves:
            if move in spare.legal:
                spare.play(move)
        require_same(
            everything(twin, trial.players),
            everything(spare, trial.players),
            "Two copies share something or have luck of their own, since the same moves part them",
        )


@check()
def chance_stays_secret(trial: Trial) -> None:
    def require_no_key(told: object, name: str, moves_made: int | None = None) -> None:
        if trial.chance_key in frozen(told):
            raise trial.flaw(
                f"{name} holds the key of `chance`, from which a bot can work out every draw.",
                moves_made,
            )

    for game in trial.positions(most=40):
        for seat in range(trial.players):
            require_no_key(game.view(seat), f"Seat {seat}'s view")
    for number, (_, _, event) in enumerate(trial.moves, 1):
        require_no_key(event, "The event", number)
