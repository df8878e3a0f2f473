"""A program's writable folders, each a tmpfs of a set size."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from referee.basics.units import MB
from referee_sandbox.limits import SHARED_MEMORY_MB, Limits


def can_size_tmpfs(bwrap: str) -> bool:
    """Whether bubblewrap can limit a tmpfs, as it can from 0.7. Ubuntu 22.04 has an older one."""
    return b"--size" in subprocess.run([bwrap, "--help"], capture_output=True, check=False).stdout


class Scratch:
    """A bot's scratch space, which bubblewrap mounts."""

    def __init__(self, limits: Limits) -> None:
        self._sizes = {"/tmp": limits.scratch_mb * MB, "/dev/shm": SHARED_MEMORY_MB * MB}

    def launcher(self) -> list[str]:
        """The command that bubblewrap is started through."""
        return []

    def arguments(self, place: str) -> Iterator[object]:
        yield from ("--perms", "1777", "--size", self._sizes[place], "--tmpfs", place)


class PremountedScratch(Scratch):
    """Mounted before an old bubblewrap starts, in a namespace that the host doesn't see."""

    def __init__(self, limits: Limits, empty: Path) -> None:
        super().__init__(limits)
        self._points = {place: empty / Path(place).name for place in self._sizes}
        for point in self._points.values():
            point.mkdir()

    def launcher(self) -> list[str]:
        script = ""
        for place, point in self._points.items():
            options = f"size={self._sizes[place]},mode=1777,nosuid,nodev"
            script += f"mount -n -t tmpfs -o {options} tmpfs {shlex.quote(str(point))} && "
        may_mount = ["--map-root-user"] if os.geteuid() else []
        return ["unshare", "--mount", *may_mount, "sh", "-c", script + 'exec "$@"', "sh"]

    def arguments(self, place: str) -> Iterator[object]:
        yield from ("--bind", self._points[place], place)
