"""Names for what a process makes, so that the next start can clear what a dead one left."""

import hashlib
import os
import re
import socket
from functools import cache
from pathlib import Path

from referee.basics.system import system

_NAME = re.compile(r"referee-([0-9a-f]{8})-(\d+)-[0-9a-f]+")


@cache
def _place() -> str:
    """A mark of this host and container, within which process ids can be compared."""
    namespace = Path("/proc/self/ns/pid")
    inode = namespace.stat().st_ino if namespace.exists() else 0
    return hashlib.sha256(f"{socket.gethostname()} {inode}".encode()).hexdigest()[:8]


def owned_name() -> str:
    return f"referee-{_place()}-{os.getpid()}-{os.urandom(5).hex()}"


def is_abandoned(name: str, *, if_unknown: bool = False) -> bool:
    """Whether its maker has ended. For another host or container we can't tell."""
    found = _NAME.fullmatch(name)
    if not found:
        return False
    if found[1] != _place():
        return if_unknown
    return not system.is_running(int(found[2]))
