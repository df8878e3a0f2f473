"""Linux and macOS."""

import fcntl
import os
import select
import shlex
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

_IS_UNDER_NOHUP = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM] + ([] if _IS_UNDER_NOHUP else [signal.SIGHUP])
MOST_JOBS = 1024


@contextmanager
def stop_signals_held() -> Iterator[None]:
    """A child that starts in this block hears no stop signal until it releases them."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        release_stop_signals()


def release_stop_signals() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


def usual_cache() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "referee")
    with suppress(OSError):
        usual.mkdir(parents=True, exist_ok=True, mode=0o700)
        if usual.stat().st_uid == os.geteuid():
            return usual
    return Path(tempfile.gettempdir(), f"referee-cache-{os.geteuid()}")  # an account with no home


def is_ours(path: Path) -> bool:
    return path.lstat().st_uid == os.geteuid()


def try_lock(file: IO[Any]) -> bool:
    """Locks the file until it is closed, unless another thread or process has it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def try_process_lock(file: IO[Any]) -> bool:
    """Takes a lock that forked jobs don't inherit. Any later close of the same file drops it."""
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def rename(path: Path, target: Path) -> Path:
    return path.rename(target)


def remove_folder(folder: Path) -> None:
    """Removes as much of it as can be removed."""
    shutil.rmtree(folder, ignore_errors=True)


def advice_on(error: OSError) -> str:
    """What the system's own message leaves out."""
    return ""


def set_up_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def has_typed() -> bool:
    """Whether stdin has something to read, or has ended."""
    return bool(select.select([sys.stdin], [], [], 0)[0])


def as_typed(word: str) -> str:
    """One argument of a command that the user may paste into their shell."""
    return shlex.quote(word)
