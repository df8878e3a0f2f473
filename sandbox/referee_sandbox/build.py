"""Builds a bot in the sandbox, once for each source and toolchain."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from referee.basics.errors import BadBot, BuildFailed
from referee.basics.text import Log
from referee.basics.units import MB
from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.cache import Source
from referee_sandbox.intake.archives import archive_members, copy_out
from referee_sandbox.intake.recipe import CUSTOM
from referee_sandbox.limits import BUILD_LIMITS, BUILD_OUTPUT_MB, BUILD_SECONDS, UNPACKED_MB
from referee_sandbox.running.process import ENDED, OVER_MEMORY

_LOG_BYTES = 16_384
# The build works on a copy in its scratch space and sends that back as a tar archive on stdout,
# so it never has a folder of the host's to write to. COPYFILE_DISABLE is for macOS.
_SCRIPT = """
mkdir "$TMPDIR/bot" && cp -R . "$TMPDIR/bot" && cd "$TMPDIR/bot" || exit
sh -c "$REFEREE_BUILD" </dev/null >&2 || exit
COPYFILE_DISABLE=1 exec tar -cf - .
"""


def prepare(
    sandbox: Sandbox,
    source: Source,
    tick: Callable[[], None] = lambda: None,
    *,
    seconds: float = BUILD_SECONDS,
) -> tuple[Program, str]:
    """A program that is ready to run, and what its build printed. `tick` may raise to stop it."""
    recipe = source.recipe
    is_custom = recipe.language == CUSTOM
    run = recipe.run if is_custom else f"exec {recipe.run}"
    program = Program(source.folder, run, recipe.needs, any_toolchain=is_custom)
    toolchain = sandbox.fingerprint(program)
    if not recipe.build:
        return program, ""

    builder = program._replace(command=_SCRIPT, environment=(("REFEREE_BUILD", recipe.build),))

    def make(folder: Path) -> None:
        folder.mkdir()
        archive = folder.with_name("built.tar")
        try:
            output = _run(sandbox, builder, archive, seconds, tick)
        finally:
            sandbox.require_sound_files(builder)
        (folder / "output").write_text(output, encoding="utf-8")
        try:
            with archive_members(archive) as members:
                copy_out(members, folder / "bot", is_build=True)
        except BadBot as error:
            raise BuildFailed(f"What the build made can't be kept. {error}", output) from error

    key = ascii([source.digest, recipe.build, sandbox.name, toolchain, os.uname().machine])
    built = sandbox.cache.make_once(f"build-{hashlib.sha256(key.encode()).hexdigest()}", make)
    return program._replace(folder=built / "bot"), (built / "output").read_text(encoding="utf-8")


def _run(
    sandbox: Sandbox, builder: Program, archive: Path, seconds: float, tick: Callable[[], None]
) -> str:
    log = Log(_LOG_BYTES)
    state = 0
    with sandbox.launch(builder, BUILD_LIMITS) as process, archive.open("wb") as file:
        while not state & ENDED:
            tick()
            stdout, stderr, used_ns, state = process.talk()
            file.write(stdout)
            log.write(stderr)
            passed = {
                f"{BUILD_LIMITS.memory_mb} MB of memory": state & OVER_MEMORY,
                f"{seconds:g} seconds": used_ns > seconds * 1e9,
                f"{BUILD_OUTPUT_MB} MB of output": log.written > BUILD_OUTPUT_MB * MB,
                f"{UNPACKED_MB} MB of files": file.tell() > (UNPACKED_MB + 20) * MB,
            }
            for limit, was_passed in passed.items():
                if was_passed:
                    raise BuildFailed(f"The build passed its limit of {limit}.", log.text())
        ending = process.ending()
    if ending.status != 0:
        raise BuildFailed(f"The build {ending.in_words()}.", log.text())
    return log.text()
