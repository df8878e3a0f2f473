"""Opens a site's database at start: checks it, migrates it, and fills it the first time."""

import logging
import secrets
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.orm import Session

from referee.basics.errors import WrongSetUp
from referee.match.rules import Rules
from referee_sandbox.cache import Cache
from referee_server.db import Database, Setting, writing
from referee_server.db.schema import known_revision_of, migrate
from referee_server.services.operations.contest_setup import found_contest
from referee_server.services.operations.folder_lock import founding
from referee_server.services.refusals import Refused
from referee_server.services.site_settings import setting
from referee_server.settings import Settings

log = logging.getLogger(__name__)


class EmptiedDatabase(Refused):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"The database {file} is damaged: it is empty, and there is no site in it. Bring the"
            " site back with `referee admin restore FILE --replace`, or remove the empty file to"
            " begin a new site."
        )


def cache_of(settings: Settings) -> Cache:
    return Cache(settings.data / "cache")


def open_database(settings: Settings) -> Database:
    """Opens and migrates the database, or makes an empty one. It adds no contests."""
    settings.made_data()
    database = Database.of(settings)
    if database.file:
        _make_file_once(settings, database, database.file)
        migrate(database)
        database.use_write_ahead_log()
    else:
        _require_utf8(database)
        migrate(database)
    return database


def _make_file_once(settings: Settings, database: Database, file: Path) -> None:
    """Makes SQLite's file under a lock, so that no other process finds it half made."""
    if file.exists() and file.stat().st_size:
        return
    with founding(settings):
        if file.exists():
            if not file.stat().st_size:
                raise EmptiedDatabase(file)
            return
        file.touch(0o600)
        try:
            migrate(database)
        finally:
            if not file.stat().st_size:  # after Ctrl-C, or on a full disk
                file.unlink()


def _require_utf8(database: Database) -> None:
    with database.engine.connect() as connection:
        encoding = connection.scalar(text("SHOW server_encoding"))
    if encoding != "UTF8":
        raise WrongSetUp(
            f"The PostgreSQL database has the encoding {encoding}, and Referee needs UTF-8 for"
            " people's names. Make another with `createdb --encoding=UTF8 --locale=C"
            " --template=template0 NAME`. If this one holds a site, move it there with `referee"
            " admin backup` and `referee admin restore`."
        )


def find_site(settings: Settings) -> Database:
    """Opens a site as it is, which may be in an older format. Where there is none, none is made."""
    database = Database.of(settings)
    file = database.file
    if file and file.exists() and not file.stat().st_size:
        raise EmptiedDatabase(file)
    if (not file or file.exists()) and known_revision_of(database):
        with database.session() as db:
            if setting(db, "secret_key"):
                return database
    if file:
        raise Refused(f"There is no site in {file.parent}. Name its folder with --data.")
    raise Refused("There is no site in the database that REFEREE_DATABASE_URL names.")


def open_existing_site(settings: Settings) -> Database:
    database = find_site(settings)
    migrate(database)
    return database


def open_site(settings: Settings) -> Database:
    database = open_database(settings)
    with database.session() as db:
        if not setting(db, "secret_key"):
            with writing(db):
                if not setting(db, "secret_key"):
                    _found(db, settings)
                    log.info("Making a new site in %s.", database.file or "the database")
    return database


def _found(db: Session, settings: Settings) -> None:
    db.add(Setting(name="secret_key", value=secrets.token_hex(32)))
    for game in ("battle", "durak"):
        columns = {"title": game.title(), "rules": Rules.checked(game)}
        found_contest(db, cache_of(settings), None, game, columns)
