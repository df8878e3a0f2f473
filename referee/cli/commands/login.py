import socket

import click

from referee.cli.output.prompts import secret
from referee.cli.output.terminal import say
from referee.cli.remote import Server


@click.command()
@click.argument("url")
@click.option("--name", help="Log in with this user name and its password, in place of a token.")
@click.option("--token", envvar="REFEREE_TOKEN", show_envvar=True, help="[default: asked for]")
def command(url: str, name: str | None, token: str | None) -> None:
    """Remember a server, for `submit` and for --contest.

    Make a token on the site's Account page. If URL is a contest's page, `submit` goes there.

    \b
    Example:
      referee login https://bots.example.org/contests/durak
    """
    server = Server(url)
    if name:
        server.token = None
        request = {"name": name, "password": secret("Password"), "label": socket.gethostname()[:60]}
        token = server.ask("POST", "tokens", json=request)["token"]
    server.token = (token or secret(f"Token (make one at {server.site}/account)")).strip()
    who = server.ask("GET", "me")["name"]
    server.remember()
    say(f"Logged in to {server.site} as {who}.")
