"""Opens the sandbox, and gets the bots that a command names ready in it."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from referee.basics.errors import BadBot
from referee.basics.text import shortened
from referee.cli.errors import Failure
from referee.cli.output.terminal import remark
from referee.cli.packages import Supplier
from referee.match.bot_seat import BotSeat, Usage
from referee.match.bots import ReadyBot, make_bot, sample_bots, why_sample_cannot_play
from referee.match.faults import Fault
from referee.match.rules import Rules
from referee.match.variants import Variant, variants_in
from referee_sandbox.backends import NoSandbox, Sandbox, open_sandbox
from referee_sandbox.cache import Cache
from referee_sandbox.limits import Limits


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
    """For the commands that take a bot's files, and play no games."""
    paths = []
    for typed in given:
        variant, *_ = find_variants([typed])
        if variant.parameters:
            raise Failure(
                f"{typed}: Parameters are only for games on this machine, and on a server a bot"
                " plays with its defaults. Make these values the defaults in its code, and leave"
                " them out here."
            )
        paths.append(variant.path)
    return paths


def find_variants(given: Iterable[str]) -> list[Variant]:
    variants = []
    for typed in given:
        try:
            variants += variants_in(typed)
        except BadBot as error:
            raise Failure(f"{typed}: {error}") from error
    return variants


def find_variant(typed: str) -> Variant:
    variant, *others = find_variants([typed])
    if others:
        raise Failure(
            f"{typed}: Give each parameter one value here, and write a fraction as 0.5."
            " `referee tournament` tries several values."
        )
    return variant


class BotLoader:
    """Builds each bot once, however many variants it has."""

    def __init__(self, sandbox: Sandbox, rules: Rules, supplier: Supplier) -> None:
        self._sandbox = sandbox
        self._rules = rules
        self._supplier = supplier
        self._built: dict[Path, ReadyBot] = {}
        self._unconfirmed: set[str] = set()

    def load_all(self, variants: Mapping[str, Variant]) -> list[ReadyBot]:
        bots = []
        for name, variant in variants.items():
            try:
                bots.append(self.load(name, variant))
            except BadBot as error:
                is_named = variant.parameters or variant.path in sample_bots().values()
                raise Failure(f"{name if is_named else variant.path}: {error}") from error
        return bots

    def load(self, name: str, variant: Variant) -> ReadyBot:
        path = variant.path
        if path not in self._built:
            self._built[path] = self._build(name, path)
        bot = self._built[path]._replace(name=name, parameters=variant.parameters)
        self.try_parameters(bot)
        return bot

    def _build(self, name: str, path: Path) -> ReadyBot:
        game = self._rules.game_class
        if path in sample_bots().values() and (why := why_sample_cannot_play(path.name, game)):
            if path.name != "greedy":  # which does finish its games, as scripts may rely on
                raise BadBot(why)
            remark(why)
        make = make_bot if path in sample_bots().values() else self._supplier.make_bot
        bot = make(self._sandbox, game, name, self._sandbox.cache.add_source(path))
        for note in bot.making["notes"] if bot.making else ():
            remark(f"{name}: {note}")
        return bot

    def try_parameters(self, bot: ReadyBot) -> None:
        """Starts the bot once, so that a typing mistake is an error and not a lost match."""
        if not bot.parameters:
            return
        process = self._sandbox.launch(bot.program, Limits(self._rules.memory_mb))
        seat = BotSeat(process, self._rules, Usage(), lambda: None)
        try:
            known = seat.greet(bot.parameters).get("parameters")
        except Fault as fault:
            raise BadBot(f"It did not start with these parameters. {fault.detail}") from fault
        finally:
            seat.stop()
            self._sandbox.release_idle()
        if isinstance(known, list):
            if unknown := [name for name in bot.parameters if name not in known]:
                names = shortened(", ".join(map(str, known)), 500) or "none"
                raise BadBot(f"The bot has no parameter {unknown[0]}. It has {names}.")
        elif bot.digest not in self._unconfirmed:
            self._unconfirmed.add(bot.digest)
            remark(
                f"{bot.name} does not say which parameters it has, so a mistyped name would go"
                f' unnoticed. It can answer hello with {{"ready": true, "parameters":'
                f" {json.dumps(list(bot.parameters), ensure_ascii=False)}}}."
            )
