"""A second process, for work that an odd file can make endless.

Pygments' patterns and difflib both have such inputs. A thread could not be stopped, and would
hold up the site's other requests meanwhile.
"""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

from referee.basics.errors import HostError

Result = TypeVar("Result")
# With -P, a student's random.py in the current folder is never imported.
_COMMAND = (sys.executable, "-P", "-m", __name__)


class Helper:
    def __init__(self, seconds: float = 0) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.allow(seconds)

    def allow(self, seconds: float) -> None:
        """Sets the time that the next calls have between them."""
        self._seconds_left = seconds

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result | None:
        """The function's result, or None if the time is up."""
        if self._seconds_left <= 0:
            return None
        process = self._process = self._process or subprocess.Popen(
            _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert process.stdin and process.stdout
        is_late = threading.Event()

        def stop() -> None:
            is_late.set()
            process.kill()

        started = time.monotonic()
        timer = threading.Timer(self._seconds_left, stop)
        timer.start()
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            result: Result = pickle.load(process.stdout)
            return result
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            if is_late.is_set():
                return None
            raise HostError("The process that reads source code stopped.") from error
        finally:
            timer.cancel()
            timer.join()
            self._seconds_left -= time.monotonic() - started
            if is_late.is_set():
                self._close()

    def _close(self) -> None:
        if self._process:
            with suppress(OSError), self._process as process:
                process.kill()
        self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()


if __name__ == "__main__":
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        asked, given = pickle.load(sys.stdin.buffer)
        pickle.dump(asked(*given), sys.stdout.buffer)
        sys.stdout.buffer.flush()
