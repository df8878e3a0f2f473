"""A plug-in's code as files, which Python bots are given and entrants can fetch."""

import sys
from pathlib import Path

from referee.games import Game
from referee.games.registry import ENTRY_POINTS, plug_ins

RECORD = "referee_game-0.dist-info"
"""The folder through which Python finds the game's entry point."""


def address_of(game: type[Game]) -> str:
    plug_in = plug_ins().get(game.name.lower())
    return plug_in.address if plug_in else f"{game.__module__}:{game.__name__}"


def packages_of(game: type[Game], address: str) -> set[str]:
    """Its own package, and those that it inherits from."""
    modules = [address.partition(":")[0], *(each.__module__ for each in game.__mro__)]
    return {module.partition(".")[0] for module in modules} - {"referee", *sys.stdlib_module_names}


def package_of(game: type[Game]) -> dict[str, bytes]:
    """The `.py` files of its packages, and a record of its name."""
    files = {}
    for package in sorted(packages_of(game, address_of(game))):
        module = sys.modules[package]
        for folder in map(Path, getattr(module, "__path__", ())):
            for path in folder.rglob("*.py"):
                name = path.relative_to(folder)
                if all(part.isidentifier() for part in name.with_suffix("").parts):  # importable
                    files[f"{package}/{name.as_posix()}"] = path.read_bytes()
        if not hasattr(module, "__path__"):
            files[f"{package}.py"] = Path(str(module.__file__)).read_bytes()
    entry_point = f"[{ENTRY_POINTS}]\n{game.name} = {address_of(game)}\n"
    files[f"{RECORD}/METADATA"] = b"Name: referee-game\nVersion: 0\n"
    files[f"{RECORD}/entry_points.txt"] = entry_point.encode()
    return files
