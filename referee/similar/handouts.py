"""Code that everybody was given: the starters and samples, the manual's examples and the kit."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import referee
from referee.basics.shipped import shipped
from referee.similar.phrases import Hashes, Phrases, distinct, phrases_in
from referee.source.lexing import code_lexer, pieces_of

# The starters, samples and tutorial of 0.1.0, which earlier classes built on.
_FIRST_RELEASE = Path(__file__).parent / "first_release"
_IMPORTED_BY_BOTS = ("kit", "games/battle", "games/durak")
_EXAMPLE = re.compile(r"(?ms)^```python\n(.*?)^```")


def handed_out(by_the_teacher: Iterable[Phrases]) -> Hashes:
    return distinct([_ours(), *(file.hashes for each in by_the_teacher for file in each.files)])


@cache
def _ours() -> Hashes:
    return distinct([phrases_in(lexer, pieces_of(lexer, text)).hashes for lexer, text in _texts()])


def _texts() -> Iterator[tuple[str, str]]:
    packages = (Path(referee.__file__).parent / each for each in _IMPORTED_BY_BOTS)
    for folder in (shipped("sample_bots"), _FIRST_RELEASE, *packages):
        for path in folder.rglob("*.*"):
            if lexer := code_lexer(path.name.removesuffix(".txt"), ""):
                yield lexer, path.read_text("utf-8", "replace")
    for page in shipped("docs").glob("*.md"):
        yield from (("python", code) for code in _EXAMPLE.findall(page.read_text("utf-8")))
