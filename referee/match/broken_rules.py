"""What goes wrong inside a game's own code. It is never a bot's fault."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from referee.basics.errors import HostError

_LAST_FRAMES = 8


class BrokenRules(HostError):
    pass


def broken(game: str, what: str, moves: Sequence[str] = ()) -> BrokenRules:
    """`what` goes on from "The rules of the game"."""
    latest = ", ".join(map(repr, moves[-3:]))
    when = f" at move {len(moves):,} (the latest: {latest})" if moves else ""
    return BrokenRules(
        f"The rules of {game} {what}{when}. The mistake is in the game's code, not in any bot."
    )


def raised(game: str, error: BaseException, moves: Sequence[str] = ()) -> BrokenRules:
    lines = traceback.format_exception(error, limit=-_LAST_FRAMES, chain=False)
    summary = broken(game, f"raised {type(error).__name__}", moves)
    return BrokenRules(f"{summary}\n{''.join(lines).rstrip()}")


@contextmanager
def blamed_on(
    game: str, moves: Sequence[str] = (), *, but_not: type[Exception] = BrokenRules
) -> Iterator[None]:
    """For a block that runs only the game's code."""
    try:
        yield
    except (BrokenRules, but_not):
        raise
    except (Exception, SystemExit) as error:
        raise raised(game, error, moves) from error
