"""Opens the sandbox, and gets the bots that a command names ready in it."""

import os
from pathlib import Path

from referee.basics.errors import BadBot
from referee.cli.errors import Failure
from referee.cli.output.terminal import remark
from referee.cli.packages import Supplier
from referee.match.bots import (
    ReadyBot,
    locate,
    make_bot,
    names_for,
    sample_bots,
    why_sample_cannot_play,
)
from referee.match.rules import Rules
from referee_sandbox.backends import NoSandbox, Sandbox, open_sandbox
from referee_sandbox.cache import Cache


def open_for(name: str, paths: list[Path]) -> Sandbox:
    try:
        return open_sandbox(name, tidy_cache(), _secrets_beside(paths), remark)
    except NoSandbox as error:
        raise Failure(f"{error}\nFor bots that you trust, pass --sandbox none.") from error


def tidy_cache() -> Cache:
    cache = Cache()
    cache.clear_old()
    return cache


def _secrets_beside(paths: list[Path]) -> list[Path]:
    data = Path(os.environ.get("REFEREE_DATA") or "referee-data")
    return [path.resolve() for path in (Path.cwd(), data, *paths)]


def find_bots(given: tuple[str, ...]) -> list[Path]:
    paths = []
    for name in given:
        try:
            paths.append(locate(name))
        except BadBot as error:
            raise Failure(f"{name}: {error}") from error
    return paths


def load_bot(sandbox: Sandbox, rules: Rules, path: Path, name: str, supplier: Supplier) -> ReadyBot:
    game = rules.game_class
    if path in sample_bots().values() and (why := why_sample_cannot_play(path.name, game)):
        if path.name != "greedy":  # which does finish its games, as scripts may rely on
            raise BadBot(why)
        remark(why)
    make = make_bot if path in sample_bots().values() else supplier.make_bot
    bot = make(sandbox, game, name, sandbox.cache.add_source(path))
    for note in bot.making["notes"] if bot.making else ():
        remark(f"{name}: {note}")
    return bot


def load_bots(
    sandbox: Sandbox, rules: Rules, paths: list[Path], supplier: Supplier
) -> list[ReadyBot]:
    bots = []
    for path, name in zip(paths, names_for(paths), strict=True):
        try:
            bots.append(load_bot(sandbox, rules, path, name, supplier))
        except BadBot as error:
            raise Failure(f"{name if path in sample_bots().values() else path}: {error}") from error
    return bots
