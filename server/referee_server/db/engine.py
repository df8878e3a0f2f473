"""Connections, and the one rule for writing."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import orjson
from sqlalchemy import URL, Connection, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from referee.basics.errors import HostError, WrongSetUp
from referee_server.db.troubles import name_a_full_disk
from referee_server.settings import Settings

FILE_NAME = "referee.sqlite3"
_SQLITE_WAIT_SECONDS = 30
_SQLITE_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",
    "journal_size_limit = 67108864",
    "secure_delete = ON",  # or what is erased could still be read in the file
)
_POSTGRES_OPTIONS = {
    "client_encoding": "utf8",
    # Left to TCP, a host that vanishes would be waited for for a quarter of an hour or more.
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
_WRITERS_LOCK = 0x52454652
# A writer that freezes or loses its network is cut off, so it can't keep the lock.
_LOCK = (
    "SELECT set_config('idle_in_transaction_session_timeout', '15s', true),"
    f" pg_advisory_xact_lock({_WRITERS_LOCK})"
)
_DONT_WAIT_FOR_DISK = ", set_config('synchronous_commit', 'off', true)"
_NOW = {
    "sqlite": text("SELECT (julianday('now') - 2440587.5) * 86400"),
    "postgresql": text("SELECT extract(epoch FROM clock_timestamp())"),
}


class Database:
    def __init__(self, url: URL) -> None:
        is_sqlite = url.get_backend_name() == "sqlite"
        self.file = Path(url.database or "") if is_sqlite else None
        """None for PostgreSQL."""
        self.engine = create_engine(
            url if is_sqlite else url.set(drivername="postgresql+psycopg"),
            connect_args={"timeout": _SQLITE_WAIT_SECONDS} if is_sqlite else _POSTGRES_OPTIONS,
            pool_pre_ping=not is_sqlite,
            max_overflow=-1 if is_sqlite else 20,
            hide_parameters=True,  # an error would otherwise log a seed or a password's hash
            json_serializer=_as_json,
            json_deserializer=orjson.loads,
        )
        if is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)
            event.listen(
                self.engine, "handle_error", lambda of: self._reword(of.original_exception)
            )
        event.listen(self.engine, "begin", _begin)

    def _reword(self, error: BaseException) -> None:
        assert self.file
        name_a_full_disk(error, self.file.parent)

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(URL.create("sqlite", database=str(path)))

    @classmethod
    def of(cls, settings: Settings) -> Self:
        if not settings.database_url:
            return cls.at(settings.data / FILE_NAME)
        wrong = "REFEREE_DATABASE_URL should look like postgresql://user:password@host/name."
        try:
            url = make_url(settings.database_url)
        except (ArgumentError, ValueError) as error:
            raise WrongSetUp(wrong) from error
        if url.get_backend_name() not in ("sqlite", "postgres", "postgresql"):
            raise WrongSetUp(wrong)
        return cls(url)

    def use_write_ahead_log(self) -> None:
        """Switches SQLite's journal, waiting for any writer, which SQLite itself won't do here."""
        deadline = time.monotonic() + _SQLITE_WAIT_SECONDS
        with self.engine.connect() as wrapped:
            connection = wrapped.connection
            while True:
                try:
                    connection.cursor().execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        self._reword(error)
                        raise HostError(f"The database can't be used: {error}.") from error
                time.sleep(0.05)

    def session(self) -> Session:
        return Session(self.engine, expire_on_commit=False)

    def close(self) -> None:
        self.engine.dispose()


def _as_json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS).decode()


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # so that `_begin` decides
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    options = connection.get_execution_options()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writes") else "BEGIN")
    elif options.get("writes"):
        connection.exec_driver_sql(_LOCK + _DONT_WAIT_FOR_DISK if options["may_be_lost"] else _LOCK)


@contextmanager
def writing(db: Session, *, may_be_lost: bool = False) -> Iterator[Session]:
    """A short transaction with no other writer, on either database.

    So whatever is read inside it is still true at its end. Objects loaded before it are read
    afresh. Hash passwords and unpack archives outside it. If it `may_be_lost` in a crash,
    PostgreSQL lets the next writer in without waiting for the disk.
    """
    assert not (db.new or db.dirty or db.info.get("is_writing"))
    db.rollback()
    db.expire_all()
    try:
        db.info["is_writing"] = True
        db.connection(execution_options={"writes": True, "may_be_lost": may_be_lost})
        yield db
        db.commit()
    except BaseException:
        db.rollback()
        raise
    finally:
        db.info["is_writing"] = False


def now(db: Session) -> float:
    """The database's clock, the only one that all hosts agree on."""
    return float(db.scalar(_NOW[db.get_bind().dialect.name]))
