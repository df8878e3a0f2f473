from pathlib import Path

import click

from referee.cli.output.terminal import say
from referee_server.commands.options import data_option, server_settings


@click.command()
@click.argument("part", type=click.Choice(["site", "scheduler", "worker", "tables"]))
@click.option("--bind", default="127.0.0.1:8000", show_default=True, help="Where the site listens.")
@click.option(
    "--published",
    metavar="HOST:PORT",
    help="Where the site's container publishes its port, for the organiser's link.",
)
@click.option("--supervised", is_flag=True, hidden=True)
@data_option
def command(
    part: str, bind: str, published: str | None, supervised: bool, data: Path | None
) -> None:
    """Run one part of the server. A worker plays matches; `tables` hosts people's live games.

    The parts find each other through REFEREE_DATABASE_URL and REFEREE_BROKER_URL.

    \b
    Example:
      referee service worker
    """
    from referee_server.db import Role
    from referee_server.processes import parts
    from referee_server.services.operations.folder_lock import running_site
    from referee_server.services.operations.founding import open_site

    with server_settings(data) as settings, running_site(settings):
        if supervised:
            parts.stop_with_parent()
        if part == "scheduler":
            parts.run_scheduler(settings)
        elif part != "site":
            parts.run_worker(settings, Role.MATCHES if part == "worker" else Role.TABLES)
        else:
            listener = parts.listener_at(bind)
            if not supervised:
                database = open_site(settings)
                host, port = listener.getsockname()[:2]
                if published:
                    host, _, port = published.rpartition(":")
                site = settings.public_url or parts.local_url(host, port)
                if link := parts.organiser_link(database, site):
                    say(f"Open this link to make the organiser's account: {link}")
                database.engine.dispose()
            parts.run_site(settings, listener)
