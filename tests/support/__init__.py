import os
import shutil
import socket
import time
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


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while True:
        asked = time.monotonic()
        if result := condition():
            return result
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        # A costly question is asked less often, or it would slow what it waits for.
        time.sleep(min(0.05 + 10 * (time.monotonic() - asked), 0.3))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
