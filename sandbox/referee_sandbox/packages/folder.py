"""A folder of packages in the cache, made once and then only read."""

import hashlib
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from referee.basics.errors import HostError
from referee_sandbox.backends import Program, Sandbox
from referee_sandbox.backends.bytecode import add_bytecode
from referee_sandbox.backends.errands import run_errand
from referee_sandbox.backends.versions import survey
from referee_sandbox.cache import PACKAGES
from referee_sandbox.packages.installer import Installer, PackagesFailed
from referee_sandbox.packages.listing import Pinned, canonical_name, requirement_of

# A bot pays for the time of all its threads, and one for each core could pass its limit on them.
_THREAD_COUNTS = """
    MKL_NUM_THREADS NUMBA_NUM_THREADS NUMEXPR_NUM_THREADS POLARS_MAX_THREADS RAYON_NUM_THREADS
    ORT_INTRA_OP_NUM_THREADS ORT_INTER_OP_NUM_THREADS TF_NUM_INTRAOP_THREADS TF_NUM_INTEROP_THREADS
    LOKY_MAX_CPU_COUNT NPROC
"""
ONE_THREAD = tuple((name, "1") for name in _THREAD_COUNTS.split())
_INSTALL_SECONDS = 3600
_IMPORT = """
import sys

for name in {modules!r}:
    try:
        __import__(name)
        sys.exit()
    except Exception as error:
        print(type(error).__name__ + ":", error, file=sys.stderr)
sys.exit(1)
"""


def _key(sandbox: Sandbox, pinned: Pinned) -> str:
    found = survey(sandbox)
    python = [found.python, found.machine, sandbox.name == "docker"]
    extras = [sorted(each.extras) for each in map(requirement_of, pinned.listed) if each.extras]
    text = ascii([python, extras, sorted(pinned.versions.items())])
    return f"{PACKAGES}{hashlib.sha256(text.encode()).hexdigest()}"


def find_installed(sandbox: Sandbox, pinned: Pinned) -> Path | None:
    return sandbox.cache.find(_key(sandbox, pinned))


def install(sandbox: Sandbox, pinned: Pinned, tick: Callable[[], None] = lambda: None) -> Path:
    """The folder to import them from. `tick` may raise to stop the work."""

    def make(folder: Path) -> None:
        sandbox.say(f"Installing Python packages, once: {', '.join(pinned.listed)}.")
        folder.mkdir()
        with sandbox.cache.scratch() as scratch:
            Installer(sandbox, scratch, tick).download(pinned, folder)
        _remove_unwanted(folder)
        # Without it, torch takes longer to import than a bot has to start.
        add_bytecode(sandbox, folder, tick)
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)

    return sandbox.cache.make_once(_key(sandbox, pinned), make, patience=_INSTALL_SECONDS)


def _remove_unwanted(folder: Path) -> None:
    """uv's own lock, and old back-ports, which would hide the standard library's modules."""
    for path in folder.iterdir():
        if path.name == ".lock" or path.name.removesuffix(".py") in sys.stdlib_module_names:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def modules_in(folder: Path) -> dict[str, set[str]]:
    """For each package there, the names that it is imported by, such as `google.protobuf`."""
    from importlib.metadata import distributions  # slow to load

    modules: dict[str, set[str]] = defaultdict(set)
    for package in distributions(path=[str(folder)]):
        paths = {path.parts for path in package.files or () if path.suffix in (".py", ".so")}
        for parts in paths:
            depth = 1
            while depth < len(parts) and (*parts[:depth], "__init__.py") not in paths:
                depth += 1
            names = [*parts[: depth - 1], parts[depth - 1].partition(".")[0]]
            if all(map(str.isidentifier, names)) and names[0] != "bin":
                modules[canonical_name(package.name)].add(".".join(names))
    return modules


def try_importing(sandbox: Sandbox, pinned: Pinned, folder: Path, tick: Callable[[], None]) -> None:
    """Raises PackagesFailed for a listed package of which no part can be imported in the sandbox.

    A wheel may need one of the system's libraries, and every bot that used it would be blamed.
    """
    modules = modules_in(folder)
    for name in sorted({requirement_of(each).name for each in pinned.listed} & modules.keys()):
        public_first = sorted(modules[name], key=lambda module: (module.startswith("_"), module))
        with sandbox.cache.scratch() as scratch, Path(os.devnull).open("wb") as nowhere:
            program = Program(
                scratch / "errand", "", ("python",), environment=ONE_THREAD, packages=folder
            )
            try:
                run_errand(sandbox, program, _IMPORT.format(modules=public_first), nowhere, tick)
            except HostError as error:
                raise PackagesFailed(
                    f"{name} is installed, but can't be imported in the sandbox.\n{error}"
                ) from error
