"""From a name on the command line, or an upload, to a program that can take a seat."""

import compileall
import hashlib
import py_compile
import shutil
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import referee
from referee.basics.errors import BadBot
from referee.basics.shipped import shipped
from referee.basics.text import printable
from referee.games import Game
from referee_sandbox.backends import Program, Sandbox
from referee_sandbox.build import prepare
from referee_sandbox.cache import Source

_OWN = Path(referee.__file__).parent


class ReadyBot(NamedTuple):
    name: str
    program: Program
    digest: str = ""
    build_output: str = ""


def sample_bots() -> dict[str, Path]:
    return {path.name: path for path in sorted(shipped("sample_bots").iterdir()) if path.is_dir()}


def locate(given: str) -> Path:
    if given and Path(given).exists():
        return Path(given)
    if given in (samples := sample_bots()):
        return samples[given]
    raise BadBot(f"There is no such file or folder, nor sample bot ({', '.join(samples)}).")


def names_for(paths: Iterable[Path]) -> list[str]:
    """A file's stem or a folder's name, with `#2` and so on where that is taken."""
    names: dict[str, None] = {}
    for path in paths:
        name = path.resolve().name if path.is_dir() else path.stem.removesuffix(".tar")
        name = stem = printable(name).replace("\n", " ").replace("\t", " ") or "bot"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem}#{copy}"
        names[name] = None
    return list(names)


def make_bot(
    sandbox: Sandbox,
    game: type[Game],
    name: str,
    source: Source,
    tick: Callable[[], None] = lambda: None,
) -> ReadyBot:
    program, output = prepare(sandbox, source, tick)
    if program.may_use_python:
        digest, files = _library(game.__module__)
        library = sandbox.cache.make_once(f"library-{digest}", lambda into: _copy(files, into))
        address = ("REFEREE_RULES", f"{game.__module__}:{game.__name__}")
        program = program._replace(library=library, environment=(address,))
    return ReadyBot(name, program, source.digest, output)


@cache
def _library(game_module: str) -> tuple[str, dict[Path, Path]]:
    """A copy of the kit and the game's code for bots. The checkout may hold the server's data."""
    own = [_OWN / "__init__.py", *_OWN.glob("games/**/*.py"), *_OWN.glob("kit/*.py")]
    files = {path.relative_to(_OWN.parent): path for path in own}
    files[Path("sitecustomize.py")] = _OWN / "match/bot_start_up.py"
    package = game_module.partition(".")[0]
    if package != "referee":
        top = Path(str(sys.modules[package].__file__))
        if top.name == "__init__.py":
            files |= {path.relative_to(top.parents[1]): path for path in top.parent.rglob("*.py")}
        else:
            files[Path(top.name)] = top
    digest = hashlib.sha256(sys.version.encode())
    for name, path in sorted(files.items()):
        digest.update(bytes(name) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest(), files


def _copy(files: dict[Path, Path], into: Path) -> None:
    for name, path in files.items():
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, into / name)
    never_stale = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(into, quiet=2, invalidation_mode=never_stale)
    for path in (into, *into.rglob("*")):
        path.chmod(0o755)
