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
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
