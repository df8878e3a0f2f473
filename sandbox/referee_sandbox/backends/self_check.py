"""Tries a sandbox with a probe, which goes only for a file and a listener made here."""

import socket

from referee.basics.errors import HostError
from referee.basics.text import printable
from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.limits import Limits
from referee_sandbox.running.process import ENDED, OVER_MEMORY

_LIMITS = Limits(memory_mb=64, processes=16, scratch_mb=4)
_SECONDS = 30
_PROBE = """
import os, socket, sys, time

def fill():
    with open(os.environ["TMPDIR"] + "/filler", "wb") as file:
        file.write(bytes(8 << 20))

def fork():
    for _ in range(32):
        os.posix_spawnp("sleep", ["sleep", "5"], {})

def be_root():
    assert os.getuid() == 0

for breach, attempt in {
    "A bot can read the host's files.": lambda: open(sys.argv[1]).read(),
    "A bot can reach the network.": lambda: socket.create_connection(("127.0.0.1", sys.argv[2]), 2),
    "A bot can write to its folder.": lambda: open("written", "w").close(),
    "A bot runs as root.": be_root,
    "A bot can pass its scratch space.": fill,
    "A bot can pass its limit on processes.": fork,
}.items():
    try:
        attempt()
        print(breach)
    except (OSError, AssertionError):
        pass
print("tried")
hoard = [b"x" * (1 << 20) for _ in range(128)]
time.sleep(3)
"""


def breaches(sandbox: Sandbox) -> list[str]:
    """The forbidden things that a probe was able to do inside the sandbox."""
    with sandbox.cache.scratch() as scratch, socket.create_server(("127.0.0.1", 0)) as listener:
        folder = scratch / "probe"
        canary = scratch / "canary"
        folder.mkdir()
        canary.write_text("canary")
        (folder / "probe.py").write_text(_PROBE)
        for path in (folder, folder / "probe.py", canary):
            path.chmod(0o777)
        command = f'exec python3 probe.py "$CANARY" {listener.getsockname()[1]}'
        program = Program(folder, command, ("python",), environment=(("CANARY", str(canary)),))
        printed = b""
        complaint = b""
        state = 0
        used_ns = 0
        with sandbox.launch(program, _LIMITS) as process:
            while not state & (ENDED | OVER_MEMORY) and used_ns < _SECONDS * 10**9:
                stdout, other, used_ns, state = process.talk()
                printed = printed + stdout
                complaint = complaint + other
    *found, last = printable(printed).splitlines() or [""]
    if last != "tried":
        raise HostError(
            f"Python doesn't run in this sandbox: {printable(complaint).strip()[-500:]}"
        )
    return found if state & OVER_MEMORY else [*found, "A bot can pass its memory limit."]
