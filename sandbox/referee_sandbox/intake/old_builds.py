"""Finds what an earlier build left in an upload. None of it may stand in for the source."""

import re

from referee_sandbox.intake.languages import is_compiled
from referee_sandbox.intake.languages.base import OUTPUT
from referee_sandbox.intake.project import File, Project, is_native

_MADE_FROM_A_SOURCE = (".o", ".obj", ".class", ".d", ".a")
_PRECOMPILED_HEADERS = (".gch", ".pch")
_ALWAYS_MADE = {File(OUTPUT).name, "CMakeCache.txt", "CMakeFiles"}
_COMPILES = re.compile(r"(?<![\w./-])(make|cmake|cargo|go|javac|rustc|gcc|cc|clang|[gc]\+\+)\s")


def old_builds(project: Project) -> list[File]:
    sources = {file.stem for file in project.files if is_compiled(file)}
    return [
        file
        for file in project.files
        if not _ALWAYS_MADE.isdisjoint(file.parts)
        or file.suffix in _PRECOMPILED_HEADERS
        or (file.suffix in _MADE_FROM_A_SOURCE and _stems(file) & sources)
    ]


def _stems(file: File) -> set[str]:
    stem = re.split(r"[$.]", file.name)[0]
    return {stem, stem.removeprefix("lib")}


def is_made_again(project: Project, program: File, build: str) -> bool:
    """Whether the file that a bot.toml runs is one that its build is there to make."""
    is_built = program.suffix == ".jar" or is_native(project.folder / program)
    scripts = [File(word) for word in build.split() if File(word) in project]
    commands = " ".join([build, *map(project.text, scripts), ""])
    return is_built and bool(_COMPILES.search(commands)) and has_source(project)


def has_source(project: Project) -> bool:
    return any(is_compiled(file) for file in project.files if file not in project.set_aside)
