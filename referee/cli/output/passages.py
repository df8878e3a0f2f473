"""A part of one bot beside the part of another that matches it."""

import shutil
from itertools import zip_longest

from rich.cells import chop_cells, set_cell_size

from referee.cli.output.terminal import say
from referee.similar.passages import Passage
from referee.source.listing import CodeLine


def say_side_by_side(passage: Passage, a: str, b: str) -> None:
    width = max(30, (shutil.get_terminal_size((160, 0)).columns - 3) // 2)
    titles = (
        " ".join(each.split()) for each in (f"{a}: {passage.a.file}", f"{b}: {passage.b.file}")
    )
    say()
    say(" | ".join(set_cell_size(title, width) for title in titles).rstrip(), bold=True)
    for lines in passage.rows:
        for left, right in zip_longest(*(_wrapped(line, width) for line in lines), fillvalue=""):
            say(f"{set_cell_size(left, width)} | {right}".rstrip())


def _wrapped(line: CodeLine | None, width: int) -> list[str]:
    if not line:
        return []
    margin = f"{line.number:>4} {'=' if line.mark else ' '} "
    first, *others = chop_cells(line.text.expandtabs(4), width - len(margin)) or [""]
    return [margin + first, *(" " * len(margin) + each for each in others)]
