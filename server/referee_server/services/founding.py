"""Opens a site's database at start: migrates it, and fills it the first time."""

import secrets

from referee.match.rules import Rules
from referee_sandbox.cache import Cache
from referee_server.db import Database, Setting, writing
from referee_server.db.engine import FILE_NAME
from referee_server.db.schema import migrate
from referee_server.services import contests, uploads
from referee_server.services.site import setting
from referee_server.settings import Settings

HOUSE_BOTS = ("random", "greedy", "search")


def cache_of(settings: Settings) -> Cache:
    return Cache(settings.data / "cache")


def open_database(settings: Settings) -> Database:
    """Migrated, and otherwise as it was."""
    settings.data.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not settings.database_url and not (settings.data / FILE_NAME).exists():
        (settings.data / FILE_NAME).touch(0o600)
    database = Database.of(settings)
    migrate(database)
    if database.is_sqlite:
        database.use_write_ahead_log()
    return database


def open_site(settings: Settings) -> Database:
    database = open_database(settings)
    with database.session() as db:
        if not setting(db, "secret_key"):
            with writing(db):
                if not setting(db, "secret_key"):
                    db.add(Setting(name="secret_key", value=secrets.token_hex(32)))
                    for game in ("battle", "durak"):
                        fields = {"title": game.title(), "rules": vars(Rules.checked(game))}
                        contest = contests.add_contest(db, None, game, fields)
                        for name in HOUSE_BOTS:
                            uploads.add_sample(db, cache_of(settings), None, contest, name)
    return database
