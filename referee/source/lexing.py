"""Splits code into comments, strings, keywords and the rest, with Pygments."""

import re
from enum import StrEnum
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String


class Shade(StrEnum):
    """What a piece of code is. Each is also a class in the site's style sheet."""

    PLAIN = ""
    COMMENT = "comment"
    DIRECTIVE = "directive"
    STRING = "string"
    NUMBER = "number"
    KEYWORD = "keyword"
    TYPE = "type"
    BUILT_IN = "built-in"
    DEFINED = "defined"


Piece = tuple[Shade, str]

_SHADES = (  # the first that fits
    (Comment.Preproc, Shade.DIRECTIVE),
    (Comment.PreprocFile, Shade.DIRECTIVE),
    (Comment, Shade.COMMENT),
    (String.Doc, Shade.COMMENT),
    (String, Shade.STRING),
    (Number, Shade.NUMBER),
    (Keyword.Type, Shade.TYPE),
    (Keyword, Shade.KEYWORD),
    (Operator.Word, Shade.KEYWORD),
    (Name.Builtin, Shade.BUILT_IN),
    (Name.Function, Shade.DEFINED),
    (Name.Class, Shade.DEFINED),
)
# Pygments' names. A bot.toml can run a language that we have no recipe for, so there are more.
_CODE = {
    "python": "py pyw pyx",
    "cpp": "c h cpp cc cxx hpp hh hxx inc inl ipp tpp",
    "rust": "rs",
    "go": "go",
    "java": "java",
    "javascript": "js mjs cjs",
    "bash": "sh bash",
    "typescript": "ts mts",
    "csharp": "cs",
    "kotlin": "kt kts",
    "scala": "scala",
    "swift": "swift",
    "ruby": "rb",
    "perl": "pl pm",
    "php": "php",
    "lua": "lua",
    "awk": "awk",
    "haskell": "hs",
    "ocaml": "ml",
    "scheme": "scm rkt",
    "common-lisp": "lisp",
    "julia": "jl",
    "splus": "r",
    "zig": "zig",
    "nim": "nim",
    "d": "d",
    "delphi": "pas",
    "fortran": "f90",
    "gas": "s",
}
_BY_SUFFIX = {f".{each}": lexer for lexer, suffixes in _CODE.items() for each in suffixes.split()}
_INTERPRETERS = {"sh": "bash", "dash": "bash", "node": "javascript", "pypy": "python"}
_OTHER_TEXT = {".toml": "toml", ".json": "json", ".xml": "xml", ".md": "md", "makefile": "make"}


def code_lexer(name: str, start: str) -> str | None:
    """The lexer for a file of code, by its name or its `#!` line. Any other file has none."""
    if lexer := _BY_SUFFIX.get(PurePosixPath(name).suffix.lower()):
        return lexer
    if found := re.match(r"#!.*?([a-z]+)[\d.]*(?: +-\S+)*\s*$", start[:100].partition("\n")[0]):
        return found[1] if found[1] in _CODE else _INTERPRETERS.get(found[1])
    return None


def any_lexer(name: str, start: str) -> str:
    file = PurePosixPath(name.lower())
    return code_lexer(name, start) or _OTHER_TEXT.get(file.suffix or file.name, "text")


@cache
def _shade_of(token: Any) -> Shade:
    return next((shade for family, shade in _SHADES if token in family), Shade.PLAIN)


def pieces_of(lexer: str, text: str) -> list[Piece]:
    """Joined, they are the text, with a line end after it. Call this through a `Helper`."""
    tokens = get_lexer_by_name(lexer).get_tokens_unprocessed(text + "\n")
    runs = groupby(tokens, key=lambda token: _shade_of(token[1]))
    pieces = [(shade, "".join(token[2] for token in run)) for shade, run in runs]
    is_whole = "".join(piece for _, piece in pieces) == text + "\n"
    return pieces if is_whole else unshaded(text)


def unshaded(text: str) -> list[Piece]:
    return [(Shade.PLAIN, text + "\n")]
