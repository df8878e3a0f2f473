"""The check on a game's own encoding."""

import json
from numbers import Real

from referee.games import Game, RuleError
from referee.games.encoding import Encoding, own_encoding
from referee.games.suite.trial import Trial, check


@check()
def encoding_is_sound(trial: Trial) -> str | None:
    kind = own_encoding(trial.rules)
    if kind is None:
        return f"{trial.rules.name} has no `encoding` that is a subclass of `Encoding`"
    encoding = kind(trial.players, trial.options)
    for name in ("action_count", "observation_size"):
        size = getattr(encoding, name, None)
        if not isinstance(size, int) or size < 1:
            raise trial.flaw(f"The encoding's `{name}` is {size!r}, and must be 1 or more.")
    try:
        for game in trial.positions(most=60):
            for seat in {game.seat, trial.random.randrange(trial.players)}:
                _require_sound(trial, encoding, game, seat)
        for seat in range(trial.players):
            _require_sound(trial, encoding, trial.game, seat)
    except RuleError as error:
        raise trial.flaw(str(error)) from None
    return None


def _require_sound(trial: Trial, encoding: Encoding, game: Game, seat: int) -> None:
    told = json.dumps([game.view(seat), trial.events, game.legal if seat == game.seat else []])
    encoded = encoding.encode(seat, *json.loads(told))
    for number in set(encoded.observation):
        if not (isinstance(number, Real) and -1 <= float(number) <= 1):
            raise trial.flaw(
                f"Seat {seat}'s observation has {number!r} at place"
                f" {encoded.observation.index(number)}. Each must be a number from -1 to 1."
            )
    fresh = type(encoding)(trial.players, trial.options)
    if fresh.encode(seat, *json.loads(told)) != encoded:
        raise trial.flaw(
            "A new encoding gave other numbers for the same position. One encoding serves many"
            " seats and games, so it must remember nothing and draw nothing at random."
        )
