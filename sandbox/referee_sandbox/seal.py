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
    """It changes with any write, and is much quicker than reading a large bot."""
    statuses = map(Path.stat, _paths(entry))
    return hash(tuple((each.st_ino, each.st_size, each.st_ctime_ns) for each in statuses))


def seal(entry: Path) -> None:
    """Nothing is synced: what a power cut spoils fails its seal, and is made again."""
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
    """Since this process found it whole. Another may have found it damaged, and made it again."""
    before = _checked.get(entry)
    return is_whole(entry) and before in (None, _checked[entry])
