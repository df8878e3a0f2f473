"""`referee serve`: every part as a child process, started again if it dies."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from referee.basics.errors import HostError
from referee_server.processes.http_server import listen
from referee_server.processes.parts import local_url, organiser_link
from referee_server.services.operations.folder_lock import running_site
from referee_server.services.operations.founding import open_site
from referee_server.settings import Settings
from referee_server.tasks.confinement import prove_confinement

log = logging.getLogger(__name__)
_STOP_SECONDS = 15
_RESTART_SECONDS = 1


class _Child:
    def __init__(
        self, settings: Settings, arguments: list[str], keep: tuple[int, ...] = ()
    ) -> None:
        self._command = [sys.executable, "-P", "-m", "referee", "service", *arguments]
        self._command += ["--data", str(settings.data), "--supervised"]
        self._name = arguments[0]
        self._keep = keep
        self._start()

    def _start(self) -> None:
        # In a session of its own, so that Ctrl-C reaches it only once, through us.
        self.process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, pass_fds=self._keep, start_new_session=True
        )

    def revive(self) -> None:
        if self.process.poll() is not None:
            log.warning(
                "The %s ended with status %d; starting it again.",
                self._name,
                self.process.returncode,
            )
            self.kill()
            with suppress(OSError):  # the next round tries again
                self._start()

    def kill(self) -> None:
        """Kills the process, and whatever it left in its process group."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def serve(
    settings: Settings, host: str, port: int, workers: int, say: Callable[[str], None]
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
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        children = [
            _Child(settings, ["site", "--bind", f"fd://{listener.fileno()}"], (listener.fileno(),))
        ]
        parts = [
            "scheduler",
            *["worker"] * workers,
            *["tables"] * bool(workers and settings.tables),
        ]
        children += [_Child(settings, [part]) for part in parts]
        say(f"Referee is running at {site}\nIts data is in {settings.data}. {confinement}")
        if link:
            say(f"\nOpen this link to make the organiser's account:\n\n    {link}\n")
        while not stopping.wait(_RESTART_SECONDS):
            for child in children:
                child.revive()

        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.kill()
