"""Tells whether a folder in the cache is still as it was made.

A bot whose file has been cut short would otherwise be blamed for crashing.
"""

import hashlib
import os
from pathlib import Path

CONTENT = "content"
_SEAL = "seal"

_checked: dict[Path, int] = {}
"""How each entry's files looked from outside when this process last read them all."""


def _paths(entry: Path) -> list[Path]:
    return [entry / CONTENT, *sorted((entry / CONTENT).rglob("*"))]


def _digest(entry: Path) -> bytes:
    digest = hashlib.sha256()
    for path in _paths(entry):
        digest.update(os.fsencode(f"{path.relative_to(entry)}\0{path.stat().st_mode}\0"))
        if path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


def _outward_look(entry: Path) -> int:
    """The files' sizes and times, which any write changes. It is much quicker than a digest."""
    statuses = map(Path.stat, _paths(entry))
    # On Windows `st_ctime` is when a file was made, and only `st_mtime` shows a write.
    looks = ((each.st_ino, each.st_size, each.st_ctime_ns, each.st_mtime_ns) for each in statuses)
    return hash(tuple(looks))


def seal(entry: Path) -> None:
    """Stores a digest of the folder. If a power cut spoils it, it fails that and is made again."""
    (entry / _SEAL).write_bytes(_digest(entry))


def is_whole(entry: Path) -> bool:
    try:
        look = _outward_look(entry)
        if _checked.get(entry) != look:
            if (entry / _SEAL).read_bytes() != _digest(entry):
                return False
            _checked[entry] = look
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return False
    return True


def is_untouched(entry: Path) -> bool:
    """Whether the folder is as it was when this process last found it whole."""
    before = _checked.get(entry)
    return is_whole(entry) and before in (None, _checked[entry])
