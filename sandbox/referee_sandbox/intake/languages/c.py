import re
from functools import partial
from pathlib import Path

from referee_sandbox.intake.languages.base import OUTPUT, Commands, Language, Project, quoted

_MAIN = r"\bmain\s*\("


def _commands(compiler: str, project: Project) -> Commands:
    included = {Path(name).name for name in re.findall(r'#\s*include\s*"(.+?)"', project.text)}
    sources = quoted(file for file in project.sources() if file.name not in included)
    headers = " -Iinclude" if (project.folder / "include").is_dir() else ""
    return f"{compiler} -O2 -pthread -I.{headers} -o {OUTPUT} {sources} -lm", OUTPUT


C = Language(
    name="c",
    title="C",
    suffixes=(".c",),
    tools=("gcc",),
    package="gcc",
    commands=partial(_commands, "gcc"),
    main=_MAIN,
)
CPP = Language(
    name="cpp",
    title="C++",
    suffixes=(".cpp", ".cc", ".cxx"),
    tools=("g++",),
    package="g++",
    commands=partial(_commands, "g++ -std=gnu++20"),
    main=_MAIN,
)
