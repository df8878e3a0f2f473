"""Brings a database up to this release, and refuses one from a later release."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from referee.basics.errors import WrongSetUp
from referee_server.db.engine import Database, writing

_MIGRATIONS = Path(__file__).parents[1] / "migrations"


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


def revision_of(database: Database) -> str | None:
    with database.engine.connect() as connection:
        return MigrationContext.configure(connection).get_current_revision()


def is_current(database: Database) -> bool:
    scripts = ScriptDirectory.from_config(alembic_config())
    found = revision_of(database)
    if found and found not in {script.revision for script in scripts.walk_revisions()}:
        raise WrongSetUp(
            f"This data is from a newer release of Referee (format {found}), and was left as it"
            " is. Upgrade Referee to open it."
        )
    return found == scripts.get_current_head()


def migrate(database: Database) -> None:
    """Brings the database up to date in one transaction, however many processes start at once."""
    if not is_current(database):
        with database.session() as db, writing(db):
            config = alembic_config()
            config.attributes["connection"] = db.connection()
            command.upgrade(config, "head")
