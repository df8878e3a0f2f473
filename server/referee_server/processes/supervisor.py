"""`referee serve`: every part as a child process, started again if it dies."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from referee.basics.errors import HostError
from referee.basics.system import system
from referee_server.processes.parts import listen, local_url, organiser_link
from referee_server.services.operations.folder_lock import running_site
from referee_server.services.operations.founding import open_site
from referee_server.settings import Settings
from referee_server.tasks.confinement import prove_confinement

log = logging.getLogger(__name__)
_STOP_SECONDS = 15
_RESTART_SECONDS = 1
Command = Callable[[list[str]], object]
"""Runs `referee` with these arguments, in this process."""


class _Child:
    """A fork of this process, so that the parts share its modules and need not import them."""

    def __init__(self, name: str, run: Callable[[str], None]) -> None:
        self._name = name
        self._run = run
        self._start()

    def _start(self) -> None:
        process = multiprocessing.get_context("fork").Process(target=self._run, args=[self._name])
        process.start()
        self.process = process

    def revive(self) -> None:
        if (status := self.process.exitcode) is not None:
            log.warning("The %s ended with status %d; starting it again.", self._name, status)
            self.kill()
            with suppress(OSError):  # the next round tries again
                self._start()

    def kill(self) -> None:
        """Kills the process, and whatever it left in its process group."""
        assert self.process.pid
        self.process.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()


@contextmanager
def _children(
    settings: Settings, listener: socket.socket, workers: int, referee: Command
) -> Iterator[list[_Child]]:
    lifeline, our_end = os.pipe()

    def run(part: str) -> None:
        for number in system.STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        os.setsid()  # so that Ctrl-C reaches it only once, through us
        os.dup2(lifeline, 0)
        os.close(our_end)
        arguments = ["service", part, "--data", str(settings.data), "--supervised"]
        if part == "site":
            listener.set_inheritable(sys.platform != "linux")
            arguments += ["--bind", f"fd://{listener.detach()}"]
        else:
            listener.close()
        if sys.platform == "linux":
            with suppress(OSError):
                Path("/proc/self/comm").write_text(part)  # its name in `top`
            referee(arguments)
        else:  # macOS's own libraries may crash in a fork
            os.execv(sys.executable, [sys.executable, "-P", "-m", "referee", *arguments])

    import_module("referee_server.tasks.worker")
    gc.freeze()  # or a search for cycles would write to each shared page, and so copy it
    parts = ["site", "scheduler", *["worker"] * workers]
    if workers and settings.tables:
        parts.append("tables")
    try:
        children = [_Child(part, run) for part in parts]
        yield children
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        for child in children:
            child.process.join(max(0, deadline - time.monotonic()))
            child.kill()
    finally:
        os.close(our_end)  # which stops any that are left


def serve(
    settings: Settings,
    host: str,
    port: int,
    workers: int,
    say: Callable[[str], None],
    referee: Command,
) -> None:
    with listen(host, port) as listener, running_site(settings):
        database = open_site(settings)
        # Before there are children: this may build Docker's image, or move us to a cgroup.
        try:
            confinement = f"Bots are confined by {prove_confinement(settings)}."
        except HostError as error:
            confinement = f"NO BOT WILL PLAY until this is mended. {error}"
        site = settings.public_url or local_url(host, listener.getsockname()[1])
        link = organiser_link(database, site)
        database.engine.dispose()

        stopping = threading.Event()
        for number in system.STOP_SIGNALS:
            signal.signal(number, lambda *_: stopping.set())
        with _children(settings, listener, workers, referee) as children:
            say(f"Referee is running at {site}\nIts data is in {settings.data}. {confinement}")
            if link:
                say(f"\nOpen this link to make the organiser's account:\n\n    {link}\n")
            while not stopping.wait(_RESTART_SECONDS):
                for child in children:
                    child.revive()
