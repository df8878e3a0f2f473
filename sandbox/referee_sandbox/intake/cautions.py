"""What a verdict should point out, because the bot may not be what its author takes it for."""

import re
from collections.abc import Iterator

from referee_sandbox.intake.choice import launched_by
from referee_sandbox.intake.languages.base import Way
from referee_sandbox.intake.nothing_found import hints_on_languages
from referee_sandbox.intake.project import File, Project
from referee_sandbox.intake.settings import settings_for
from referee_sandbox.intake.speakers import resembles_a_bot

_MADE_FROM = {".so": (".c", ".cpp", ".rs"), ".js": (".ts",)}
_MOST_OF_A_KIND = 3


def cautions(project: Project, program: File, way: Way) -> Iterator[str]:
    own = [file for file in project.files if file == program or file not in project.set_aside]
    if not way.build:
        yield from list(_not_made_again(own))[:_MOST_OF_A_KIND]
    archives = [file for file in own if file.suffix in (".zip", ".tgz", ".tar")]
    if archives and archives[0].stem not in project.text(program):
        yield f"{archives[0]} is not opened. If the bot is inside it, send only that file."
    for script in (File("run.sh"), File("start.sh")):
        if script in project and launched_by(project, script, [program]):
            line = settings_for(program=script)
            yield f"{script} is not run. To have it run, put {line} in bot.toml."
    if program.suffix == ".sh" and not resembles_a_bot(project, program):
        yield from hints_on_languages(project)
    if program.suffix == ".java" and re.search(r"\A[^{]*\bvoid main", project.bare_code(program)):
        yield "Put `main` inside a class. Only the newest versions of Java take it outside one."


def _not_made_again(files: list[File]) -> Iterator[str]:
    by_name = {file.name: file for file in files}
    for file in files:
        stem = file.name.partition(".")[0].removeprefix("lib")
        sources = (by_name.get(f"{stem}{suffix}") for suffix in _MADE_FROM.get(file.suffix, ()))
        if source := next(filter(None, sources), None):
            yield f"{file} is used as it was sent. It is not made again from {source}."
