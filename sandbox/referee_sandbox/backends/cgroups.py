"""A cgroup for each program, made under this process's own, in version 1 or 2."""

import errno
import math
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from referee.basics.errors import HostError
from referee.basics.units import MB
from referee_sandbox.limits import Limits
from referee_sandbox.owner import is_abandoned, owned_name
from referee_sandbox.running import procfs

_ROOT = Path("/sys/fs/cgroup")
_CONTROLLERS = ("memory", "pids", "cpuacct", "cpu")
# In version 2 a cgroup holds processes or limited children, never both, so we step aside to this.
_LEAF = "referee"

Parents = dict[str, Path]


def _own() -> dict[str, str]:
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return {name: path.lstrip("/") for _, names, path in lines for name in names.split(",")}


def _unit() -> str:
    """The innermost systemd unit that this process is in, if any."""
    units = [name for name in _own()[""].split("/") if name.endswith((".service", ".scope"))]
    return units[-1] if units else ""


def _systemd_forbids_cgroups() -> bool:
    """Root could make cgroups in any unit, and a user in their own units. But unless the unit
    is set up for that, systemd stops all of it when the kernel stops a bot at its memory limit."""
    unit = _unit()
    if not (unit and shutil.which("systemctl")):
        return False
    command = ["systemctl", "show", "--property=Delegate,OOMPolicy", unit]
    environment = dict(os.environ)
    if owner := re.search(r"/user@(\d+)\.service/", _own()[""]):
        command.append("--user")
        environment["XDG_RUNTIME_DIR"] = f"/run/user/{owner[1]}"
    answer = subprocess.run(command, env=environment, capture_output=True, check=False)
    return bool({b"Delegate=no", b"OOMPolicy=stop", b"OOMPolicy=kill"} & set(answer.stdout.split()))


def _version_2() -> Path | None:
    own = _ROOT / _own()[""]
    if own.name == _LEAF:
        return own.parent
    try:
        available = set((own / "cgroup.controllers").read_text().split())
        alone = (own / "cgroup.procs").read_text().split() == [str(os.getpid())]
        if not (alone and {"memory", "pids"} <= available) or _systemd_forbids_cgroups():
            return None
        (own / _LEAF).mkdir(exist_ok=True)
        (own / _LEAF / "cgroup.procs").write_text("0")
        enable = " ".join(f"+{name}" for name in _CONTROLLERS if name in available)
        (own / "cgroup.subtree_control").write_text(enable)
    except OSError:
        return None
    return own


def _ask_systemd_for_a_scope() -> None:
    """Move this process to a cgroup of its own, as `systemd-run --scope -p Delegate=yes` would."""
    if not shutil.which("busctl"):
        return
    scope = f"{owned_name()}.scope"
    request = (
        f"busctl {'--user' if os.geteuid() else '--system'} --timeout=5 call"
        " org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager"
        f" StartTransientUnit ssa(sv)a(sa(sv)) {scope} fail 3 PIDs au 1 {os.getpid()}"
        " Delegate b true CollectMode s inactive-or-failed 0"
    )
    if subprocess.run(request.split(), capture_output=True, check=False).returncode == 0:
        deadline = time.monotonic() + 5
        while not _own()[""].endswith(scope) and time.monotonic() < deadline:
            time.sleep(0.002)


@cache
def find_parents() -> Parents | None:
    """Where we may make cgroups, by controller. Call it before starting other processes."""
    own = _own()
    if "memory" in own:
        parents = {name: (_ROOT / name / own.get(name, "?")).resolve() for name in _CONTROLLERS}
        return parents if all(os.access(path, os.W_OK) for path in parents.values()) else None
    if not (_ROOT / "cgroup.controllers").exists():
        return None
    parent = _version_2()
    # A service's process stays in its unit, so that systemd can still stop it.
    if not parent and not _unit().endswith(".service"):
        _ask_systemd_for_a_scope()
        parent = _version_2()
    return dict.fromkeys(_CONTROLLERS, parent) if parent else None


def _remove(folder: Path) -> None:
    deadline = time.monotonic() + 30
    while True:
        try:
            return folder.rmdir()
        except FileNotFoundError:
            return None
        except OSError as error:
            if error.errno != errno.EBUSY or time.monotonic() > deadline:
                raise HostError(f"Could not remove the cgroup {folder}: {error}") from error
        for pid in procfs.read(f"{folder}/cgroup.procs").split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        time.sleep(0.001)


def clear_abandoned(parents: Parents) -> None:
    for parent in set(parents.values()):
        for folder in parent.glob("referee-*"):
            if is_abandoned(folder.name):
                _remove(folder)


class Cgroup:
    def __init__(self, parents: Parents) -> None:
        name = owned_name()
        self._folders = {controller: parent / name for controller, parent in parents.items()}
        self.cpu = self._folders["cpuacct"]
        self.memory = self._folders["memory"]
        self._unified = (parents["memory"] / "cgroup.controllers").exists()

    def create(self, limits: Limits, extra_processes: int) -> None:
        for folder in set(self._folders.values()):
            folder.mkdir()
        size = str(limits.memory_mb * MB)
        (self._folders["pids"] / "pids.max").write_text(str(limits.processes + extra_processes))
        limit = "memory.max" if self._unified else "memory.limit_in_bytes"
        (self.memory / limit).write_text(size)
        if niceness := os.nice(0):  # which would otherwise count only among the program's threads
            name, usual = ("cpu.weight", 100) if self._unified else ("cpu.shares", 1024)
            if (weight := self._folders["cpu"] / name).exists():
                weight.write_text(str(math.ceil(usual / 1.25**niceness)))
        no_swap = {"memory.swap.max": "0", "memory.memsw.limit_in_bytes": size}
        for name, value in no_swap.items():
            if (self.memory / name).exists():
                (self.memory / name).write_text(value)

    @property
    def doors(self) -> list[Path]:
        """The files by which to join. A process with one thread writes 0 to each."""
        # Version 1's `tasks` is some milliseconds quicker than its `cgroup.procs`.
        name = "cgroup.procs" if self._unified else "tasks"
        return [folder / name for folder in set(self._folders.values())]

    def remove(self) -> None:
        for folder in set(self._folders.values()):
            _remove(folder)
