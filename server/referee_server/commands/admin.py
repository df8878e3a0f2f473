import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from referee.cli.errors import HOST_FAILED, Failure
from referee.cli.output.prompts import secret
from referee.cli.output.terminal import remark, say
from referee_server.commands.options import data_option, server_settings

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
    from referee_server.services.accounts.accounts import find_user
    from referee_server.services.operations.founding import open_existing_site

    with (
        server_settings(_folder(data)) as settings,
        open_existing_site(settings).session() as db,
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
    from referee_server.services.accounts import accounts
    from referee_server.services.audit_log import log_act
    from referee_server.services.operations.founding import open_site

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
    from referee_server.services.accounts import accounts
    from referee_server.services.audit_log import log_act
    from referee_server.services.operations.founding import open_existing_site

    with server_settings(_folder(data)) as settings:
        open_existing_site(settings).close()  # before the password is typed for nothing
        hashed = accounts.hash_password(secret("New password", twice=True))
    with _changing_user(data, name) as (db, user):
        accounts.reset_password(db, user, hashed)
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
    from referee_server.services.accounts.accounts import add_token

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
    from referee_server.services.operations.founding import open_site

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
    from referee_server.services.operations import backups
    from referee_server.services.operations.founding import find_site

    is_piped = str(file) == "-"
    if not file.parent.is_dir():
        raise Failure(f"{file} can't be written: there is no folder {file.parent}.")
    with server_settings(_folder(data)) as settings:
        database = find_site(settings)
        if not is_piped:
            backups.require_replaceable(file, database)
        with tempfile.TemporaryDirectory(
            dir=settings.made_data() if is_piped else file.parent
        ) as scratch:
            draft = Path(scratch, "backup")
            damaged = backups.back_up(database, draft)
            if is_piped:
                with draft.open("rb") as whole:
                    shutil.copyfileobj(whole, sys.stdout.buffer)
            else:
                if damaged:  # the earlier backup may have the only whole copy
                    file = file.with_name(f"{file.name}.damaged")
                    backups.require_replaceable(file, database)
                draft.replace(file)
                remark(f"Wrote {file}.")
    if damaged:
        raise Failure(
            f"The site is damaged, and so is this backup: {backups.listed(damaged)} can't be read."
            " Keep your earlier backups.",
            HOST_FAILED,
        )


@command.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Discard all that the site holds now.")
@click.option(
    "--despite-damage", is_flag=True, help="Take a backup in which some uploads or games are lost."
)
@data_option
def restore(file: IO[bytes], replace: bool, despite_damage: bool, data: Path | None) -> None:
    """Fill a stopped site from a backup, or from stdin for -. Either database will do.

    \b
    Example:
      REFEREE_DATABASE_URL=postgresql://… referee admin restore monday.backup
    """
    from referee_server.services.operations import restoring

    with (
        server_settings(_folder(data)) as settings,
        tempfile.TemporaryDirectory(dir=settings.made_data()) as scratch,
    ):
        with (copy := Path(scratch, "backup")).open("wb") as whole:
            shutil.copyfileobj(file, whole)
        restoring.restore(settings, copy, replace=replace, despite_damage=despite_damage)
    place = "the database" if settings.database_url else settings.data
    say(f"The site has been restored in {place}.")
