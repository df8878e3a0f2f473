"""Follows the #include lines of a C or C++ project."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

from referee_sandbox.intake.languages.base import Edits
from referee_sandbox.intake.project import File, Project

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]{1,300})[">]', re.MULTILINE)
_MOST_NAMESAKES = 20


class Includes(NamedTuple):
    files: set[File]
    """The project's files that are included."""
    folders: list[File]
    """Where the compiler must look for them."""
    edits: Edits
    """Mends the lines whose letter case or backslashes would work only on Windows or a Mac."""


def includes_of(project: Project, sources: list[File]) -> Includes:
    namesakes = defaultdict(list)
    for file in sorted(project.files, key=lambda file: file in project.set_aside):
        namesakes[file.name.lower()].append(file)
    included: set[File] = set()
    folders: dict[File, None] = {}
    edits: dict[File, bytes] = {}
    waiting = list(sources)
    while waiting:
        file = waiting.pop()
        respelled = {}
        for bracket, written in _INCLUDE.findall(project.code(file)):
            name = written.replace("\\\\", "/").replace("\\", "/")
            choices = namesakes[File(name).name.lower()][:_MOST_NAMESAKES]
            target, folder = _find(name, file.parent, choices, any_case=bracket == '"')
            if not target:
                continue
            spelling = posixpath.relpath(f"/{target}", f"/{folder}")
            if written != name or spelling != posixpath.normpath(name):
                respelled[f'"{written}"'.encode()] = f'"{spelling}"'.encode()
            if folder != file.parent or bracket == "<":
                folders[folder] = None
            if target not in included:
                included.add(target)
                waiting.append(target)
        if respelled:
            edits[file] = _respell((project.folder / file).read_bytes(), respelled)
    return Includes(included, list(folders), edits)


def _find(
    name: str, beside: File, choices: list[File], *, any_case: bool
) -> tuple[File | None, File]:
    """The file that an include means, and the folder from which its name leads there."""
    depth = len(File(name).parts)
    for fold in (str, str.lower) if any_case else (str,):
        places = [(choice, beside) for choice in choices]
        places += [(choice, File(*choice.parts[:-depth])) for choice in choices]
        for choice, folder in places:
            if fold(posixpath.normpath(folder / name)) == fold(str(choice)):
                return choice, folder
    return None, beside


def _respell(content: bytes, names: dict[bytes, bytes]) -> bytes:
    return re.sub(
        rb'(include[ \t]*)("[^"\n]{1,300}")',
        lambda found: found[1] + names.get(found[2], found[2]),
        content,
    )
