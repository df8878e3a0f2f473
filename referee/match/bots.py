"""From a name on the command line, or an upload, to a program that can take a seat."""

import compileall
import hashlib
import py_compile
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import referee
from referee.basics.errors import BadBot
from referee.basics.shipped import shipped
from referee.basics.text import printable
from referee.games import Game, Value
from referee.games.dealing import defines
from referee.games.registry import is_plug_in
from referee.match.game_package import address_of, package_of
from referee_sandbox.backends import Program, Sandbox
from referee_sandbox.backends.bytecode import add_bytecode
from referee_sandbox.build import prepare
from referee_sandbox.cache import Source
from referee_sandbox.intake.making import Making

_OWN = Path(referee.__file__).parent
_NOT_FOR_BOTS = {"openspiel"}
_SELDOM_IMPORTED = "referee/games/suite/"


class ReadyBot(NamedTuple):
    name: str
    program: Program
    digest: str = ""
    build_output: str = ""
    making: Making | None = None
    parameters: Mapping[str, Value] = {}


def sample_bots() -> dict[str, Path]:
    return {path.name: path for path in sorted(shipped("sample_bots").iterdir()) if path.is_dir()}


def why_sample_cannot_play(sample: str, game: type[Game]) -> str | None:
    """Two of the sample bots need an optional part of the game's interface."""
    if sample == "greedy" and not defines(game, "move_values"):
        return f"{game.name} has no `move_values`, so greedy can only play the first legal move."
    if sample == "search" and not defines(game, "imagine"):
        return f"{game.name} has no `imagine`, so search can't play it."
    return None


def locate(given: str) -> Path:
    if given and Path(given).exists():
        return Path(given)
    if given in (samples := sample_bots()):
        return samples[given]
    raise BadBot(f"There is no such file or folder, nor sample bot ({', '.join(samples)}).")


def name_of(path: Path) -> str:
    """A file's stem or a folder's name."""
    name = path.resolve().name if path.is_dir() else path.stem.removesuffix(".tar")
    return printable(name).replace("\n", " ").replace("\t", " ") or "bot"


def make_bot(
    sandbox: Sandbox,
    game: type[Game],
    name: str,
    source: Source,
    tick: Callable[[], None] = lambda: None,
    packages: Path | None = None,
) -> ReadyBot:
    program, output, making = prepare(sandbox, source, tick, packages=packages)
    if program.may_use_python:
        program = program._replace(library=_library_for(program, sandbox, game, tick))
        if is_plug_in(game):
            program = program._replace(environment=(("REFEREE_RULES", address_of(game)),))
    return ReadyBot(name, program, source.digest, output, making)


def _library_for(
    program: Program, sandbox: Sandbox, game: type[Game], tick: Callable[[], None]
) -> Path:
    """A copy of the kit and the game's code for bots. The checkout may hold the server's data."""
    digest, files = _library_files(game)

    def make(folder: Path) -> None:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        if sandbox.has_own_python:
            add_bytecode(sandbox, folder, tick)
        else:
            _compile_here(folder, files)
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)

    python = sandbox.fingerprint(program) if sandbox.has_own_python else sys.version
    key = hashlib.sha256(f"{python} {digest}".encode()).hexdigest()
    return sandbox.cache.make_once(f"library-{key}", make)


@cache
def _library_files(game: type[Game]) -> tuple[str, dict[str, bytes]]:
    """Their digest, and each one's content by its name."""
    own = [_OWN / "__init__.py", *_OWN.glob("games/**/*.py"), *_OWN.glob("kit/*.py")]
    files = {
        path.relative_to(_OWN.parent).as_posix(): path.read_bytes()
        for path in own
        if _NOT_FOR_BOTS.isdisjoint(path.relative_to(_OWN).parts)
    }
    files["sitecustomize.py"] = (_OWN / "match/bot_start_up.py").read_bytes()
    if is_plug_in(game):
        files |= package_of(game)
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest(), files


def _compile_here(folder: Path, names: Iterable[str]) -> None:
    never_stale = py_compile.PycInvalidationMode.UNCHECKED_HASH
    for name in names:
        if name.endswith(".py") and not name.startswith(_SELDOM_IMPORTED):
            compileall.compile_file(folder / name, quiet=2, invalidation_mode=never_stale)
