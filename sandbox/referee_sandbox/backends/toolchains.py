"""Finds this host's compilers and interpreters, wherever they are installed."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import NotInstalled
from referee_sandbox.intake.languages import LANGUAGES, Language

_PARTS = ("bin", "lib", "lib64", "libexec", "include", "*-linux-*")


class MissingToolchain(NotInstalled):
    def __init__(self, language: Language) -> None:
        lack = f"{language.title} needs `{language.tools[0]}`, which this machine lacks."
        if sys.platform == "win32":
            remedy = "Install it, put its folder on PATH, and open a new terminal."
        else:
            remedy = (
                f"Install it (on Debian or Ubuntu: sudo apt-get install {language.package}), or"
                " use the Docker sandbox, which has it."
            )
        super().__init__(f"{lack} {remedy}")


class Toolchain(NamedTuple):
    program: Path
    paths: tuple[Path, ...]
    """All that a bot must see for it to work, and no more."""

    @property
    def fingerprint(self) -> str:
        status = self.program.stat()
        return f"{self.program} {status.st_size} {status.st_mtime_ns}"


def _real_program(language: Language) -> Path | None:
    if language.name == "python":  # ours, which is known to be recent and to suit our numpy
        return Path(sys.base_prefix, "bin", "python{}.{}".format(*sys.version_info)).absolute()
    found = shutil.which(language.tools[0])
    if not found:
        return None
    if language.ask_home:
        answer = subprocess.run(
            [found, *language.ask_home], capture_output=True, cwd="/", check=False
        )
        if answer.returncode:
            return None
        program = Path(os.fsdecode(answer.stdout.strip()), "bin", language.tools[0])
        if program.exists():
            return program
    real = Path(found).resolve()
    named = real.with_name(language.tools[0])
    return named if named.exists() else Path(found)


@cache
def _find(name: str) -> Toolchain | None:
    language = LANGUAGES[name]
    if sys.platform == "win32":  # where no bot is confined, so each sees all of its toolchain
        from referee_sandbox.backends.windows.shell import find_program

        found = find_program(language.tools[0], os.environ, Path.cwd())
        return Toolchain(found, ()) if found else None
    program = _real_program(language)
    if not program:
        return None
    home = program.parent.parent
    person = Path.home()
    if home in (Path("/"), Path("/usr")):
        return Toolchain(program, ())
    # ~/bin and ~/.local/bin hold a person's own scripts too.
    is_shared = person.is_relative_to(home) or home == person / ".local"
    parts = ("lib",) if is_shared else _PARTS + language.parts
    paths = [path for part in parts for path in home.glob(part)]
    if home / "bin" not in paths or program.parent.name != "bin":
        paths.append(program)
    # conda keeps Java and Go in folders of their own, which use the environment's libraries.
    paths += [above / "lib" for above in home.parents[:2] if (above / "conda-meta").is_dir()]
    return Toolchain(program, tuple(paths))


def toolchains_for(needs: tuple[str, ...], *, and_any_other: bool) -> list[Toolchain]:
    """The toolchains of those languages, which must be there, and optionally all the others."""
    for name in needs:
        if not _find(name):
            _find.cache_clear()  # so that a running server sees it once it is installed
            raise MissingToolchain(LANGUAGES[name])
    found = map(_find, LANGUAGES if and_any_other else needs)
    return [toolchain for toolchain in found if toolchain]
