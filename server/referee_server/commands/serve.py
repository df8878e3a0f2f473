from pathlib import Path

import click

from referee.cli import main
from referee.cli.options import usable_cores
from referee.cli.output.terminal import say
from referee_server.commands.options import data_option, server_settings


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="[default: 8000]"
)
@click.option(
    "--workers",
    type=click.IntRange(0, 256),
    default=usable_cores,
    metavar="N",
    help="Matches played side by side. [default: the usable cores]",
)
@data_option
def command(host: str, port: int, workers: int, data: Path | None) -> None:
    """Run the site, the scheduler and the workers, with no other service. Ctrl-C stops it all.

    \b
    Example:
      referee serve --host 0.0.0.0 --data /srv/referee
    """
    from referee_server.processes.supervisor import serve

    with server_settings(data) as settings:
        serve(settings, host, port, workers, say, main)
