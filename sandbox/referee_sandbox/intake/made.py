"""Looks at what a project's own tool has built."""

import mmap
import re
from pathlib import Path

from referee.basics.errors import BadBot
from referee_sandbox.intake.languages.base import OUTPUT, Way
from referee_sandbox.intake.making import listed
from referee_sandbox.intake.project import File, files_in, is_native
from referee_sandbox.intake.settings import settings_for

_NOT_FOR_PLAY = re.compile(r"debug|dbg|test|bench|asan", re.IGNORECASE)


def executable_made(folder: Path, source: str, way: Way) -> File | None:
    """The executable that was built from `source`, or else one that may speak the protocol."""
    made = [file for file in files_in(folder) if is_native(folder / file)]
    made = [file for file in made if not _is_intermediate(file)]
    if way.tool == "cargo":  # which was told to build just one
        made = [file for file in made if File(OUTPUT).name in file.parts]
    else:
        from_source = [file for file in made if is_made_from(folder / file, source)]
        made = from_source or [file for file in made if _holds(folder / file, "ready")]
    stems = (File(source).stem.lower(), "bot", "main", "player")
    made = [file for file in made if file.stem.lower() in stems] or made
    made = [file for file in made if not _NOT_FOR_PLAY.search(str(file))] or made
    if len(made) > 1:
        build = (way.build or "").replace("make -B", "make")
        example = settings_for(build=build, run=f"./{made[0]}")
        raise BadBot(
            f"The build made several programs: {listed(made)}. Say which is the bot, in a file"
            f" bot.toml in its folder. For example:\n{example}"
        )
    return made[0] if made else None


def is_made_from(executable: Path, source: str) -> bool:
    """Unless it is stripped, an executable holds the names of its source files."""
    return _holds(executable, f"\0{File(source).name}\0")


def clear_intermediates(folder: Path) -> None:
    """They would count against the entrant's disk quota."""
    for file in files_in(folder):
        if _is_intermediate(file):
            (folder / file).unlink()


def _is_intermediate(file: File) -> bool:
    if (output := File(OUTPUT).name) not in file.parts[:-1]:
        return "CMakeFiles" in file.parts
    inside = file.parts[file.parts.index(output) + 1 : -1]
    return "CMakeFiles" in inside or (inside[:1] == ("release",) and len(inside) > 1)


def _holds(path: Path, text: str) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(text.encode()) >= 0
