"""Code as tokens that stay the same when it is renamed, commented or laid out afresh."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from referee.source.lexing import Piece, Shade

NAME = "a name"
CONSTANT = "a constant"
_TYPE = "a type"
_WORD = re.compile(r"\d[\w.]*|\w+|\n|\S")
# Formatters add and remove these, and the others can be put in without changing what code does.
_IGNORED = {
    *"{}),;:]\\\"'$",
    *("const", "final", "static", "public", "private", "protected", "inline", "constexpr"),
    *("let", "var", "mut", "pub", "local", "pass", "unsigned"),
}
_CONSTANTS = {"true", "false", "True", "False"}
_IMPORTS = {"import", "from", "package", "use", "using"}
# A letter for each token, where `u` is a name that is used only once, and `v` is any other value.
_LETTERS = {NAME: "v", CONSTANT: "v", _TYPE: "t", "=": "=", **dict.fromkeys("+-*/%", "+")}
_PADDING = re.compile(r"t?u=[uv](\+[uv])*")


class CodeToken(NamedTuple):
    symbol: str
    name: str
    """If it is one. Only where it comes again matters, not how it is spelled."""
    line: int


def tokens_of(lexer: str, pieces: list[Piece]) -> list[CodeToken]:
    words = list(_without_imports(_words(lexer, pieces)))
    tokens: list[CodeToken] = []
    for place, (shade, word, line) in enumerate(words):
        before = words[place - 1][1] if place else ""
        after = words[place + 1][1] if place + 1 < len(words) else ""
        if shade in (Shade.STRING, Shade.NUMBER) or word[0].isdigit() or word in _CONSTANTS:
            if not tokens or tokens[-1].symbol != CONSTANT:
                tokens.append(CodeToken(CONSTANT, "", line))
        elif word in _IGNORED:
            continue
        elif not _is_name(word):
            # A bracket counts where it calls or indexes, and not where it only groups.
            if word != "(" or (tokens and tokens[-1].symbol == NAME and _is_name(before)):
                tokens.append(CodeToken(word, "", line))
        elif before == ".":  # `turn.seat` stays when a variable called `seat` is renamed
            tokens.append(CodeToken(NAME, f".{word}", line))
        elif shade == Shade.TYPE:
            tokens.append(CodeToken(_TYPE, "", line))
        elif shade == Shade.KEYWORD or (shade == Shade.BUILT_IN and after == "("):
            tokens.append(CodeToken(word, "", line))
        else:
            tokens.append(CodeToken(NAME, word, line))
    return list(_without_padding(tokens))


def _without_padding(tokens: list[CodeToken]) -> Iterator[CodeToken]:
    """Drops the likes of `unused = x * 2`, which could be put between all the lines of a copy."""
    uses = Counter(token.name for token in tokens)
    letters = "".join(
        "u"
        if uses[token.name] == 1 and token.name[:1] not in ("", ".")
        else _LETTERS.get(token.symbol, " ")
        for token in tokens
    )
    start = 0
    for padding in _PADDING.finditer(letters):
        yield from tokens[start : padding.start()]
        start = padding.end()
    yield from tokens[start:]


def _is_name(word: str) -> bool:
    return word[:1].isalpha() or word[:1] == "_"


def _words(lexer: str, pieces: list[Piece]) -> Iterator[tuple[Shade, str, int]]:
    line = 1
    for shade, piece in pieces:
        if shade == Shade.STRING and lexer == "bash":  # where they hold programs for jq and awk
            shade = Shade.PLAIN
        if shade in (Shade.STRING, Shade.NUMBER):
            yield shade, "0", line
        elif shade not in (Shade.COMMENT, Shade.DIRECTIVE):
            at = line
            for word in _WORD.findall(piece):
                yield shade, word, at
                at += word == "\n"
        line += piece.count("\n")


def _without_imports(words: Iterator[tuple[Shade, str, int]]) -> Iterator[tuple[Shade, str, int]]:
    """Without line ends too."""
    import_line = 0
    for shade, word, line in words:
        if shade == Shade.KEYWORD and word in _IMPORTS:
            import_line = line
        elif line == import_line:
            import_line = 0 if word == ";" else line
        elif word != "\n":
            yield shade, word, line
