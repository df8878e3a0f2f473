"""Decides how to build and run a bot's folder."""

import json
import re
import shlex
import tomllib
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import BadBot
from referee_sandbox.intake.languages import LANGUAGES, Project, language_of
from referee_sandbox.intake.languages.base import start_of
from referee_sandbox.intake.unpack import files_in

CUSTOM = "other"
"""The language of a bot with a bot.toml, and of a ready-made executable."""

_ENTRY_NAMES = ("main", "bot", "__main__")
_HINTS = {
    ".rar": "RAR archives can't be opened here: use zip.",
    ".7z": "7z archives can't be opened here: use zip.",
    ".ipynb": "A notebook can't be run: export it as a .py file.",
    ".docx": "A Word document can't be run: save the code as plain text.",
    ".rtf": "Rich text can't be run: save the code as plain text.",
    ".lnk": "That is a Windows shortcut: send the file that it points to.",
    ".class": "Send the .java files, or a runnable .jar.",
    ".exe": "Windows programs can't run here: send the source.",
}
_MAC_PROGRAMS = ("\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe")


class Recipe(NamedTuple):
    """Shell commands, run in the bot's folder."""

    language: str
    build: str | None
    run: str
    needs: tuple[str, ...] = ()
    """The languages whose toolchains it is known to need."""


def read_recipe(folder: Path) -> Recipe:
    files = files_in(folder)
    if Path("bot.toml") in files:
        return _from_settings(folder)
    files = [file for file in files if "node_modules" not in file.parts]
    candidates = _candidates(folder, files)
    if not candidates:
        raise BadBot(_nothing_found(folder, files))
    if len(candidates) > 1:
        example = _as_settings(_recipe(folder, files, candidates[0]))
        raise BadBot(
            f"More than one file could be the program: {_listed(candidates)}. Remove all but one,"
            f" name just one main{candidates[0].suffix}, or add a file bot.toml that says:"
            f"\n{example}"
        )
    return _recipe(folder, files, candidates[0])


def _recipe(folder: Path, files: list[Path], entry: Path) -> Recipe:
    language = language_of(entry)
    if not language:
        shebang = start_of(folder / entry, 200).partition("\n")[0]
        needs = _needs(shebang.replace("/", " ")) if shebang.startswith("#!") else ()
        return Recipe(CUSTOM, None, shlex.quote(f"./{entry}"), needs)
    build, run = language.commands(Project(folder, files, entry, language))
    return Recipe(language.name, build, run, (language.name,))


def _as_settings(recipe: Recipe) -> str:
    commands = {"build": recipe.build, "run": recipe.run}
    lines = (
        f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in commands.items() if text
    )
    return "\n".join(lines)


def _candidates(folder: Path, files: list[Path]) -> list[Path]:
    """The files most likely to be the entry point, preferring those in the top folder."""
    for reach in ([file for file in files if len(file.parts) == 1], files):
        sources = [file for file in reach if language_of(file)]
        programs = [
            file
            for file in reach
            if not language_of(file)
            and file.suffix != ".so"
            and start_of(folder / file, 4).startswith(("\x7fELF", "#!"))
        ]
        for group in (sources, programs):
            if named := [file for file in group if file.stem.lower() in _ENTRY_NAMES]:
                return _without_libraries(folder, named)
        if sources or programs:
            return _without_libraries(folder, sources) or programs
    return []


def _without_libraries(folder: Path, files: list[Path]) -> list[Path]:
    """Leave out what can't be the entry point: it has no main function, or the other imports it."""
    if len(files) == 2:
        for first, second in (files, files[::-1]):
            uses = rf"(?m)^[^#/\n]*\b(import|from|require)\b.*\b{re.escape(second.stem)}\b"
            if first.stem.lower() == "main" and re.search(uses, start_of(folder / first, 4000)):
                return [first]
    with_main = [
        file
        for file in files
        if not (language := language_of(file)) or language.could_start(folder / file)
    ]
    return with_main or files


def _listed(files: list[Path]) -> str:
    more = f" and {len(files) - 8:,} more" if len(files) > 8 else ""
    return ", ".join(map(str, files[:8])) + more


def _nothing_found(folder: Path, files: list[Path]) -> str:
    suffixes = " ".join(suffix for language in LANGUAGES.values() for suffix in language.suffixes)
    hints = {_HINTS[file.suffix.lower()] for file in files if file.suffix.lower() in _HINTS}
    if not hints and any(start_of(folder / file, 4) in _MAC_PROGRAMS for file in files):
        hints.add("Programs built for a Mac can't run here: send the source.")
    return " ".join(
        [
            f"No program was found among: {_listed(files) or 'its files'}.",
            *sorted(hints),
            f"Referee looks for a bot.toml, a main.* or bot.*, or a single source file ({suffixes})"
            " or Linux executable.",
        ]
    )


def _needs(commands: str) -> tuple[str, ...]:
    words = set(re.split(r"[\s;&|()]+", commands))
    return tuple(name for name, language in LANGUAGES.items() if words & set(language.tools))


def _from_settings(folder: Path) -> Recipe:
    example = (
        'It should look like this, with straight quotes and / in paths:\nrun = "python3 bot.py"'
    )
    if (folder / "bot.toml").stat().st_size > 65536:
        raise BadBot("bot.toml is too large: the limit is 64 KB.")
    try:
        text = (folder / "bot.toml").read_text(encoding="utf-8")
        settings = tomllib.loads(text.replace("\xa0", " "))  # as pasted from a web page
    except UnicodeDecodeError as error:
        raise BadBot("bot.toml is not saved as UTF-8. Save it again as plain UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadBot(f"bot.toml can't be read: {error}. {example}") from error
    settings = {key.lower(): value for key, value in settings.items()}

    def command(key: str) -> str | None:
        value = settings.get(key)
        if isinstance(value, list) and all(isinstance(word, str) for word in value):
            value = shlex.join(value)
        if value is None:
            return None
        if not isinstance(value, str) or re.search(r"[\0\b\f\r]", value):
            raise BadBot(f"`{key}` in bot.toml is not a command. {example}")
        return re.sub(r"[\w.]+(\\[\w.]+)+", with_slashes, value).strip() or None

    def with_slashes(found: re.Match[str]) -> str:
        path = found[0].replace("\\", "/")
        return path if Path(path) in names else found[0]

    names = set(files_in(folder))
    build, run = command("build"), command("run")
    if not run:
        raise BadBot(f"bot.toml has no `run`. {example}")
    return Recipe(CUSTOM, build, run, _needs(f"{build or ''} {run}"))
