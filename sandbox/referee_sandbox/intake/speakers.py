"""Finds the files that speak the protocol: run as a program, they read stdin and say `ready`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from referee_sandbox.intake import python_calls
from referee_sandbox.intake.languages import LANGUAGES, Language
from referee_sandbox.intake.languages.c import CPP, C
from referee_sandbox.intake.languages.c_suffixes import HEADERS, SOURCES_AND_HEADERS
from referee_sandbox.intake.languages.go import GO
from referee_sandbox.intake.languages.python import PYTHON
from referee_sandbox.intake.languages.rust import RUST
from referee_sandbox.intake.project import File, Project

_READY = re.compile(r"(?i)\bready\b")
_LOADED = re.compile(r"""(?:\brequire|\bfrom|\bimport|\bsource|^\.)[ ("']{1,3}([\w./-]+)""", re.M)
_SOURCED = re.compile(r"(?m)(?:\bsource|^\.) [^\n]{0,200}/([\w.-]+)")
"""As in `source "$(dirname "$0")/part.sh"`."""
_STARTS_ONLY_IF_RUN = re.compile(r"require\.main|module\.parent|import\.meta\.(main|url) *[=)]")


class Speakers(NamedTuple):
    programs: set[File]
    readers: set[File]
    """The programs that at least read stdin."""
    imported: set[File]
    """The files that others use."""


def speakers_among(project: Project, files: list[File]) -> Speakers:
    found = Speakers(set(), set(), set())
    for language in LANGUAGES.values():
        if language is CPP or not language.is_text:
            continue
        suffixes = SOURCES_AND_HEADERS if language is C else language.suffixes
        own = [file for file in files if file.suffix in suffixes]
        more = _in_python(project, own) if language is PYTHON else _by_names(project, own, language)
        found.programs.update(more.programs)
        found.readers.update(more.readers)
        found.imported.update(more.imported)
    return found


def resembles_a_bot(project: Project, file: File) -> bool:
    """Whether it may be one that is not finished."""
    return bool(re.search(r"""["']ready\\?["']|\bdef choose\(""", project.code(file)))


def _reaching(goals: Iterable[Any], users: Mapping[Any, set[Any]]) -> set[Any]:
    found = set(goals)
    waiting = list(found)
    while waiting:
        new = users.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def _in_python(project: Project, files: list[File]) -> Speakers:
    calls = python_calls.Calls(project, files)
    readers, greeters = (
        {file for file, part in _reaching([goal], calls.callers) if part == python_calls.STARTED}
        for goal in (python_calls.READS, python_calls.GREETS)
    )
    programs = readers & greeters
    # A slip of syntax must be reported, and must not get another file played instead.
    for file in calls.unread:
        is_likely = file.stem.lower() in ("main", "__main__") or "referee" in project.code(file)
        if (is_likely or resembles_a_bot(project, file)) and file not in calls.imported:
            programs.add(file)
    return Speakers(programs, readers, calls.imported)


def _by_names(project: Project, files: list[File], language: Language) -> Speakers:
    """With no parser at hand, a file counts as using each file whose name it mentions."""
    codes = {file: project.code(file) for file in files}
    mentions: dict[object, set[object]] = defaultdict(set)
    for file, code in codes.items():
        for name in _mentioned(file, code, language):
            mentions[name].add(file)
    imported = {file for file in files if any(mentions[n] - {file} for n in _names(file, language))}
    if language.main:
        starters = {file for file in files if language.has_main(project, file)}
    else:
        starters = {f for f in files if f not in imported or _STARTS_ONLY_IF_RUN.search(codes[f])}
    # A tuner that borrows from the bot's program is not itself a bot.
    users = mentions | {f: set(_names(f, language)) for f in files if f not in starters}
    reading = [file for file in files if re.search(language.reads_input, codes[file])]
    greeting = [file for file in files if _READY.search(codes[file])]
    readers = starters & _reaching(reading, users)
    programs = readers & _reaching(greeting, users)
    if language.main and reading and greeting and not programs:
        programs = starters  # the linker joins files that never name each other
    return Speakers(programs, readers, set() if language.main else imported)


def _names(file: File, language: Language) -> list[str]:
    if file.name == "lib.rs":  # its own package's programs use it, and others by the crate's name
        return [f"{file.parent}/", file.parent.parent.name.replace("-", "_")]
    is_for_its_folder = language is GO or file.stem in ("mod", "index")
    return [file.stem, file.parent.name] if is_for_its_folder else [file.stem]


def _mentioned(file: File, code: str, language: Language) -> set[str]:
    if not language.main:
        return {File(path).stem for path in _LOADED.findall(code) + _SOURCED.findall(code)}
    words = set(re.findall(r"[\w-]+", code))
    if language is GO:
        words.add(file.parent.name)
    elif language is RUST:
        words |= {f"{folder}/" for folder in file.parents}
    elif file.suffix in HEADERS:
        words.add(file.stem)
    return words
