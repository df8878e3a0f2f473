"""Loads a Python bot's folder into this process, apart from any other bot's."""

import importlib
import os
import re
import sys
import tomllib
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType

from referee.kit import loop
from referee.kit.local import at_random
from referee.kit.parameters import checked_parameters
from referee.kit.turn import Chooser, Turn

_USUAL_PROGRAMS = ("main.py", "bot.py", "__main__.py")
_STARTS_A_BOT = re.compile(rb"(?ms)\breferee\b.*^[ \t]*(\w+\.)*run\(")
_PACKAGE = "bot_package"
"""What a program's relative imports start from."""


def import_bot(path: str | os.PathLike[str], /, **parameters: object) -> Chooser:
    """The function that a bot gives to `run`, from its folder, its file or a sample's name.

    Each call makes a fresh copy, with modules and global variables of its own.
    """
    if path == "random" and not Path(path).exists():  # that sample does without the kit
        checked_parameters(at_random, parameters)
        return partial(at_random)
    bot = _Imported(*_folder_and_program(path), is_named_by_file=Path(path).is_file())
    return partial(bot, **checked_parameters(bot.choose, parameters)) if parameters else bot


class _Imported:
    def __init__(self, folder: Path, program: Path, is_named_by_file: bool) -> None:
        self._made_from = folder, program, is_named_by_file
        self._home = _Home(folder, program)
        self.choose = self._home.start()
        self.__name__ = program.stem if is_named_by_file else folder.name  # for saved games

    def __call__(self, turn: Turn, /, **values: object) -> str:
        with self._home:
            return self.choose(turn, **values)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process that is sent the bot imports it afresh."""
        return _Imported, self._made_from


def _folder_and_program(given: str | os.PathLike[str]) -> tuple[Path, Path]:
    path = Path(given).resolve()
    if not path.exists():
        from referee.basics.shipped import shipped  # which a sandbox doesn't have

        samples = {each.name: each for each in shipped("sample_bots").iterdir()}
        if str(given) not in samples:
            message = f"There is no file, folder or sample bot {given}."
            if "=" in str(given):
                message += ' Give parameters as in import_bot("my_bot", depth=3).'
            raise FileNotFoundError(message)
        path = samples[str(given)]
    if path.is_dir():
        return path, _program_in(path)
    if path.suffix.lower() not in (".py", ".pyw"):
        raise ImportError(f"{given} is neither a folder nor a Python file.")
    return path.parent, path


def _program_in(folder: Path) -> Path:
    if (settings := folder / "bot.toml").is_file():
        written = tomllib.loads(settings.read_text(encoding="utf-8-sig"))
        named = str(written.get("program", "")).replace("\\", "/")
        if named.endswith(".py"):
            return folder / named
    for pattern in ("*.py", "[!.]*/*.py", "src/*/*.py"):
        files = sorted(folder.glob(pattern))
        usual = [file for name in _USUAL_PROGRAMS for file in files if file.name == name]
        starting = [file for file in files if _STARTS_A_BOT.search(file.read_bytes())]
        likely = [file for file in usual if file in starting] or starting or usual
        if len(likely) == 1 or (likely and likely[0].parent == folder and likely[0] in usual):
            return likely[0]
        if likely:
            raise ImportError(
                f"More than one file in {folder} could be the program. Name it in a bot.toml"
                f' there, such as: program = "{likely[0].relative_to(folder).as_posix()}"'
            )
    raise ImportError(f"{folder} has no Python file that calls the kit's `run`.")


class _Home:
    """While it is entered, the working folder and the imports are those of the bot's process."""

    def __init__(self, folder: Path, program: Path) -> None:
        self._folder = folder
        self._program = program
        folders = [each for each in program.parents if each.is_relative_to(folder)]
        self._names = {name for each in folders for name in _importable_in(each)}
        if program.stem in sys.stdlib_module_names:  # a `random.py` that imports random
            self._names.discard(program.stem)
        self._path = list(map(str, folders))
        self._modules = {"__main__": ModuleType("__main__")}
        self._add_package(_PACKAGE, program.parent)
        if (folder / "__init__.py").exists() and folder.name not in self._names:
            self._add_package(folder.name, folder)
        self._names |= self._modules.keys()

    def _add_package(self, name: str, folder: Path) -> None:
        self._modules[name] = ModuleType(name)
        self._modules[name].__path__ = [str(folder)]

    def start(self) -> Chooser:
        """Runs the program as far as its call of `run`."""
        main = self._modules["__main__"]
        main.__file__ = str(self._program)
        main.__package__ = _PACKAGE
        code = compile(self._program.read_bytes(), self._program, "exec")
        given: list[Chooser] = []

        def take(bot: Chooser) -> None:
            given.append(bot)
            raise SystemExit

        importlib.invalidate_caches()
        before = sys.argv, sys.stdin, sys.stdout, loop.instead_of_running
        try:
            with self, Path(os.devnull).open() as nothing, suppress(SystemExit):
                sys.argv = [main.__file__]
                sys.stdin = nothing
                loop.instead_of_running = take
                exec(code, vars(main))
        finally:
            sys.argv, sys.stdin, sys.stdout, loop.instead_of_running = before
        if not given:
            raise ImportError(
                f"{self._program} ended without calling the kit's `run`, so it can't be played in"
                " this process. `referee match` plays any bot."
            )
        return given[0]

    def __enter__(self) -> None:
        self._outside = Path.cwd(), sys.path, sys.dont_write_bytecode
        os.chdir(self._folder)
        sys.path = [*self._path, *sys.path]
        sys.dont_write_bytecode = True  # or a file that is changed within a second looks the same
        self._hidden = {"__main__": sys.modules.pop("__main__")}
        if any(name in sys.modules for name in self._names):
            self._hidden |= self._take_modules()
        sys.modules.update(self._modules)
        self._module_count = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        # Looking through all the modules would cost more than a quick bot's move.
        if len(sys.modules) == self._module_count:
            self._modules = {name: sys.modules.pop(name) for name in self._modules}
        else:
            self._modules = self._take_modules()
        sys.modules.update(self._hidden)
        folder, sys.path, sys.dont_write_bytecode = self._outside
        os.chdir(folder)

    def _take_modules(self) -> dict[str, ModuleType]:
        """Takes out of `sys.modules` all that go by the names of this bot's files."""
        names = [name for name in sys.modules if name.partition(".")[0] in self._names]
        return {name: sys.modules.pop(name) for name in names}


def _importable_in(folder: Path) -> set[str]:
    modules = {file.stem for file in folder.glob("*.py")}
    packages = {file.parts[-2] for file in folder.glob("*/*.py")}
    packages |= {file.parts[-3] for file in folder.glob("*/*/*.py")}
    return (modules | packages) - {"referee", "numpy"}
