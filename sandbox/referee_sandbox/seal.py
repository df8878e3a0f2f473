"""Tells whether a folder in the cache is still as it was made.

A bot whose file has been cut short would otherwise be blamed for crashing.
"""

import hashlib
import os
import stat
from pathlib import Path

CONTENT = "content"
_SEAL = "seal"
_Listing = dict[str, os.stat_result]

_checked: dict[Path, int] = {}
"""How each entry's files looked from outside when this process last read them all."""


def _listing(entry: Path) -> _Listing:
    """Each command does this for every file of the kit. Making a `Path` for each would be slow."""
    top = str(entry / CONTENT)
    paths = [top]
    for folder, folders, files in os.walk(top):
        paths += [folder + os.sep + name for name in folders + files]
    paths.sort(key=lambda path: path.split(os.sep))  # noqa: PTH206
    return {CONTENT + path.removeprefix(top): os.stat(path) for path in paths}  # noqa: PTH116


def _digest(entry: Path, listing: _Listing) -> bytes:
    digest = hashlib.sha256()
    for name, status in listing.items():
        digest.update(os.fsencode(f"{name}\0{status.st_mode}\0"))
        if stat.S_ISREG(status.st_mode):
            with (entry / name).open("rb", buffering=0) as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


def _outward_look(listing: _Listing) -> int:
    """The files' sizes and times, which any write changes. It is much quicker than a digest."""
    statuses = listing.values()
    # On Windows `st_ctime` is when a file was made, and only `st_mtime` shows a write.
    looks = ((each.st_ino, each.st_size, each.st_ctime_ns, each.st_mtime_ns) for each in statuses)
    return hash(tuple(looks))


def seal(entry: Path) -> None:
    """Stores a digest of the folder. If a power cut spoils it, it fails that and is made again."""
    (entry / _SEAL).write_bytes(_digest(entry, _listing(entry)))


def is_whole(entry: Path) -> bool:
    try:
        listing = _listing(entry)
        look = _outward_look(listing)
        if _checked.get(entry) != look:
            if (entry / _SEAL).read_bytes() != _digest(entry, listing):
                return False
            _checked[entry] = look
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return False
    return True


def is_untouched(entry: Path) -> bool:
    """Whether the folder is as it was when this process last found it whole."""
    before = _checked.get(entry)
    return is_whole(entry) and before in (None, _checked[entry])
