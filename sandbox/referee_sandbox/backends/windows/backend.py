"""`--sandbox none` on Windows. It keeps time, watches memory and cleans up."""

import os
import re
import shlex
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from referee.basics.units import MB
from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.backends.windows import shell
from referee_sandbox.limits import Limits
from referee_sandbox.running.process import Process
from referee_sandbox.running.windows.job_object import take_children_with_us
from referee_sandbox.running.windows.job_process import JobProcess

_SHELL = [sys.executable, "-I", "-X", "utf8", shell.__file__]
# What Windows and its compilers can't work without. As on a server, a bot gets no others.
_PASSED_ON = re.compile(
    r"SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|OS|NUMBER_OF_PROCESSORS|PROCESSOR_\w+"
    r"|USERPROFILE|(LOCAL)?APPDATA|(COMMON)?PROGRAM(FILES.*|DATA|W6432)|ALLUSERSPROFILE"
    r"|INCLUDE|LIB|LIBPATH|VCINSTALLDIR|VSINSTALLDIR|VSCMD_\w+|CMAKE_GENERATOR"
    r"|RUSTUP_HOME|JAVA_HOME|GOROOT"
)


class UnconfinedOnWindows(Sandbox):
    name = "none"
    build_script = shlex.join([*_SHELL, "build"])

    def open(self) -> None:
        """There is nothing to clear, since Windows ends a dead referee's bots itself."""
        take_children_with_us()

    def enforcement(self) -> dict[str, str]:
        return {
            "network, files": "not at all",
            "scratch space": "not at all",
            "memory": "a watchdog every 16 ms",
            "processes": "a job object, which ends them all with the bot",
            "time": "CPU time in steps of 16 ms, and sleep",
        }

    def _launch(self, program: Program, limits: Limits) -> Process:
        with ExitStack() as undo:
            scratch = undo.enter_context(self.cache.scratch())
            # A copy, since nothing stops this bot from writing to its folder.
            folder = shutil.copytree(
                program.folder, scratch / "program", copy_function=shutil.copyfile
            )
            variables = _variables(program, limits, scratch)
            words = _words(program.command, variables, folder)
            return JobProcess(
                words,
                undo,
                executable=shell.executable_of(words),
                environment=variables,
                folder=folder,
                memory_bytes=limits.memory_mb * MB,
            )


def _variables(program: Program, limits: Limits, scratch: Path) -> dict[str, str]:
    tools = [each.program.parent for each in program.toolchains()]
    path = [Path(sys.executable).parent, os.environ.get("PATH", ""), *tools]
    variables = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    variables |= program.variables(limits, path, scratch)
    variables |= {"TEMP": str(scratch), "TMP": str(scratch), "REFEREE_RUN": program.command}
    if program.imported:
        variables["PYTHONPATH"] = os.pathsep.join(map(str, program.imported))
    return variables


def _words(command: str, variables: dict[str, str], folder: Path) -> list[str]:
    """One plain command is started directly. Our shell runs any other, or says why it can't."""
    steps = shell.steps_of(command)
    if steps and len(steps) == 1:
        with suppress(shell.CannotRun):
            return shell.resolved(shell.expanded(steps[0], variables, folder), variables, folder)
    return [*_SHELL, "run"]
