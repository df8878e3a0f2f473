"""Runs a Python script of our own in the sandbox, to learn or make what only its Python can."""

from collections.abc import Callable
from typing import IO

from referee.basics.errors import HostError
from referee.basics.text import Log
from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.limits import BUILD_LIMITS
from referee_sandbox.running.process import ENDED, OVER_MEMORY

_SECONDS = 900
_LOG_BYTES = 2000


def run_errand(
    sandbox: Sandbox,
    program: Program,
    script: str,
    output: IO[bytes],
    tick: Callable[[], None] = lambda: None,
) -> None:
    """The script is put in the program's folder, and runs in place of its command."""
    program.folder.mkdir(exist_ok=True)
    (program.folder / "errand.py").write_text(script, encoding="utf-8")
    for path in (program.folder, *program.folder.rglob("*")):
        path.chmod(0o755)
    log = Log(_LOG_BYTES)
    state = 0
    used_ns = 0
    with sandbox.launch(program._replace(command="python3 errand.py"), BUILD_LIMITS) as process:
        while not state & (ENDED | OVER_MEMORY) and used_ns < _SECONDS * 10**9:
            tick()
            stdout, stderr, used_ns, state = process.talk()
            output.write(stdout)
            log.write(stderr)
        ending = process.ending()
    if ending.status != 0:
        raise HostError(f"Python {ending.in_words()}.\n{log.text()}".strip())
