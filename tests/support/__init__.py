import os
import random
import shutil
import socket
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INPUTS = ROOT / "tests/inputs"
SAMPLES = ROOT / "sample_bots"


def need(condition, what):
    """On a user's machine a test that lacks something skips. In CI it fails."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what}.")
    return condition


def need_program(name):
    return need(shutil.which(name), f"`{name}`")


def wait_for(condition, what, seconds=90, pause=0):
    deadline = time.monotonic() + seconds
    while True:
        asked = time.monotonic()
        if result := condition():
            return result
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        # A costly question is asked less often, or it would slow what it waits for.
        time.sleep(pause or min(0.05 + 10 * (time.monotonic() - asked), 0.3))


def _own_ports():
    """Below those that the kernel gives out, and apart from every other pytest worker's."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    ports = list(range(10_000 + worker, 30_000, workers))
    random.SystemRandom().shuffle(ports)  # so that two runs on one machine seldom meet
    return cycle(ports)


_PORTS = _own_ports()


def free_port():
    """Nothing else in the tests will take it before the caller does."""
    while True:
        port = next(_PORTS)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
