"""Picks out the code that an entrant may have written, from libraries and generated files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from referee.basics.units import MB
from referee.source.lexing import code_lexer
from referee.source.listing import read_start
from referee_sandbox.intake.project import File
from referee_sandbox.intake.set_aside import LIBRARY, TEST, outermost, why_set_aside

MOST_CHARACTERS = 300_000
"""Of one bot's code, which is some 8,000 lines."""
MOST_CODE_FILES = 300
_LARGEST_FILE = 4 * MB
_MOST_READ = 32 * MB
GENERATED = "generated"
TOO_MUCH = "not all compared, because the bot has too much code"

_KNOWN_LIBRARY = re.compile(
    r"(^|/)(cjson|nlohmann|rapidjson|jsoncpp|eigen|boost|org/json|com/google|com/fasterxml)/"
    r"|(^|/)(json\.hpp|(cjson(_utils)?|jsmn|picojson|simdjson|yyjson|parson|jsoncpp|doctest|stb_\w+"
    r"|catch(_amalgamated)?)\.[ch](pp)?|(six|typing_extensions)\.py|(lodash|underscore)\.js)$"
    r"|\.min\.js$"
)
_LICENCE = re.compile(
    r"SPDX-License-Identifier|Permission is hereby granted|Redistribution and use|public domain"
    r"|Licensed under|General Public License|(MIT|BSD|Apache|Boost Software)\W.{0,12}licen[cs]e",
    re.IGNORECASE,
)
_MADE_BY_A_TOOL = re.compile(r"DO NOT EDIT|@generated|(?i:auto(matically)?.?generated)")
# A heading alone must not hide a bot's code, so a file that speaks of the game always counts.
_ABOUT_THE_GAME = re.compile(
    r"""["'.](legal|hand|seats?|attack|trumps?)\b|\b(referee|cards?|trump|choose\()"""
)
_LEGAL_MOVES = re.compile(r"""(["'.]|->)[lL]egal\b""")
_IN_A_TABLE = r"""[-+\d\s,.:\[\]{}()_a-fA-FxXuUlL]"""
_TABLE = re.compile(rf"(?<!{_IN_A_TABLE}){_IN_A_TABLE}{{500,}}")


class CodeFile(NamedTuple):
    name: str
    lexer: str
    text: str
    """With the middle of each long table of numbers taken out. Its lines keep their numbers."""


class OwnCode(NamedTuple):
    files: list[CodeFile]
    left_out: dict[str, str]
    """A reason for each file or folder of code that is not compared."""


def own_code(files: dict[str, Path]) -> OwnCode:
    installed = set(_installed_by_pip(files))
    reasons = {name: _why_not_own(File(name), installed) for name in files}
    code = [name for name in files if _lexer_of(name, files[name])]
    shelved = [name for name in code if why_set_aside(File(name)) == LIBRARY]
    for name in shelved[:MOST_CODE_FILES]:  # a folder's name alone must not hide the bot
        if not _is_library(File(name), installed) and _chooses_moves(files[name]):
            reasons[name] = None
    if all(reasons[name] for name in code):  # then the bot itself is in a folder such as `build`
        reasons |= {name: None for name in code if not _is_library(File(name), installed)}
    own = OwnCode([], dict(filter(None, (reasons[name] for name in code))))
    wanted = [name for name in code if not reasons[name]]
    room, to_read = MOST_CHARACTERS, _MOST_READ
    # One huge file must not crowd out the others.
    for name in sorted(wanted, key=lambda name: files[name].stat().st_size > MOST_CHARACTERS / 3):
        if room <= 0 or to_read <= 0 or len(own.files) >= MOST_CODE_FILES:
            own.left_out[name] = TOO_MUCH
        elif start := read_start(files[name], _LARGEST_FILE):
            to_read -= len(start.text)
            if len(wanted) > 1 and (why := _why_by_heading(start.text)):
                own.left_out[name] = why
                continue
            text = _TABLE.sub(_ends_of, start.text)
            if start.is_cut or len(text) > room:
                own.left_out[name] = TOO_MUCH
            own.files.append(CodeFile(name, code_lexer(name, text) or "text", text[:room]))
            room -= len(text)
    return own


def _lexer_of(name: str, path: Path) -> str | None:
    start = None if File(name).suffix else read_start(path, 100)
    return code_lexer(name, start.text if start else "")


def _chooses_moves(path: Path) -> bool:
    start = read_start(path, MOST_CHARACTERS)
    return bool(start and _LEGAL_MOVES.search(start.text))


def _installed_by_pip(files: dict[str, Path]) -> Iterator[File]:
    """The files and folders that `pip install --target` made."""
    records = [name for name in files if name.endswith(".dist-info/RECORD")]
    for name in records[:MOST_CODE_FILES]:
        if record := read_start(files[name], MB):
            tops = set(re.findall(r"(?m)^(?:\.\./)*([^/,\n]+)", record.text))
            yield from (File(name).parent.parent / top for top in tops)


def _is_library(file: File, installed: set[File]) -> bool:
    is_installed = not installed.isdisjoint((file, *file.parents))
    return is_installed or bool(_KNOWN_LIBRARY.search(str(file).lower()))


def _why_not_own(file: File, installed: set[File]) -> tuple[str, str] | None:
    """The file or its folder, and the reason."""
    if folder := next((each for each in file.parents if each in installed), None):
        return f"{folder}/", LIBRARY
    if (why := why_set_aside(file)) and why != TEST:
        return outermost(file), why
    return (str(file), LIBRARY) if _is_library(file, installed) else None


def _why_by_heading(text: str) -> str | None:
    heading = text[:2000]
    why = LIBRARY if _LICENCE.search(heading) else None
    why = GENERATED if _MADE_BY_A_TOOL.search(heading) else why
    return why if why and not _ABOUT_THE_GAME.search(text) else None


def _ends_of(table: re.Match[str]) -> str:
    start, middle, end = table[0][:60], table[0][60:-60], table[0][-60:]
    return f"{start} … " + "\n" * middle.count("\n") + end
