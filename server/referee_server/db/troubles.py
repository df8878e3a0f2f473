"""What a database's errors mean."""

import sqlite3
import tempfile
from pathlib import Path

from referee.basics.errors import NO_ROOM
from referee.basics.units import MB

_SQLITE_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SQLITE_STORAGE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
# A table or a column that is missing, a table's file that is, and damaged data or indexes.
_POSTGRES_DAMAGE = ("42P01", "42703", "58P01", "XX001", "XX002")
_POSTGRES_DISK_FULL = "53100"


def _original(error: BaseException) -> BaseException:
    return getattr(error, "orig", None) or error


def _sqlite_code(error: BaseException) -> int:
    """SQLite's code for the error. The lowest byte gives its kind."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def cause_of(error: BaseException) -> str:
    """The error on one line, without the statement that SQLAlchemy adds."""
    return " ".join(str(_original(error)).split())


def is_damage(error: BaseException) -> bool:
    """Whether the data is at fault, and not the disk, the network or another writer."""
    error = _original(error)
    return (
        _sqlite_code(error) in _SQLITE_DAMAGE
        or getattr(error, "sqlstate", "") in _POSTGRES_DAMAGE
        or str(error).startswith("Could not decode to UTF-8")  # Python's own, which has no code
    )


def is_disk_full(error: BaseException) -> bool:
    error = _original(error)
    return (
        getattr(error, "errno", None) in NO_ROOM
        or getattr(error, "sqlstate", "") == _POSTGRES_DISK_FULL
        or _sqlite_code(error) == sqlite3.SQLITE_FULL
    )


def has_room(folder: Path) -> bool:
    """Whether a small file can be written. A disk's free space takes no account of quotas."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(MB))
    except OSError as error:
        return error.errno not in NO_ROOM
    return True


def name_a_full_disk(error: BaseException, folder: Path) -> None:
    """SQLite often calls it "disk I/O error" or "unable to open database file". Reword those."""
    if not isinstance(error, sqlite3.Error) or _sqlite_code(error) not in _SQLITE_STORAGE:
        return
    if is_disk_full(error) or not has_room(folder):
        error.args = (f"the disk is full: there is no space left on the one that holds {folder}",)
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
