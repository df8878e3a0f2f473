"""Reads a bot.toml."""

import json
import re
import shlex
import tomllib
from typing import NamedTuple

from referee.basics.errors import BadBot
from referee_sandbox.intake.project import File, Project

SETTINGS = File("bot.toml")
_EXAMPLE = (
    "It should look like one of these lines, with straight quotes and / in paths:"
    '\nprogram = "bot.py"\nrun = "python3 bot.py"'
)


class BotSettings(NamedTuple):
    program: File | None = None
    build: str | None = None
    run: str | None = None


def settings_for(**values: object) -> str:
    return "\n".join(
        f"{key} = {json.dumps(str(value), ensure_ascii=False)}" for key, value in values.items()
    )


def read_settings(project: Project) -> BotSettings:
    if SETTINGS not in project:
        return BotSettings()
    if (project.folder / SETTINGS).stat().st_size > 65536:
        raise BadBot("bot.toml is too large: the limit is 64 KB.")
    try:
        text = (project.folder / SETTINGS).read_text(encoding="utf-8")
        written = tomllib.loads(text.replace("\xa0", " "))  # as pasted from a web page
    except UnicodeDecodeError as error:
        raise BadBot("bot.toml is not saved as UTF-8. Save it again as plain UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadBot(f"bot.toml can't be read: {error}. {_EXAMPLE}") from error
    written = {key.lower(): value for key, value in written.items()}
    build, run = (_command(project, key, written.get(key)) for key in ("build", "run"))
    if run:
        return BotSettings(build=build, run=run)
    if build or "program" not in written:
        raise BadBot(f"bot.toml has no `run`. {_EXAMPLE}")
    return BotSettings(program=_file(project, written["program"]))


def _command(project: Project, key: str, value: object) -> str | None:
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = shlex.join(value)
    if value is None:
        return None
    if not isinstance(value, str) or re.search(r"[\0\b\f\r]", value):
        raise BadBot(f"`{key}` in bot.toml is not a command. {_EXAMPLE}")

    def with_slashes(found: re.Match[str]) -> str:
        path = found[0].replace("\\", "/")
        return path if File(path) in project else found[0]

    return re.sub(r"[\w.]+(\\[\w.]+)+", with_slashes, value).strip() or None


def _file(project: Project, value: object) -> File:
    file = File(str(value).strip().replace("\\", "/"))
    ending = f"/{file}".lower()
    alike = (each for each in project.files if f"/{each}".lower().endswith(ending))
    if found := file if file in project else next(alike, None):
        return found
    raise BadBot(f"bot.toml names the program {value!r}, but there is no such file. {_EXAMPLE}")
