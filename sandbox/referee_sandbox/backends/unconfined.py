"""No confinement, for one's own bots. It still keeps time, watches memory and cleans up."""

import os
import shutil
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from referee.basics.units import MB
from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.limits import Limits
from referee_sandbox.owner import is_abandoned
from referee_sandbox.running import inheritance
from referee_sandbox.running.child import ChildProcess
from referee_sandbox.running.process import Process
from referee_sandbox.running.watchdog import LinuxWatchdog, PortableWatchdog, Watchdog

_MARK = "REFEREE_SEAT"
"""In the environment of a bot and its children, so that one that leaves the family is found."""


def _marked() -> list[tuple[str, psutil.Process]]:
    processes = psutil.process_iter(["environ"])
    return [(mark, p) for p in processes if (mark := (p.info["environ"] or {}).get(_MARK))]


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


class Unconfined(Sandbox):
    name = "none"
    watchdog: type[Watchdog] = LinuxWatchdog if sys.platform == "linux" else PortableWatchdog

    def open(self) -> None:
        _kill([process for mark, process in _marked() if is_abandoned(mark)])
        if shortfall := inheritance.shortfall():
            self.say(shortfall)

    def enforcement(self) -> dict[str, str]:
        return {
            "network, files": "not at all",
            "scratch space": "not at all",
            "memory": "a watchdog every 10 ms",
            "processes": "not at all",
            "time": "sampled CPU time and sleep",
        }

    def _launch(self, program: Program, limits: Limits) -> Process:
        with ExitStack() as undo:
            scratch = undo.enter_context(self.cache.scratch())
            # These go before any shim, such as rustup's, which is lost without the real HOME.
            tools = [each.program.parent for each in program.toolchains() if each.paths]
            path = [Path(sys.executable).parent, *tools, os.environ.get("PATH", os.defpath)]
            variables = program.variables(limits, path, scratch) | {_MARK: scratch.name}
            if program.imported:
                variables["PYTHONPATH"] = os.pathsep.join(map(str, program.imported))
            # A copy, since nothing stops this bot from writing to its folder.
            folder = shutil.copytree(program.folder, scratch / "program")
            process = ChildProcess(
                ["/bin/sh", "-c", program.command], undo, environment=variables, folder=str(folder)
            )

            def stop() -> None:
                with suppress(psutil.Error):
                    if process.child.returncode is None:
                        _kill(psutil.Process(process.child.pid).children(recursive=True))
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.child.pid, signal.SIGKILL)
                _kill([each for mark, each in _marked() if mark == scratch.name])

            undo.callback(stop)
            process.measure(self.watchdog(process.child.pid, limits.memory_mb * MB, stop))
            return process
