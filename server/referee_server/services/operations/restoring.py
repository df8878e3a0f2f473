"""Fills a stopped site from a backup, even one whose own database is damaged."""

import logging
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select, text, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from referee_server.db import (
    Base,
    Database,
    Heartbeat,
    Match,
    MatchState,
    User,
    is_damage,
    now,
    writing,
)
from referee_server.db.schema import migrate, revision_of
from referee_server.services.operations.backups import TABLES, copy_rows, damaged_parts, listed
from referee_server.services.operations.folder_lock import stopped_site
from referee_server.services.operations.founding import EmptiedDatabase, open_database
from referee_server.services.refusals import Refused
from referee_server.services.site_settings import setting
from referee_server.settings import Settings

log = logging.getLogger(__name__)


def restore(settings: Settings, copy: Path, *, replace: bool, despite_damage: bool) -> None:
    """Replaces the site, wholly or not at all. The backup is copied first, to be migrated."""
    with closing(Database.at(copy)) as backup, stopped_site(settings):
        _require_whole(backup, despite_damage=despite_damage)
        if _is_damaged(settings):
            if not replace:
                raise Refused("This site's database is damaged. To replace it, add --replace.")
            _clear_away(settings)
        with closing(open_database(settings)) as database:
            _fill(database, backup, settings, replace=replace)


def _fill(database: Database, backup: Database, settings: Settings, *, replace: bool) -> None:
    with backup.engine.connect() as source, database.session() as db, writing(db):
        _require_free(db, settings, replace=replace)
        if not database.file:
            db.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        for table in reversed(TABLES):
            db.execute(table.delete())
        copy_rows(source, db.connection())
        running = update(Match).filter_by(state=MatchState.RUNNING)
        db.execute(running.values(state=MatchState.WAITING, lease=None, held_until=0))
        if not database.file:
            _move_sequences_on(db)


def _can_be_read(database: Database) -> bool:
    """Whether every row of the database can be read. Its own errors go to the caller."""
    with database.engine.connect() as connection:
        if database.file and connection.scalar(text("PRAGMA integrity_check")) != "ok":
            return False
        try:
            for table in Base.metadata.sorted_tables:
                for _ in connection.execute(select(table).execution_options(yield_per=50)):
                    pass
        except (ValueError, TypeError, KeyError):  # a cell no longer has the right form
            return False
    return True


def _require_whole(backup: Database, *, despite_damage: bool) -> None:
    refusal = Refused("That file is not a Referee backup, or it is damaged. Nothing was changed.")
    try:
        if not revision_of(backup):
            raise refusal
        migrate(backup)
        with backup.session() as db:
            if not _can_be_read(backup) or db.execute(text("PRAGMA foreign_key_check")).first():
                raise refusal
            if not setting(db, "secret_key"):
                raise Refused("That backup holds no site. Nothing was changed.")
            damaged = damaged_parts(db)
    except DBAPIError as error:
        if is_damage(error):
            raise refusal from error
        raise
    if damaged and not despite_damage:
        raise Refused(
            f"That backup is damaged: {listed(damaged)} can't be read. Nothing was changed. If you"
            " have no better backup, add --despite-damage to restore all the rest."
        )
    if damaged:
        log.warning("Restoring all but %s.", ", ".join(damaged))


def _is_damaged(settings: Settings) -> bool:
    try:
        with closing(open_database(settings)) as database:
            return not _can_be_read(database)
    except EmptiedDatabase:
        return True
    except DBAPIError as error:
        if is_damage(error):
            return True
        raise


def _clear_away(settings: Settings) -> None:
    """Empties the database. SQLite's old files are kept beside the new, for an expert to read."""
    with closing(Database.of(settings)) as database:
        if file := database.file:
            kept = file.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}.sqlite3")
            for ending in ("-wal", "-shm", "-journal", ""):
                if Path(f"{file}{ending}").exists():
                    Path(f"{file}{ending}").rename(f"{kept}{ending}")
            log.info("The damaged database is kept as %s.", kept)
        else:
            with database.session() as db, writing(db):
                if db.scalar(select(func.to_regclass(Heartbeat.__tablename__))):
                    _require_stopped(db, settings)
                names = ", ".join([*Base.metadata.tables, "alembic_version"])
                db.execute(text(f"DROP TABLE IF EXISTS {names} CASCADE"))


def _require_stopped(db: Session, settings: Settings) -> None:
    """Refuses if any part of the server is running, on this host or another."""
    if db.scalar(
        select(Heartbeat.name).where(Heartbeat.seen_at > now(db) - settings.lease_seconds)
    ):
        raise Refused("This site is running. Stop it, wait half a minute, and try again.")


def _require_free(db: Session, settings: Settings, *, replace: bool) -> None:
    _require_stopped(db, settings)
    if db.scalar(select(User.id).limit(1)) and not replace:
        raise Refused("This site has users already. To discard all that it holds, add --replace.")


def _move_sequences_on(db: Session) -> None:
    for table in TABLES:
        if "id" in table.c:
            following = func.coalesce(func.max(table.c.id), 0) + 1
            sequence = func.pg_get_serial_sequence(table.name, "id")
            db.execute(select(func.setval(sequence, following, False)))
