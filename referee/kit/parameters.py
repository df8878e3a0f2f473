"""A bot's parameters are the arguments of its `choose` that have defaults."""

import inspect
from collections.abc import Mapping
from numbers import Integral, Real

from referee.games.options import TRUTH
from referee.kit.turn import Chooser


class BadParameter(ValueError):
    """The bot has no such parameter, or the value is of the wrong kind."""


def checked_parameters(bot: Chooser, given: Mapping[str, object]) -> dict[str, object]:
    """The values to call the bot with, each of the same kind as its default."""
    arguments = inspect.signature(bot).parameters.values()
    known = {each.name: each for each in arguments if each.default is not each.empty}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in arguments)
    values = dict(given)
    for name, value in given.items():
        if name in known:
            values[name] = _like_default(known[name], value)
        elif not takes_any:
            hint = f"To add it, give the bot's function a default: def choose(turn, {name}=...)."
            raise BadParameter(
                f"The bot has no parameter {name}. "
                + (f"It has {', '.join(known)}." if known else hint)
            )
    return values


def _like_default(argument: inspect.Parameter, value: object) -> object:
    default = argument.default
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if isinstance(default, bool):
        if str(value).lower() in TRUTH:
            return TRUTH[str(value).lower()]
        wanted = "true or false"
    elif isinstance(default, float) or argument.annotation in (float, "float"):
        if is_number:
            return float(str(value))
        wanted = "a number"
    elif isinstance(default, int):
        if is_number and isinstance(value, Integral):
            return int(value)
        wanted = "a whole number"
    elif isinstance(default, str):
        if isinstance(value, str | int):  # not a fraction, since 1.10 has become 1.1 by now
            return value if isinstance(value, str) else str(value).lower()
        wanted = "text"
    else:
        return value
    raise BadParameter(
        f"The parameter {argument.name} must be {wanted}, as its default {default!r} is,"
        f" and not {value!r}."
    )
