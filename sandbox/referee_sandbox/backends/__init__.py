"""The ways of running a program, and the choice between them."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from referee.basics.errors import NotInstalled
from referee_sandbox.backends.base import Program, Sandbox, Unavailable
from referee_sandbox.cache import Cache

__all__ = [
    "CONFINED",
    "NoSandbox",
    "Program",
    "Sandbox",
    "Unavailable",
    "open_sandbox",
    "reopen_sandbox",
]

CONFINED = ("bubblewrap", "docker")
# Imported when chosen: each needs libraries that are slow to load, or that some systems lack.
_CLASSES = {
    "bubblewrap": ("bubblewrap.backend", "Bubblewrap"),
    "docker": ("docker.backend", "Docker"),
    "none": ("unconfined", "Unconfined"),
}
if sys.platform == "win32":
    _CLASSES = {"none": ("windows.backend", "UnconfinedOnWindows")}


class NoSandbox(NotInstalled):
    pass


def reopen_sandbox(
    name: str, cache: Cache, secrets: Sequence[Path] = (), say: Callable[[str], None] | None = None
) -> Sandbox:
    """Opens a back end without trying it out, for when another process has just done that."""
    if name not in _CLASSES:
        raise Unavailable("It doesn't work on Windows.", "It does inside WSL 2.")
    module, attribute = _CLASSES[name]
    backend: type[Sandbox] = getattr(import_module(f"{__name__}.{module}"), attribute)
    cache.clear_abandoned()
    sandbox = backend(cache, secrets, say)
    sandbox.open()
    return sandbox


def open_sandbox(
    name: str, cache: Cache, secrets: Sequence[Path] = (), say: Callable[[str], None] | None = None
) -> Sandbox:
    """`auto` is the first confined back end that works here."""
    if name != "auto":
        sandbox = reopen_sandbox(name, cache, secrets, say)
        sandbox.try_out()
        return sandbox
    if sys.platform == "win32":
        raise NoSandbox(
            "Referee has no sandbox on Windows, so a bot here can read and change your files, as"
            " any program can. Run other people's bots inside WSL 2, which has one."
        )
    problems = []
    for confined in CONFINED:
        try:
            return open_sandbox(confined, cache, secrets, say)
        except Unavailable as error:
            problems.append(f"\n  {confined}: {error}")
    raise NoSandbox(f"No sandbox works on this machine.{''.join(problems)}")
