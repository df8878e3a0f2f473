"""A backup is one SQLite file, whatever the site runs on, so migrations apply to it as well."""

import hashlib
import zlib
from contextlib import closing
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, Table, insert, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from referee_server.db import Base, Bot, Database, MatchGames, Private, Version, is_damage
from referee_server.db.schema import is_current, migrate, revision_of
from referee_server.services.entries import files
from referee_server.services.refusals import Refused
from referee_server.services.site_settings import setting


def _kept(metadata: MetaData) -> list[Table]:
    return [table for table in metadata.sorted_tables if table.name != "workers"]


TABLES = _kept(Base.metadata)
_LARGE_ROWS = ("chunks", "match_games", "private_parts", "stages")
_HEADER = b"SQLite format 3\0"
_WRITE_AHEAD = b"\2\2"
"""Bytes 18 and 19 of a site's own database. A backup has no write-ahead log."""


def copy_rows(source: Connection, target: Connection, tables: list[Table] = TABLES) -> None:
    for table in tables:
        at_once = 8 if table.name in _LARGE_ROWS else 1000
        rows = source.execute(select(table).execution_options(yield_per=at_once))
        for batch in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in batch])


def tables_in(backup: Database) -> list[Table]:
    if is_current(backup):
        return TABLES
    older = MetaData()
    older.reflect(backup.engine)
    older.remove(older.tables["alembic_version"])
    for table in older.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):  # or an empty cell would become JSON's null
                column.type = JSON(none_as_null=bool(column.nullable))
    return _kept(older)


def back_up(database: Database, path: Path) -> list[str]:
    """Copies one snapshot of a site, which may be running. Returns what is damaged in it.

    The copy is in the site's own format, so that the release which made the site can restore it.
    """
    path.touch(0o600)
    with closing(Database.at(path)) as backup:
        migrate(backup, revision_of(database) or "head")
        tables = tables_in(backup)
        with database.engine.connect() as source, backup.engine.begin() as target:
            if not database.file:
                source.execution_options(isolation_level="REPEATABLE READ")
            copy_rows(source, target, tables)
        with backup.session() as db:
            return damaged_parts(db)


def require_replaceable(path: Path, database: Database) -> None:
    """A backup may replace only an earlier backup of the same site."""
    if database.file and str(path.resolve()).startswith(str(database.file.resolve())):
        raise Refused(f"{path} is the site's own. Choose another name.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    theirs = _secret_key_in(path)
    with database.session() as db:
        if theirs == setting(db, "secret_key"):
            return
    what = "a backup of another site" if theirs else "not a whole Referee backup"
    raise Refused(
        f"{path} is {what}, so it is not overwritten. Name another file, or remove this one first."
    )


def _secret_key_in(path: Path) -> str | None:
    """The secret key in a backup. Each site has its own, so it tells whose backup this is."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        header = file.read(20)
    if not header.startswith(_HEADER) or header.endswith(_WRITE_AHEAD):
        return None
    try:
        with closing(Database.at(path)) as backup, backup.session() as db:
            return setting(db, "secret_key")
    except DBAPIError as error:
        if is_damage(error):
            return None
        raise


def damaged_parts(db: Session) -> list[str]:
    """The uploads, games and logs that no longer fit their checksums. SQLite keeps none."""
    damaged = []
    # Only columns that every format has are read.
    uploads = select(Version.id, Version.upload, Bot.name).join(Version.bot)
    for version in db.execute(uploads.where(Version.upload != "").order_by(Version.id)).all():
        digest = hashlib.sha256()
        for chunk in files.read(db, version.upload):
            digest.update(chunk)
        if digest.hexdigest() != version.upload:
            damaged.append(f"the upload of version {version.id} ({version.name})")
    for what, query in (
        ("games", select(MatchGames.match_id, MatchGames.packed)),
        ("logs", select(Private.match_id, Private.logs).where(Private.logs.is_not(None))),
    ):
        for match_id, packed in db.execute(query.execution_options(yield_per=8)):
            try:
                zlib.decompress(packed or b"")
            except zlib.error:
                damaged.append(f"the {what} of match {match_id}")
    return damaged


def listed(parts: list[str]) -> str:
    more = f" and {len(parts) - 5:,} more" if len(parts) > 5 else ""
    return ", ".join(parts[:5]) + more
