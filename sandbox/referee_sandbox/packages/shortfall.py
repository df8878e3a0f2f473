"""What a bot asks for or imports, set against the packages that it will have.

These are notes and never a verdict: such lists are full of tools that a bot doesn't need to play.
"""

import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from referee.basics.text import printable, shortened
from referee_sandbox.backends import Program
from referee_sandbox.packages.listing import (
    BadPackageList,
    canonical_name,
    lines_of,
    requirements_in,
)

if TYPE_CHECKING:
    from packaging.requirements import Requirement

_MOST_BYTES = 200_000
_MOST_MANIFESTS = 8
_MOST_NAMED = 25
_LONGEST_LINE = 500
_MANIFEST = re.compile(r"requirements[\w.-]*\.txt|pyproject\.toml", re.I)
_NEVER_PLAYS = re.compile(r"(^|/)(tests?/|test_|conftest\.py|setup\.py)|_test\.py")
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b"
    r"|import[ \t]+([\w.]+(?: as \w+)?(?:, ?[\w.]+(?: as \w+)?)*)[ \t]*(?:[#;\r]|$))",
    re.MULTILINE,
)


def in_words(versions: Mapping[str, str]) -> str:
    return _joined(f"{name} {version}".strip() for name, version in versions.items())


def notes_on(folder: Path, program: Program, versions: Mapping[str, str]) -> list[str]:
    """`folder` has the bot's files as they were sent, and `versions` the packages that it gets."""
    files = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files.sort(key=lambda path: len(path.parts))
    own = {part.partition(".")[0] for path in files for part in path.parts}
    vendored = {part for path in files for part in path.parts if part.endswith(".dist-info")}
    brought = {canonical_name(name.partition("-")[0]) for name in own | vendored} | {"referee"}
    lacks = []
    met = []
    for path in [each for each in files if _MANIFEST.fullmatch(each.name)][:_MOST_MANIFESTS]:
        lines = _required(folder / path)
        if lines is None:
            lacks.append(f"{path.as_posix()} can't be read.")
        elif missing := _joined(_unmet(lines, versions, brought)):
            lacks.append(f"{path.as_posix()} asks for what is not here: {missing}.")
        elif lines:
            met.append(f"All that {path.as_posix()} asks for is here.")
    # Others' code is full of imports that it can do without.
    if not vendored and (missing := _joined(_unknown_imports(folder, files, program, own))):
        lacks.append(f"Its code imports what is not here: {missing}.")
    if not (lacks or met):
        return []
    there = f"The Python packages here are {in_words(versions)}."
    if lacks:
        there += " A bot must play without any others."
    return list(map(printable, [*lacks, *met, there]))


def _joined(names: Iterable[str]) -> str:
    each_once = [shortened(name, 100) for name in dict.fromkeys(names)]
    more = len(each_once) - _MOST_NAMED
    return ", ".join(each_once[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def text_of(path: Path) -> str:
    from ftfy import guess_bytes  # slow to import

    with path.open("rb") as file:
        content = file.read(_MOST_BYTES)
    try:
        return guess_bytes(content)[0]
    except UnicodeDecodeError:  # UTF-16 that is cut short
        return ""


def _required(path: Path) -> list[str] | None:
    text = text_of(path)
    if path.suffix.lower() == ".txt":
        return list(lines_of(text))
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        project = tomllib.loads(text.removeprefix("\ufeff"))
        poetry = project.get("tool", {}).get("poetry", {}).get("dependencies", {})
        listed = [*project.get("project", {}).get("dependencies", []), *poetry]
        return list(lines_of("\n".join(each for each in listed if each != "python")))
    return None


def _unmet(lines: list[str], versions: Mapping[str, str], brought: set[str]) -> Iterator[str]:
    for line in lines:
        line = line[:_LONGEST_LINE].partition(" --hash")[0]
        if line.startswith("--") or line in ("-e .", ".") or re.match(r"-[rcif] ", line):
            continue  # these name no package, but for another file, which is read in its turn
        try:
            wanted = list(requirements_in(line))
        except BadPackageList:  # a web address or a path, as `pip freeze` writes under conda
            name, at, _ = line.partition(" @ ")
            if not (at and canonical_name(name) in {*versions, *brought}):
                yield name
            continue
        for each in wanted:
            if each.name not in brought and each.name not in sys.stdlib_module_names:
                yield from _lacking(each, versions.get(each.name))


def _lacking(wanted: "Requirement", version: str | None) -> Iterator[str]:
    if version is None:
        yield wanted.name
    elif version and not wanted.specifier.contains(version, prereleases=True):
        yield f"{wanted.name}{wanted.specifier} (this is {version})"


def _unknown_imports(
    folder: Path, files: list[Path], program: Program, own: set[str]
) -> Iterator[str]:
    known = {*own, *sys.stdlib_module_names, "numpy"}
    known |= {path.name.partition(".")[0] for each in program.imported for path in each.iterdir()}
    for path in files:
        if path.suffix == ".py" and not _NEVER_PLAYS.search(path.as_posix()):
            with (folder / path).open(encoding="utf-8-sig", errors="replace") as file:
                statements = _IMPORT.findall(file.read(_MOST_BYTES))
            for source, modules in statements:
                for name in re.findall(r"(?:^|,) ?(\w+)", source or modules):
                    if name not in known:
                        known.add(name)
                        yield f"{name} (in {path.as_posix()})"
