"""Brings a database up to this release, and refuses one from a later release."""

from pathlib import Path

from sqlalchemy import inspect, text

from referee.basics.errors import WrongSetUp
from referee_server.db.engine import Database, writing

_MIGRATIONS = Path(__file__).parents[1] / "migrations"


def _revisions() -> list[str]:
    """Each migration's file begins with its revision, and they are numbered in order."""
    return sorted(path.name[:4] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))


def revision_of(database: Database) -> str | None:
    with database.engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
        return revision


def known_revision_of(database: Database) -> str | None:
    """The same, but data from a newer release is refused."""
    found = revision_of(database)
    if found and found not in _revisions():
        raise WrongSetUp(
            f"This data is from a newer release of Referee (format {found}), and was left as it"
            " is. Upgrade Referee to open it."
        )
    return found


def is_current(database: Database) -> bool:
    return known_revision_of(database) == _revisions()[-1]


def migrate(database: Database, revision: str = "head") -> None:
    """Brings the database up to date in one transaction, however many processes start at once."""
    if is_current(database):
        return
    # Alembic is large and slow to import, and few starts have anything for it to do.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with database.session() as db, writing(db):
        config.attributes["connection"] = db.connection()
        command.upgrade(config, revision)
