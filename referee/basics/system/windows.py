"""Windows. `posix.py` says what each function is for."""

import _winapi
import ctypes
import msvcrt
import os
import re
import shutil
import signal
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
MOST_JOBS = 60  # Windows waits for at most 63 pipes at once

_LOCKED_BYTE = 2**40  # far past the end, since nobody else can read a locked byte
_SCAN_SECONDS = 5
_LONGEST_PATH = 247  # for a folder; a file's may be 12 more


@contextmanager
def stop_signals_held() -> Iterator[None]:
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)  # children inherit this
    try:
        yield
    finally:
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)


def release_stop_signals() -> None:
    """Jobs stay deaf to Ctrl-C, which would break their waits. Their parent tells them to stop."""


def is_running(pid: int) -> bool:
    import psutil  # slow to load, and seldom needed

    return psutil.pid_exists(pid)


def usual_cache() -> Path:
    return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "referee")


def is_ours(path: Path) -> bool:
    return True  # the usual folder is private, and bots here are trusted with all our files


def try_lock(file: IO[Any]) -> bool:
    descriptor = file.fileno()
    place = os.lseek(descriptor, 0, os.SEEK_CUR)
    os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
    try:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    except PermissionError:
        return False
    finally:
        os.lseek(descriptor, place, os.SEEK_SET)
    return True


try_process_lock = try_lock


def rename(path: Path, target: Path) -> Path:
    """Waits for a virus scanner, which opens new files and so holds their folders in place."""
    deadline = time.monotonic() + _SCAN_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return path.rename(target)
        time.sleep(0.05)
    return path.rename(target)


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # read-only files, which Git and Go make, can't be deleted as they are
        with suppress(OSError):
            for path in folder.rglob("*"):
                path.chmod(stat.S_IWRITE)
        shutil.rmtree(folder, ignore_errors=True)


def advice_on(error: OSError) -> str:
    if len(str(error.filename)) > _LONGEST_PATH:
        return (
            " That path may be too long for Windows. Use fewer folders, or set REFEREE_CACHE to a"
            r" short one such as C:\referee."
        )
    if isinstance(error, PermissionError):
        return " If another program, such as Excel, has it open, close it there."
    return ""


def set_up_streams() -> None:
    """Pipes and files would otherwise be in the machine's code page, which lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    if sys.stdin and not sys.stdin.isatty():  # PowerShell may begin with a byte-order mark
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # type: ignore[union-attr]


def has_typed() -> bool:
    if sys.stdin.isatty():
        return msvcrt.kbhit()
    try:
        return _winapi.PeekNamedPipe(msvcrt.get_osfhandle(sys.stdin.fileno()))[0] != 0
    except OSError:  # a file, or a pipe that has ended
        return True


def as_typed(word: str) -> str:
    """Double quotes are the only ones that both cmd.exe and PowerShell know."""
    return word if re.fullmatch(r"[\w.:/\\=+-]+", word) else '"' + word.replace('"', '""') + '"'
