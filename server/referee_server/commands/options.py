"""What the server's commands share. They import the server only when they run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from referee.cli.errors import HOST_FAILED, Failure

if TYPE_CHECKING:
    from referee_server.settings import Settings

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the site is kept. [default: REFEREE_DATA, or ./referee-data]",
)


@contextmanager
def server_settings(data: Path | None) -> Iterator["Settings"]:
    """Inside the block, the server's own errors become sentences."""
    from sqlalchemy.exc import DBAPIError

    from referee.games.registry import FETCHED_GAMES
    from referee_server.db import cause_of, is_damage, is_disk_full
    from referee_server.processes.parts import set_up_logging
    from referee_server.services.refusals import Refused
    from referee_server.settings import load_settings

    set_up_logging()
    os.environ[FETCHED_GAMES] = os.devnull  # a server plays only games that were installed for it
    try:
        yield load_settings(data)
    except Refused as error:
        raise Failure(error.message) from error
    except DBAPIError as error:
        message = f"The database can't be used: {cause_of(error).rstrip('.')}."
        if is_disk_full(error):
            message = f"Nothing was changed, because {cause_of(error).rstrip('.')}."
        elif is_damage(error):
            message += " It is damaged. Bring it back with: referee admin restore FILE --replace"
        raise Failure(message, HOST_FAILED) from error
