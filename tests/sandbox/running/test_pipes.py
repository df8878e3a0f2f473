"""Nothing that a program does with its pipes can make the referee wait for it."""

import os
import select

import pytest

from referee_sandbox.backends import Program, open_sandbox
from referee_sandbox.cache import Cache
from referee_sandbox.limits import Limits


@pytest.fixture
def launch(tmp_path):
    """The program ends after five seconds, so a referee that waits for it is let go too late."""
    tmp_path.chmod(0o755)
    with open_sandbox("bubblewrap", Cache()) as sandbox:
        yield lambda first: sandbox.launch(Program(tmp_path, f"{first}; sleep 5"), Limits())


@pytest.mark.parametrize("descriptor", [1, 2], ids=["stdout", "stderr"])
def test_output_that_is_taken_back_is_not_waited_for(launch, monkeypatch, descriptor):
    with launch(f"echo hello >&{descriptor}") as process:
        pipe = process.pipes[descriptor].fileno()
        select.select([pipe], [], [], 5)
        poll = process._poll

        def poll_and_empty(milliseconds):
            """As the program can through /proc, though it would seldom hit this moment."""
            ready = poll(milliseconds)
            assert os.read(pipe, 100) == b"hello\n"
            monkeypatch.undo()
            return ready

        monkeypatch.setattr(process, "_poll", poll_and_empty)
        stdout, stderr, _, state = process.talk(b"go\n")
        assert (stdout, stderr, state) == (b"", b"", 0)
        assert process.ending_within(0.1).status is None


def test_a_program_that_does_not_read_is_not_waited_for(launch):
    with launch("true") as process:
        process.talk(bytes(2**20))
        assert process.ending_within(0.1).status is None
