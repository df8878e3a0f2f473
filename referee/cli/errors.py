"""Turns what can go wrong into one sentence and an exit status."""

import errno
import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from referee.basics.errors import NO_ROOM, BadBot, HostError, WrongSetUp
from referee.basics.system import system
from referee.basics.text import printable

FAILED = 1
WRONG_CALL = 2
UNDECIDED = 3
HOST_FAILED = 4
INTERRUPTED = 130
_CLEAN_UP_SECONDS = 10
_WRONG_PATH = (errno.ENOENT, errno.EACCES, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG)


class Failure(click.ClickException):
    def __init__(self, message: object, status: int = WRONG_CALL) -> None:
        super().__init__(printable(str(message)))
        self.exit_code = status  # type: ignore[misc]


def interrupt_on_stop_signals() -> None:
    """Each ends a command with its clean-up, which a further one may end only if it is stuck."""
    deaf_until = -math.inf

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        if time.monotonic() > deaf_until:
            deaf_until = time.monotonic() + _CLEAN_UP_SECONDS
            raise KeyboardInterrupt

    for number in system.STOP_SIGNALS:
        signal.signal(number, interrupt)


def not_installed(cause: object) -> Failure:
    return Failure(
        f"Referee is not fully installed: {cause}. After updating its files, install it again."
        " Run `make install` in its folder, or the pip command that you first used."
    )


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        raise Failure(error.format_message()) from error
    except (BadBot, WrongSetUp) as error:
        raise Failure(error) from error
    except HostError as error:
        raise Failure(error, HOST_FAILED) from error
    except ImportError as error:
        raise not_installed(error) from error
    except BrokenPipeError:
        raise  # click ends quietly when the reader has gone
    except OSError as error:
        status = WRONG_CALL if error.errno in _WRONG_PATH else HOST_FAILED
        place = f"{error.filename}: " if error.filename else ""
        advice = " The disk is full." if error.errno in NO_ROOM else system.advice_on(error)
        raise Failure(f"{place}{error.strerror or error}.{advice}", status) from error
    except KeyboardInterrupt:
        raise click.exceptions.Exit(INTERRUPTED) from None
    except ValueError as error:
        from referee.games import RuleError  # here, so that `referee --help` needn't load them
        from referee.match.records import DamagedGame

        if isinstance(error, RuleError | DamagedGame):
            raise Failure(error, WRONG_CALL if isinstance(error, RuleError) else FAILED) from error
        raise
