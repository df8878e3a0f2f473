import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from referee.cli.errors import Failure
from referee.cli.prompts import secret
from referee.cli.server_options import data_option, server_settings
from referee.cli.terminal import remark, say

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from referee_server.db import User


@click.group()
@data_option
@click.pass_context
def command(context: click.Context, data: Path | None) -> None:
    """Manage a site from its own machine. The server may be running.

    \b
    Example:
      referee admin add-user teacher --organiser
    """
    context.obj = data


def _folder(data: Path | None) -> Path | None:
    """--data may stand before the subcommand or after it."""
    return data or click.get_current_context().obj


@contextmanager
def _changing_user(data: Path | None, name: str) -> Iterator[tuple["Session", "User"]]:
    from referee_server.db import writing
    from referee_server.services.accounts import find_user
    from referee_server.services.founding import open_site

    with (
        server_settings(_folder(data)) as settings,
        open_site(settings).session() as db,
        writing(db),
    ):
        if not (user := find_user(db, name)):
            raise Failure(f"There is no user {name}. Add one with: referee admin add-user {name}")
        yield db, user


@command.command("add-user")
@click.argument("name")
@click.option("--organiser", is_flag=True)
@data_option
def add_user(name: str, organiser: bool, data: Path | None) -> None:
    """Add a user. The password is asked for, or read from stdin.

    \b
    Example:
      referee admin add-user teacher --organiser
    """
    from referee_server.db import writing
    from referee_server.services import accounts
    from referee_server.services.founding import open_site
    from referee_server.services.site import log_act

    with server_settings(_folder(data)) as settings:
        hashed = accounts.hash_password(secret("Password", twice=True))
        with open_site(settings).session() as db, writing(db):
            user = accounts.add_user(db, name, hashed, is_organiser=organiser)
            log_act(db, None, f"added the {'organiser' if organiser else 'user'} {user.name}")
    say(f"Added {user.name}.")


@command.command()
@click.argument("name")
@data_option
def password(name: str, data: Path | None) -> None:
    """Set a user's password, which is asked for or read from stdin.

    \b
    Example:
      referee admin password teacher
    """
    from referee_server.services import accounts
    from referee_server.services.site import log_act

    with server_settings(_folder(data)):
        hashed = accounts.hash_password(secret("New password", twice=True))
    with _changing_user(data, name) as (db, user):
        accounts.set_password(db, user, hashed)
        log_act(db, None, f"set the password of {user.name}")
    say(f"{user.name} has a new password. Their sessions and tokens have ended.")


@command.command()
@click.argument("name")
@data_option
def token(name: str, data: Path | None) -> None:
    """Print a new API token for a user, and nothing else.

    \b
    Example:
      referee admin token teacher
    """
    from referee_server.services.accounts import add_token

    with _changing_user(data, name) as (db, user):
        _, made = add_token(db, user, "made on the command line")
    say(made)


@command.command()
@data_option
def migrate(data: Path | None) -> None:
    """Bring the database up to this release. Every start does this too.

    \b
    Example:
      referee admin migrate
    """
    from referee_server.services.founding import open_site

    with server_settings(_folder(data)) as settings:
        open_site(settings)
    say("The database is up to date.")


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@data_option
def backup(file: Path, data: Path | None) -> None:
    """Write the whole site to one FILE, or to stdout for -. Keep it private.

    \b
    Example:
      referee admin backup monday.backup
    """
    from referee_server.db.engine import FILE_NAME
    from referee_server.services.backups import back_up
    from referee_server.services.founding import open_database

    with server_settings(_folder(data)) as settings:
        if not (settings.database_url or (settings.data / FILE_NAME).exists()):
            raise Failure(f"There is no site in {settings.data}. Name its folder with --data.")
        if file.resolve().parent == settings.data and file.name.startswith(FILE_NAME):
            raise Failure(f"{file} is the site's own. Choose another name.")
        database, is_piped = open_database(settings), str(file) == "-"
        with tempfile.TemporaryDirectory(dir=settings.data if is_piped else file.parent) as scratch:
            back_up(database, draft := Path(scratch, "backup"))
            if is_piped:
                with draft.open("rb") as whole:
                    shutil.copyfileobj(whole, sys.stdout.buffer)
            else:
                draft.replace(file)
                remark(f"Wrote {file}.")


@command.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Discard all that the site holds now.")
@data_option
def restore(file: IO[bytes], replace: bool, data: Path | None) -> None:
    """Fill a stopped site from a backup, or from stdin for -. Either database will do.

    \b
    Example:
      REFEREE_DATABASE_URL=postgresql://… referee admin restore monday.backup
    """
    from referee_server.services import backups
    from referee_server.services.founding import open_database

    with server_settings(_folder(data)) as settings:
        database = open_database(settings)
        with tempfile.TemporaryDirectory(dir=settings.data) as scratch:
            with (copy := Path(scratch, "backup")).open("wb") as whole:
                shutil.copyfileobj(file, whole)
            backups.restore(database, settings, copy, replace=replace)
    say("The site has been restored.")
