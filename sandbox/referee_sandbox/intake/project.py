"""An unpacked bot's files, as the rules that find and build its program read them."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from referee.basics.units import MB
from referee_sandbox.intake.set_aside import why_set_aside

File = PurePosixPath
"""A path inside the bot's folder."""

# Of a long file we read both ends, since what lies between is nearly always a table of numbers.
_HEAD_BYTES = 192 * 1024
_TAIL_BYTES = 64 * 1024
_MOST_READ = 8 * MB
_NATIVE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90\0", b"MZx\0")

_SLASH_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_STRING = r'"(?:\\.|[^"\\\n])*+"?'
_CHARACTER = r"'(?:\\.|[^'\\])'"
_SINGLE_QUOTED = r"'(?:\\.|[^'\\\n])*+'?"
_LIKE_C = re.compile(f"({_SLASH_COMMENT})|{_STRING}|{_CHARACTER}", re.DOTALL)
_LIKE_JAVASCRIPT = re.compile(f"({_SLASH_COMMENT})|{_STRING}|{_SINGLE_QUOTED}", re.DOTALL)
_LIKE_SHELL = re.compile(rf"((?<![^\s])#[^\n]*)|{_STRING}|{_SINGLE_QUOTED}", re.DOTALL)
_SYNTAX = {
    **dict.fromkeys((".js", ".mjs", ".cjs"), _LIKE_JAVASCRIPT),
    **dict.fromkeys(("", ".py", ".pyw", ".sh", ".bash", ".txt", ".toml"), _LIKE_SHELL),
}


def files_in(folder: Path) -> list[File]:
    """The relative paths of all files in the folder, sorted."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(File(path.as_posix()) for path in paths)


def first_bytes(path: Path, size: int = 4) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def is_native(path: Path) -> bool:
    """Whether it is a compiled program, for any system. A library is none."""
    is_library = {".so", ".o", ".dll", ".dylib", ".node", ".pyd"} & set(path.suffixes)
    return not is_library and first_bytes(path) in _NATIVE


def nearest_first(files: Iterable[File]) -> list[File]:
    return sorted(files, key=lambda file: (len(file.parts), file))


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = nearest_first(files_in(folder))
        self._texts: dict[File, str] = {}
        self._room = _MOST_READ

    @cached_property
    def set_aside(self) -> dict[File, str]:
        """The files that are not the bot's own code, each with the reason."""
        return {file: why for file in self.files if (why := why_set_aside(file))}

    @cached_property
    def _names(self) -> set[File]:
        return set(self.files)

    def __contains__(self, file: object) -> bool:
        return file in self._names

    def ending_in(self, *suffixes: str) -> list[File]:
        """Its own files of those kinds first, and then those that are set aside."""
        files = [file for file in self.files if file.suffix.lower() in suffixes]
        return sorted(files, key=lambda file: file in self.set_aside)

    def above(self, file: File, *names: str) -> File | None:
        """The nearest file with one of the names, beside `file` or in a folder that holds it."""
        places = (folder / name for folder in file.parents for name in names)
        return next((place for place in places if place in self), None)

    def is_long(self, file: File) -> bool:
        return (self.folder / file).stat().st_size > _HEAD_BYTES + _TAIL_BYTES

    def text(self, file: File) -> str:
        """Once much has been read, further files seem empty, so that no upload takes long."""
        if file not in self._texts and self._room > 0:
            with (self.folder / file).open("rb") as opened:
                content = opened.read(_HEAD_BYTES)
                if self.is_long(file):
                    opened.seek(-_TAIL_BYTES, 2)
                content += opened.read()
            self._room -= len(content)
            self._texts[file] = content.decode(errors="replace")
        return self._texts.get(file, "")

    def code(self, file: File) -> str:
        """Its text without comments."""
        return self._syntax(file).sub(lambda found: " " if found[1] else found[0], self.text(file))

    def bare_code(self, file: File) -> str:
        """Its text without comments or strings."""
        return self._syntax(file).sub(" ", self.text(file))

    def _syntax(self, file: File) -> re.Pattern[str]:
        return _SYNTAX.get(file.suffix, _LIKE_C)
