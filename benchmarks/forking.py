"""Starts a site's parts by forking, as `referee serve` does. Imports are most of a restart."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib import import_module

import psutil

from referee.cli import main

IMPORTED_ONCE = ("app", "processes.http_server", "tasks.scheduler", "tasks.worker")


class ForkedPart(psutil.Process):
    """With as much of Popen as a test's `Site` uses."""

    def poll(self):
        return None if self.is_running() else 0

    def terminate(self):
        with suppress(psutil.NoSuchProcess):
            super().terminate()

    def communicate(self):
        self.wait()


class Forker:
    def __init__(self, site):
        self.site = site
        with site.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", __name__],
                env=os.environ | site.cli.environment | {"OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def start(self, name):
        command = ["service", name.rstrip("123"), "--bind", f"127.0.0.1:{self.site.port}"]
        print(json.dumps(command), file=self.process.stdin, flush=True)
        self.site.parts[name] = ForkedPart(int(self.process.stdout.readline()))

    def close(self):
        self.site.stop()  # while their parent is there to bury them
        self.process.communicate()


def fork_on_request():
    for name in IMPORTED_ONCE:
        import_module(f"referee_server.{name}")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no part is left as a zombie
    for line in sys.stdin:
        if pid := os.fork():
            print(pid, flush=True)
            continue
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        main(json.loads(line))


if __name__ == "__main__":
    fork_on_request()
