"""A file's text, and its numbered and shaded lines."""

from pathlib import Path
from typing import NamedTuple

from referee.basics.text import printable
from referee.source.helper import Helper
from referee.source.lexing import Piece, Shade, any_lexer, pieces_of, unshaded

MOST_SHOWN_BYTES = 300_000
MOST_SHOWN_LINES = 6_000
LONGEST_SHOWN_LINE = 2_000


class Excerpt(NamedTuple):
    text: str
    is_cut: bool


class CodeLine(NamedTuple):
    number: int
    pieces: list[Piece]
    mark: str = ""
    """`added`, `removed` or `alike`."""

    @property
    def text(self) -> str:
        return "".join(piece for _, piece in self.pieces)


def read_start(path: Path, most_bytes: int) -> Excerpt | None:
    """The start of a file, safe to print. It is None if the file is not text."""
    with path.open("rb") as file:
        content = file.read(most_bytes + 1)
    if b"\0" in content[:1000]:
        return None
    # A form feed is white space to a compiler, and would otherwise be spelled out as a word.
    text = printable(content[:most_bytes].replace(b"\f", b" ")).removesuffix("\n")
    return Excerpt(text, len(content) > most_bytes)


def read_to_show(path: Path) -> Excerpt | None:
    if not (start := read_start(path, MOST_SHOWN_BYTES)):
        return None
    lines = start.text.split("\n")
    is_cut = start.is_cut or len(lines) > MOST_SHOWN_LINES
    return Excerpt("\n".join(lines[:MOST_SHOWN_LINES]), is_cut)


def shaded_lines(helper: Helper, name: str, text: str) -> list[CodeLine]:
    return lines_of(helper.call(pieces_of, any_lexer(name, text), text) or unshaded(text))


def lines_of(pieces: list[Piece]) -> list[CodeLine]:
    lines: list[list[Piece]] = [[]]
    for shade, piece in pieces:
        first, *others = piece.split("\n")
        lines[-1].append((shade, first))
        lines += [[(shade, each)] for each in others]
    return [CodeLine(number, _clipped(line)) for number, line in enumerate(lines[:-1], 1)]


def _clipped(line: list[Piece]) -> list[Piece]:
    kept = []
    room = LONGEST_SHOWN_LINE
    for shade, piece in line:
        if piece and room > 0:
            kept.append((shade, piece[:room]))
        room -= len(piece)
    if room < 0:
        kept.append((Shade.COMMENT, f" … and {-room:,} more characters"))
    return kept
