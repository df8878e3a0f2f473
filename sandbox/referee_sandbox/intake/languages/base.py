"""What there is to say about a language."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

OUTPUT = "./.built"
"""Where a compiler writes, in the bot's folder."""

Commands = tuple[str | None, str]
"""Shell commands to build, if need be, and to run."""


def start_of(path: Path, size: int = 1_000_000) -> str:
    """A file's first bytes, one character each, for finding ASCII in."""
    with path.open("rb") as file:
        return file.read(size).decode("latin-1")


def quoted(paths: Iterable[Path]) -> str:
    return shlex.join(
        f"./{path}" if str(path).startswith(("-", "@", "+")) else str(path) for path in paths
    )


class Language(NamedTuple):
    name: str
    title: str
    suffixes: tuple[str, ...]
    tools: tuple[str, ...]
    """The commands that it needs. The first shows where the toolchain is."""
    package: str
    """The Debian package that has them."""
    commands: Callable[["Project"], Commands]
    main: str = ""
    """A pattern that the entry point's text must hold."""
    ask_home: tuple[str, ...] = ()
    """Arguments that make the first tool print its real home, which a shim would hide."""
    parts: tuple[str, ...] = ()
    """What it needs of that home besides its programs and libraries."""
    environment: Mapping[str, str] = MappingProxyType({})
    is_text: bool = True

    def could_start(self, path: Path) -> bool:
        return not self.main or bool(re.search(self.main, start_of(path)))


class Project(NamedTuple):
    folder: Path
    files: list[Path]
    entry: Path
    language: Language

    @property
    def main(self) -> str:
        """The entry point, ready for a shell."""
        return quoted([self.entry])

    @property
    def text(self) -> str:
        return start_of(self.folder / self.entry)

    def sources(self) -> list[Path]:
        """The entry point and the language's other source files, except those of other programs."""
        return [self.entry] + [
            file
            for file in self.files
            if file.suffix in self.language.suffixes
            and file != self.entry
            and not (self.language.main and self.language.could_start(self.folder / file))
        ]
