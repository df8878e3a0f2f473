"""What there is to say about a language."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from referee_sandbox.intake.project import File, Project

OUTPUT = "./.built"
"""Where a compiler writes, in the bot's folder."""

Edits = Mapping[File, bytes | None]
"""New contents for files of a copy of the bot. None removes the file."""
NO_EDITS: Edits = MappingProxyType({})


class Way(NamedTuple):
    """A way to build and run a program, as commands for the bot's folder.

    Ours need no shell, for Windows has none: they are words, `&&`, `cd` and `${VARIABLES}`.
    """

    build: str | None
    run: str | None
    """None stands for the executable that the build makes."""
    edits: Edits = NO_EDITS
    tool: str = ""
    """The project's own build tool, if this way uses one."""
    provisions: tuple[str, ...] = ()
    """The names of the libraries that it needs from Referee."""


def quoted(paths: Iterable[object]) -> str:
    return shlex.join(
        f"./{path}" if str(path).startswith(("-", "@", "+")) else str(path) for path in paths
    )


def _names_none(project: Project, manifest: File) -> list[File]:
    return []


class Language(NamedTuple):
    name: str
    title: str
    suffixes: tuple[str, ...]
    tools: tuple[str, ...]
    """The commands that it needs. The first shows where the toolchain is."""
    package: str
    """The Debian package that has them."""
    ways: Callable[[Project, File], list[Way]]
    """How to build and run that file. Each is tried only if those before it have failed."""
    main: str = ""
    """In a compiled language, a pattern that a program's file must hold."""
    reads_input: str = ""
    """A pattern for reading stdin."""
    manifests: tuple[str, ...] = ()
    named_by: Callable[[Project, File], list[File]] = _names_none
    """The files that a manifest names as programs."""
    ask_home: tuple[str, ...] = ()
    """Arguments that make the first tool print its real home, which a shim would hide."""
    parts: tuple[str, ...] = ()
    """What it needs of that home besides its programs and libraries."""
    environment: Mapping[str, str] = MappingProxyType({})
    is_text: bool = True

    def has_main(self, project: Project, file: File) -> bool:
        return bool(self.main and re.search(self.main, project.bare_code(file)))
