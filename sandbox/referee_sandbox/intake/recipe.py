"""Decides how to build and run a bot's folder."""

import re
import shlex
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import BadBot
from referee.basics.text import printable
from referee_sandbox.intake import choice, old_builds, set_aside
from referee_sandbox.intake.cautions import cautions
from referee_sandbox.intake.languages import LANGUAGES, language_of
from referee_sandbox.intake.languages.base import Way
from referee_sandbox.intake.languages.provisions import PROVISIONS, wanted_by
from referee_sandbox.intake.languages.shell import SHELL, keeping_our_libraries
from referee_sandbox.intake.making import Making, left_out_from, listed
from referee_sandbox.intake.nothing_found import nothing_found
from referee_sandbox.intake.project import File, Project, is_native
from referee_sandbox.intake.settings import SETTINGS, read_settings, settings_for

CUSTOM = "other"
"""The language of a bot whose bot.toml has a `run`, and of a ready-made executable."""
ANOTHER_PROGRAM = "another program"
_NEVER_USED = (set_aside.HIDDEN, set_aside.TOOL)
_MANIFESTS = {name for language in LANGUAGES.values() for name in language.manifests}


class Recipe(NamedTuple):
    language: str
    program: str
    ways: tuple[Way, ...]
    """Each is tried only if those before it have failed."""
    needs: tuple[str, ...]
    """The languages whose toolchains it is known to need."""
    left_out: Mapping[str, str]
    home: File = File()
    """The folder inside the upload that is the bot. All other paths start from there."""
    choices: tuple[str, ...] = ()
    """If `program` is only a guess, all the files that it might be."""
    is_chosen: bool = False
    """Whether its author named the program."""
    notes: tuple[str, ...] = ()

    @property
    def works_on_a_copy(self) -> bool:
        return bool(self.ways[0].build or self.ways[0].edits)

    def making(self, way: Way | None = None, notes: Iterable[str] = ()) -> Making:
        build = (way or self.ways[0]).build
        return Making(
            program=printable(self.program),
            build=build and printable(build),
            left_out=left_out_from(self.left_out),
            notes=[printable(note) for note in (*self.notes, *notes)],
        )


class Undecided(BadBot):
    def __init__(self, choices: tuple[str, ...]) -> None:
        super().__init__(
            f"More than one file could be the program: {listed(choices)}. Say which, in a file"
            f" bot.toml in the bot's folder. For example:\n{settings_for(program=choices[0])}"
        )
        self.choices = choices


def read_recipe(folder: Path, language: str | None = None) -> Recipe:
    """`language` is what the bot counted as when a server took it, which must not change."""
    whole = Project(folder)
    return _recipe_in(whole, _home(whole), language)


def _recipe_in(whole: Project, home: File, language: str | None) -> Recipe:
    project = Project(whole.folder / home) if home.name else whole
    settings = read_settings(project)
    if settings.run:
        return _as_written(project, settings.build, settings.run)._replace(home=home)
    files = choice.runnable(project)
    if settings.program:
        if settings.program not in files:
            raise BadBot(f"bot.toml names {settings.program} as the program, but it is no program.")
        return _for_program(project, settings.program, files)._replace(home=home, is_chosen=True)

    @cache
    def recipe_for(program: File) -> Recipe:
        return _for_program(project, program, files)

    likeliest = choice.likeliest(project, files)
    if language and not (likeliest and recipe_for(likeliest[0]).language == language):
        alike = [file for file in files if _language_name(file) == language]
        likeliest = choice.likeliest(project, alike) or alike or likeliest
    if not likeliest:
        raise BadBot(nothing_found(whole))
    nested = {project.above(file, SETTINGS.name) for file in likeliest}
    if len(nested) == 1 and (found := nested.pop()):
        return _recipe_in(whole, home / found.parent, language)
    choices = tuple(map(str, likeliest)) if len(likeliest) > 1 else ()
    return recipe_for(likeliest[0])._replace(home=home, choices=choices)


def choose_program(folder: Path, program: str) -> None:
    """Settles an open choice as its author could have, with a bot.toml."""
    recipe = read_recipe(folder)
    if recipe.choices and program in recipe.choices:
        settings = folder / recipe.home / SETTINGS
        settings.write_bytes(f"{settings_for(program=program)}\n".encode(errors="replace"))
        settings.chmod(0o755)
    elif program != recipe.program:
        possible = listed(recipe.choices or [recipe.program])
        raise BadBot(f"{program!r} is not one of the files that could be the program: {possible}.")


def _home(project: Project) -> File:
    """A folder with only a report or the like beside it is the bot, as if it had come alone."""
    inside = [file for file in project.files if not set_aside.is_document(file.parts[0])]
    home = File()
    while len({file.parts[: len(home.parts) + 1] for file in inside}) == 1:
        if inside[0].parent == home:
            break
        home /= inside[0].parts[len(home.parts)]
        inside = [f for f in inside if not set_aside.is_document(f.parts[len(home.parts)])]
    if not home.name or home / SETTINGS in project:
        return home
    # A bot that opens "src/weights.bin" means to run where it is.
    mention = re.compile(rf"""["'](\./)?{re.escape(home.parts[0])}[/\\"']""")
    sources = (file for file in inside if language_of(file))
    return File() if any(mention.search(project.text(file)) for file in sources) else home


def _language_name(file: File) -> str:
    return language.name if (language := language_of(file)) else CUSTOM


def _for_program(project: Project, program: File, runnable: list[File]) -> Recipe:
    language = language_of(program)
    if not language:
        shebang = project.text(program).partition("\n")[0][:200]
        needs = _needs(shebang.replace("/", " ")) if shebang.startswith("#!") else ()
        way = Way(None, shlex.quote(f"./{program}"))
        return Recipe(
            CUSTOM, str(program), (way,), needs, _left_out(project, program, runnable, way)
        )

    ways = []
    without_old_builds = dict.fromkeys(old_builds.old_builds(project))
    for way in language.ways(project, program):
        if way.build:
            way = way._replace(edits={**without_old_builds, **way.edits})
        if way not in ways:
            ways.append(way)
    left_out = _left_out(project, program, runnable, ways[0])
    if language is SHELL and (started := choice.launched_by(project, program, runnable)):
        name = _language_name(started)
        left_out.pop(str(started), None)
        needs = (SHELL.name, name) if name != CUSTOM else (SHELL.name,)
        return Recipe(name, f"{program}, which starts {started}", tuple(ways), needs, left_out)
    notes = tuple(cautions(project, program, ways[0]))
    return Recipe(language.name, str(program), tuple(ways), (language.name,), left_out, notes=notes)


def _left_out(project: Project, program: File, runnable: list[File], way: Way) -> dict[str, str]:
    """The code that is neither the program nor a part of it, as far as can be told unrun."""
    unused = choice.unused_scripts(project, program, runnable)
    built = set(shlex.split(way.build or ""))
    left_out = {}
    for file in runnable:
        language = language_of(file)
        reason = project.set_aside.get(file)
        is_used_script = language and language.is_text and not (language.main or file in unused)
        if file == program or str(file) in built or file.name in _MANIFESTS:
            continue
        if reason == set_aside.LIBRARY or (is_used_script and reason not in _NEVER_USED):
            continue
        if reason and not str(program).startswith(set_aside.outermost(file)):
            left_out[set_aside.outermost(file)] = reason
        elif file in unused:
            left_out[str(file)] = "the program does not seem to use it"
        elif language and language.has_main(project, file):
            left_out[str(file)] = ANOTHER_PROGRAM
        elif not language and is_native(project.folder / file) and way.build:
            left_out[str(file)] = set_aside.PRODUCT
    return left_out | _removed(way)


def _removed(way: Way) -> dict[str, str]:
    reasons = {}
    for file in (file for file, content in way.edits.items() if content is None):
        if file.name == "referee.py":
            reasons[str(file)] = "its name would hide Referee's kit, so rename it if you need it"
        elif file.name.startswith("rust-toolchain"):
            reasons[str(file)] = "no other toolchain can be fetched"
        elif file.name == "Cargo.lock":
            reasons[str(file)] = "the crates are Referee's own copies, in its own versions"
        elif not language_of(file):
            reasons[set_aside.outermost(file)] = set_aside.PRODUCT
    return reasons


def _as_written(project: Project, build: str | None, run: str) -> Recipe:
    words = (File(word.strip("\"'")) for word in run.split())
    program = next((word for word in words if word in project), None)
    removed = old_builds.old_builds(project) if build else []
    notes = []
    if program and build and old_builds.is_made_again(project, program, build):
        removed.append(program)
    elif program and not build and old_builds.is_made_again(project, program, "make"):
        notes.append(f"{program} is run as it was sent. To have it built, give bot.toml a `build`.")
    provisions = wanted_by(project, *PROVISIONS) if build else ()
    way = Way(build, keeping_our_libraries(run), dict.fromkeys(removed), provisions=provisions)
    needs = _needs(f"{build or ''} {run}")
    return Recipe(
        CUSTOM, f"{run} (from bot.toml)", (way,), needs, _removed(way), notes=tuple(notes)
    )


def _needs(commands: str) -> tuple[str, ...]:
    words = set(re.split(r"[\s;&|()]+", commands))
    return tuple(name for name, language in LANGUAGES.items() if words & set(language.tools))
