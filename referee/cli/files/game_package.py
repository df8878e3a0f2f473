"""A plug-in game as a folder of source: writing a new one, and loading one that isn't installed."""

import re
import sys
import tomllib
import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import Template

from referee.cli.errors import Failure
from referee.games import Game, RuleError, find_game, game_names, load_game
from referee.games.registry import BUILT_IN, ENTRY_POINTS, OPENSPIEL, NoSuchGame, PlugIn, plug_ins

_TEMPLATE = Path(__file__).with_name("game_template")
_LONGEST_NAME = 40


def game_name_for(folder: Path) -> str:
    """A name that is at home in a command, a URL and a package's name."""
    typed = folder.resolve().name
    decomposed = unicodedata.normalize("NFKD", typed.casefold())
    plain = "".join(each for each in decomposed if not unicodedata.combining(each))
    name = "-".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", plain)))
    if not (name.isascii() and 0 < len(name) <= _LONGEST_NAME):
        raise Failure(
            f"A game's name can't be made from {typed!r}. Use 1 to {_LONGEST_NAME} Latin letters,"
            " digits and hyphens."
        )
    if name in game_names():
        raise Failure(f"There is a game called {name} already. Try another name, like my-{name}.")
    return name


def write_game_package(folder: Path, name: str) -> Path:
    """Returns the file that holds the rules."""
    package = "game_" + name.replace("-", "_")  # so that 2048 and json can be imported too
    rules = folder / package / "__init__.py"
    rules.parent.mkdir(parents=True)
    for source in _TEMPLATE.glob("*.template"):
        target = rules if source.stem == "rules.py" else folder / source.stem
        template = Template(source.read_text(encoding="utf-8"))
        target.write_text(template.substitute(name=name, package=package), encoding="utf-8")
    return rules


def games_in(given: str) -> dict[str, Callable[[], type[Game]]]:
    """A way to load each game that a folder, a `module:Class` or a game's name stands for."""
    path = Path(given)
    folder = path.parent if path.name == "pyproject.toml" else path
    if given and (folder / "pyproject.toml").is_file():
        games = _import_games_from(folder)
        return {name: partial(_from_source, address, name) for name, address in games.items()}
    if ":" in given and not given.strip().lower().startswith(OPENSPIEL):
        module, _, class_name = given.rpartition(":")
        sys.path.insert(0, str(Path(module).parent.resolve()))
        address = f"{Path(module).name.removesuffix('.py')}:{class_name}"
        return {given: partial(_from_source, address)}
    return {given: partial(_by_name, given)}


def _by_name(name: str) -> type[Game]:
    try:
        return find_game(name)
    except NoSuchGame as error:
        advice = "To check one that is not installed, give its folder or module:Class."
        if name and Path(name).is_dir():
            advice = "That folder has no pyproject.toml."
        raise Failure(f"{error} {advice}") from error


def _from_source(address: str, name: str | None = None) -> type[Game]:
    """Registers it for this command alone, so that it is loaded and tried as if installed."""
    rules = load_game(address)
    name = (name or rules.name).lower()
    if BUILT_IN.get(name, address) != address:
        raise RuleError(f"Referee has a game called {name}, so this one needs another name.")
    plug_ins()[name] = PlugIn(address)
    return find_game(name)


def _import_games_from(folder: Path) -> dict[str, str]:
    """Lets the folder's code be imported, and returns each game's name with its `module:Class`."""
    path = folder / "pyproject.toml"
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        games = dict(settings["project"]["entry-points"][ENTRY_POINTS])
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Failure(f"{path} can't be read: {error}.") from error
    except (KeyError, TypeError, ValueError):
        games = {}
    if not games or not all(isinstance(address, str) for address in games.values()):
        raise Failure(
            f'{path} names no game. Under [project.entry-points."{ENTRY_POINTS}"] it needs a line'
            ' such as hearts = "my_package:Hearts".'
        )
    sys.path[:0] = [str(folder.resolve() / "src"), str(folder.resolve())]
    return {name: address.replace(" ", "") for name, address in games.items()}
