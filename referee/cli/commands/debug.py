import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from referee.basics.system import system
from referee.basics.text import counted, shortened
from referee.cli.errors import FAILED, Failure
from referee.cli.files.saved_games import checked_games
from referee.cli.loading import BotLoader, find_variant, open_for
from referee.cli.options import BotName, package_option, sandbox_option
from referee.cli.output.terminal import remark, say
from referee.cli.packages import Supplier
from referee.match.bots import name_of
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.match.replies import ReplyReader, as_json
from referee.match.rules import Rules
from referee.match.transcript import Message, transcript
from referee.match.variants import Variant, spelled
from referee.viewer.frames import OTHER_RULES
from referee_sandbox.limits import Limits
from referee_sandbox.running.process import (
    ASLEEP,
    DEADLOCKED,
    ENDED,
    OVER_MEMORY,
    WANTS_INPUT,
    Process,
)


@click.command()
@click.argument("given", metavar="BOT", type=BotName())
@click.argument("source", metavar="FILE_OR_URL")
@click.option(
    "--number",
    "-n",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Which game of a file. [default: 1]",
)
@click.option(
    "--seat",
    type=click.IntRange(0),
    metavar="N",
    help="From 0. [default: the one with the bot's name, or that faulted]",
)
@click.option(
    "--move", type=click.IntRange(1), metavar="N", help="Stop at this move, as replays number them."
)
@click.option(
    "--memory-mb", type=click.IntRange(16), default=2048, metavar="MB", help="[default: 2048]"
)
@click.option(
    "--print", "only_print", is_flag=True, help="Print the messages instead, to feed to a debugger."
)
@click.option("--defaults", is_flag=True, help="Leave out the parameters that the seat was sent.")
@click.option(
    "--contest", metavar="URL", help="Take its Python packages. [default: that of a game's URL]"
)
@package_option
@sandbox_option
def command(
    given: str,
    source: str,
    number: int,
    seat: int | None,
    move: int | None,
    memory_mb: int,
    only_print: bool,
    defaults: bool,
    contest: str | None,
    packages: tuple[str, ...],
    sandbox: str,
) -> None:
    """Send a bot exactly what one seat was sent in one game, with no clock.

    You see all that it prints. While it owes a reply, what you type goes to it, so Python's
    breakpoint() works. The game goes on as it was saved, whatever the bot answers. Parameters after
    BOT change those that the seat was sent.

    \b
    Example:
      referee debug my_bot games.jsonl --number 12 --move 31
      referee debug my_bot https://bots.example.org/matches/41/games/3
    """
    variant = find_variant(given)
    if "://" in source:
        from referee.cli.remote import Server

        record, linked = Server.game_at(source)
        move = move or linked
    else:
        _, record, where, other_rules = next(checked_games(Path(source), [number]))
        if other_rules:
            raise Failure(
                f"{where}: {other_rules}. Only the rules that a game was played under can tell"
                " what a seat was sent. `referee replay` still shows its moves.",
                FAILED,
            )
    if Replay(record).rules_have_changed:
        remark(OTHER_RULES)
    if move and move > len(record.moves) + 1:
        raise Failure(f"That game has only {counted(len(record.moves), 'move')}.")
    seat = _seat(record, seat, variant)
    parameters = {**({} if defaults else record.parameters_at(seat)), **variant.parameters}
    if parameters != record.parameters_at(seat):
        remark(f"Unlike in the game, it is sent {spelled(parameters) or 'no parameters'}.")
    record.parameters = {record.seats[seat]: parameters}
    messages = transcript(record, seat, move)
    if only_print:
        click.echo(b"".join(message.line for message in messages), nl=False)
        return
    rules = Rules.checked(record.game, record.options, len(record.seats))
    supplier = Supplier(packages, _contest_of(contest, source))
    with open_for(sandbox, [variant.path]) as opened:
        # Its parameters are in the messages. Trying them first would put it on the clock.
        plain = {name_of(variant.path): Variant(variant.path, {})}
        (bot,) = BotLoader(opened, rules, supplier).load_all(plain)
        remark(f"{bot.name} takes seat {seat}, which {record.seats[seat]} played.")
        with opened.launch(bot.program, Limits(memory_mb)) as process:
            _converse(process, messages)


def _contest_of(contest: str | None, source: str) -> dict[str, Any] | None:
    if not contest and "://" not in source:
        return None
    from referee.cli.remote import Server

    return (Server.of_contest(contest) if contest else Server.of_game(source)).contest_settings()


def _seat(record: SavedGame, asked: int | None, variant: Variant) -> int:
    choices = ", ".join(f"{seat} ({each})" for seat, each in enumerate(record.seats))
    if asked is not None:
        if asked >= len(record.seats):
            raise Failure(f"There is no seat {asked}. The seats are: {choices}.")
        return asked
    name = name_of(variant.path)
    named = [
        seat
        for seat, each in enumerate(record.seats)
        if name in (each.partition("@")[0], each.rpartition(":")[0])
    ]
    if variant.parameters:
        wanted = variant.parameters.items()
        named = [seat for seat in named if wanted <= record.parameters_at(seat).items()] or named
    else:
        named.sort(key=lambda seat: bool(record.parameters_at(seat)))
    faulted = [fault["seat"] for fault in record.faults]
    likely = [seat for seat in named if seat in faulted] or named or faulted
    if not likely:
        raise Failure(f"Say which seat with --seat: {choices}.")
    return int(likely[0])


def _converse(process: Process, messages: Iterator[Message]) -> None:
    reader = ReplyReader(_echo)
    unsent = b""
    for message in messages:
        unsent += message.line
        if not message.reply_key:
            continue
        if message.number:
            say(f"Move {message.number}", bold=True)
        answer = _await_reply(process, reader, unsent, message.reply_key)
        unsent = b""
        if message.number:
            say(f"  It plays {answer!r}. {_compared(answer, message)}".rstrip())
    _echo(b"".join(process.talk(unsent)[:2]))
    process.close_stdin()
    for _ in range(500):  # a second or so, for its last words
        stdout, other, _, state = process.talk()
        _echo(stdout + other)
        if state & ENDED:
            break


def _compared(answer: str, message: Message) -> str:
    if answer not in message.legal:
        return f"That is illegal. The legal moves are: {shortened(', '.join(message.legal), 2000)}."
    return f"In the game it was {message.played!r}." if message.played not in (None, answer) else ""


def _echo(data: bytes) -> None:
    say(data.decode(errors="replace"), nl=False)


def _await_reply(process: Process, reader: ReplyReader, data: bytes, key: str) -> str:
    while True:
        stdout, other, _, state = process.talk(data)
        _echo(other)
        if stdout and (reply := reader.feed(stdout, key)):
            answer = reply[key]
            return answer if isinstance(answer, str) else as_json(answer).decode()
        data = b""
        if state & (ENDED | OVER_MEMORY):
            reader.flush()
            why = "passed its memory limit" if state & OVER_MEMORY else process.ending().in_words()
            raise Failure(f"The bot {why}.", FAILED)
        if state & (WANTS_INPUT | ASLEEP):
            reader.flush()  # a prompt has no newline
            if system.has_typed():
                data = _typed_line()
                if not data and state & DEADLOCKED:
                    raise Failure("The bot is waiting for input without having replied.", FAILED)


def _typed_line() -> bytes:
    # Unbuffered, or `has_typed` would miss the lines that were read ahead.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as typed:
        return typed.readline()
