"""Printing. Nothing here reads markup, so a bot's name or log is only ever text."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click
import orjson
from rich.cells import cell_len

from referee.basics.text import printable

ShowProgress = Callable[[float, float | None, str], None]
"""Takes how much is done, how much there is, and a few words."""


def say(text: str = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def remark(text: str) -> None:
    """Prints to stderr, so that stdout holds only the result."""
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    click.echo(orjson.dumps(value))


def indented(text: str, by: int = 4) -> str:
    return "\n".join(" " * by + line for line in text.split("\n"))


def say_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> None:
    """Prints a table, never cut or wrapped. `left` lists the columns that hold text."""
    lines = [[printable(str(cell)).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            cell + gap if column in left else gap + cell
            for column, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        )
        say("  ".join(cells).rstrip(), dim=number == 0 or None)


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    """A progress bar, which is shown only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(bar_width=20), TextColumn("{task.description}", markup=False)
    # No refresh thread, since the jobs are forked while the bar is up.
    with Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False
    ) as bar:
        task = bar.add_task("", total=None)

        def show(done: float, total: float | None, words: str) -> None:
            bar.update(task, completed=done, total=total, description=words, refresh=True)

        yield show
