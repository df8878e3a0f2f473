"""The files that a program sees under bubblewrap."""

import site
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from referee_sandbox.backends.base import (
    BOT_FOLDER,
    CONTEST_PACKAGES_FOLDER,
    LIBRARY_FOLDER,
    Program,
)
from referee_sandbox.backends.bubblewrap.scratch import Scratch
from referee_sandbox.backends.toolchains import toolchains_for

COMMANDS_FOLDER = "/opt/referee/bin"
PACKAGES_FOLDER = "/opt/referee/packages"

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64")
_SETTINGS = ("etc/alternatives", "etc/ld.so.cache", "etc/java*")
# The places under /usr where people keep things of their own.
_PRIVATE = ("/usr/src", "/usr/local/src", "/usr/local/etc", "/usr/local/var")
_STANDARD = ("bin", "sbin", "lib", "lib64", "libexec", "include", "share", "local")
_DEVICES = ("null", "full", "random", "urandom")


@cache
def _system() -> list[Path]:
    return [path for pattern in _SYSTEM + _SETTINGS for path in Path("/").glob(pattern)]


@cache
def _numpy() -> list[Path]:
    """numpy and its libraries, without the rest of our environment."""
    spec = find_spec("numpy")
    assert spec and spec.origin
    return list(Path(spec.origin).parents[1].glob("numpy*"))


def _python_hooks() -> list[Path]:
    """The start-up hooks of the host's Python packages, which would slow every launch."""
    folders = map(Path, site.getsitepackages([sys.base_prefix]))
    return [path for folder in folders for path in folder.glob("*.pth") if path.resolve() == path]


def mounts(
    program: Program, scratch: Scratch, secrets: Sequence[Path], *, has_cgroup: bool
) -> Iterator[object]:
    # The scratch space comes first, since a toolchain may be installed under /tmp.
    yield from scratch.arguments("/tmp")
    shown = []
    for path in _system():
        if path.is_symlink():
            yield from ("--symlink", path.readlink(), path)
        else:
            shown.append(path)
    for toolchain in program.toolchains():
        shown += [path for path in toolchain.paths if not any(map(path.is_relative_to, shown))]
    for provided in program.provided():
        shown += [path for path in provided.paths if not any(map(path.is_relative_to, shown))]
    for path in shown:
        yield from _bind(path, path)
    hooks = _python_hooks() if program.may_use_python else ()
    for secret in (*map(Path, _PRIVATE), *hooks, *secrets):
        if _must_be_masked(secret, shown):
            if secret.is_dir():
                yield from ("--tmpfs", secret, "--remount-ro", secret)
            elif secret.exists():
                yield from ("--ro-bind", "/dev/null", secret)

    yield from _bind(program.folder, Path(BOT_FOLDER))
    if program.may_use_python:
        (python,) = toolchains_for(("python",), and_any_other=False)
        yield from ("--dir", COMMANDS_FOLDER)
        for name in ("python3", "python", "py"):
            yield from ("--symlink", python.program, f"{COMMANDS_FOLDER}/{name}")
        for path in _numpy():
            yield from _bind(path, Path(PACKAGES_FOLDER, path.name))
        if program.library:
            yield from _bind(program.library, Path(LIBRARY_FOLDER))
        if program.packages:
            yield from _bind(program.packages, Path(CONTEST_PACKAGES_FOLDER))

    yield from ("--proc", "/proc", "--dir", "/dev")
    for name in _DEVICES:
        yield from ("--dev-bind", f"/dev/{name}", f"/dev/{name}")
    # /dev/full reads as zeros too, but can't be mapped as memory that a watchdog would miss.
    yield from ("--dev-bind", "/dev/zero" if has_cgroup else "/dev/full", "/dev/zero")
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        yield from ("--symlink", f"/proc/self/fd/{number}", f"/dev/{name}")
    yield from ("--symlink", "/proc/self/fd", "/dev/fd")
    yield from scratch.arguments("/dev/shm")
    yield from ("--remount-ro", "/", "--chdir", BOT_FOLDER)


def _must_be_masked(secret: Path, shown: Sequence[Path]) -> bool:
    """Whether to hide a path from bots. One that they need, such as /usr/local, is never hidden."""
    is_needed = (
        secret.name in _STANDARD
        or secret.parent.name == "bin"
        or any(path.is_relative_to(secret) for path in shown)
    )
    return any(map(secret.is_relative_to, shown)) and not is_needed


def _bind(source: Path, target: Path) -> Iterator[object]:
    # Left to bubblewrap, the folders above would be closed to the user that the bot runs as.
    yield from ("--dir", target.parent, "--ro-bind", source, target)
