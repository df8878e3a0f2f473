"""A backup is one SQLite file, whatever the site runs on, so migrations apply to it as well."""

import sqlite3
from pathlib import Path

from sqlalchemy import Connection, func, insert, select, text, update
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from referee_server.db import Base, Database, Match, User, Worker, now, writing
from referee_server.db.schema import migrate, revision_of
from referee_server.services.refusals import Refused
from referee_server.settings import Settings

_TABLES = [table for table in Base.metadata.sorted_tables if table.name != "workers"]
_LARGE_ROWS = ("chunks", "match_games", "private_parts", "round_robins")


def _copy(source: Connection, target: Connection) -> None:
    for table in _TABLES:
        at_once = 8 if table.name in _LARGE_ROWS else 1000
        rows = source.execute(select(table).execution_options(yield_per=at_once))
        for batch in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in batch])


def back_up(database: Database, path: Path) -> None:
    """From one snapshot, so the server may go on running."""
    path.touch(0o600)
    backup = Database.at(path)
    try:
        migrate(backup)
        with database.engine.connect() as source, backup.engine.begin() as target:
            if not database.is_sqlite:
                source.execution_options(isolation_level="REPEATABLE READ")
            _copy(source, target)
    finally:
        backup.engine.dispose()


def restore(database: Database, settings: Settings, copy: Path, *, replace: bool) -> None:
    """From a copy of the backup, since it is migrated. The site changes whole or not at all."""
    backup = Database.at(copy)
    try:
        _check(backup)
        migrate(backup)
        with backup.engine.connect() as source, database.session() as db, writing(db):
            _require_free(db, settings, replace=replace)
            if not database.is_sqlite:
                db.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            for table in reversed(_TABLES):
                db.execute(table.delete())
            _copy(source, db.connection())
            running = update(Match).filter_by(state="running")
            db.execute(running.values(state="waiting", lease=None, held_until=0))
            if not database.is_sqlite:
                _move_sequences_on(db)
    finally:
        backup.engine.dispose()


def _require_free(db: Session, settings: Settings, *, replace: bool) -> None:
    if db.scalar(select(Worker.name).where(Worker.seen_at > now(db) - settings.lease_seconds)):
        raise Refused("This site is running. Stop it, wait half a minute, and try again.")
    if db.scalar(select(User.id).limit(1)) and not replace:
        raise Refused("This site has users already. To discard all that it holds, add --replace.")


def _move_sequences_on(db: Session) -> None:
    for table in _TABLES:
        if "id" in table.c:
            following = func.coalesce(func.max(table.c.id), 0) + 1
            sequence = func.pg_get_serial_sequence(table.name, "id")
            db.execute(select(func.setval(sequence, following, False)))


def _check(backup: Database) -> None:
    try:
        with backup.engine.connect() as connection:
            is_whole = connection.scalar(text("PRAGMA integrity_check")) == "ok"
        is_whole = is_whole and bool(revision_of(backup))
    except (DatabaseError, sqlite3.DatabaseError):
        is_whole = False
    if not is_whole:
        raise Refused("That file is not a Referee backup, or it is damaged. Nothing was changed.")
