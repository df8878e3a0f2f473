"""Builds a bot in the sandbox, once for each source and toolchain."""

import hashlib
import json
import re
import shlex
import shutil
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import BadBot, BuildFailed
from referee.basics.system import system
from referee.basics.text import Log
from referee.basics.units import MB
from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.cache import MARK_LENGTH, Cache, Source
from referee_sandbox.intake.advice import advice_on, advice_on_missing_files
from referee_sandbox.intake.archives import archive_members, copy_out
from referee_sandbox.intake.languages.base import Way
from referee_sandbox.intake.made import clear_intermediates, executable_made, is_made_from
from referee_sandbox.intake.making import Making
from referee_sandbox.intake.project import files_in
from referee_sandbox.intake.recipe import ANOTHER_PROGRAM, CUSTOM
from referee_sandbox.limits import BUILD_LIMITS, BUILD_OUTPUT_MB, BUILD_SECONDS, UNPACKED_MB
from referee_sandbox.running.process import ENDED, OVER_MEMORY

_LOG_BYTES = 16_384
_NOT_FOUND = 127
_COMPILE_ERROR = re.compile(r":\d+: (fatal )?error|^error\[", re.MULTILINE)


class Prepared(NamedTuple):
    program: Program
    output: str
    """What its build printed."""
    making: Making


class _Outcome(NamedTuple):
    way: int
    run: str
    output: str
    notes: list[str]


class _WayFailed(BuildFailed):
    """Unlike a build that passed a limit, this leaves the next way to be tried."""


def prepare(
    sandbox: Sandbox,
    source: Source,
    tick: Callable[[], None] = lambda: None,
    *,
    seconds: float = BUILD_SECONDS,
    packages: Path | None = None,
) -> Prepared:
    """Makes a program that is ready to run. `tick` may raise to stop the build."""
    recipe = source.recipe
    first = recipe.ways[0]
    is_custom = recipe.language == CUSTOM
    prefix = "" if is_custom else "exec "
    program = Program(source.folder, f"{prefix}{first.run}", recipe.needs, any_toolchain=is_custom)
    program = program._replace(packages=packages, provisions=first.provisions)
    toolchain = sandbox.fingerprint(program)
    if not first.build:
        program = program._replace(folder=_edited(sandbox.cache, source, first))
        return Prepared(program, "", recipe.making())

    def make(folder: Path) -> None:
        folder.mkdir()
        outcome = _Build(sandbox, source, program, seconds, tick).into(folder / "bot")
        (folder / "outcome.json").write_text(json.dumps(outcome), encoding="utf-8")

    machine = sysconfig.get_platform()
    key = _key(source.digest, recipe.ways, sandbox.name, toolchain, machine, packages)
    built = sandbox.cache.make_once(f"built-{source.digest[:MARK_LENGTH]}-{key}", make)
    outcome = _Outcome(*json.loads((built / "outcome.json").read_bytes()))
    program = program._replace(folder=built / "bot", command=f"{prefix}{outcome.run}")
    return Prepared(program, outcome.output, recipe.making(recipe.ways[outcome.way], outcome.notes))


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _edited(cache: Cache, source: Source, way: Way) -> Path:
    """The bot's files, with the changes that this way needs."""
    if not way.edits:
        return source.home

    def make(folder: Path) -> None:
        shutil.copytree(source.home, folder)
        cache.require_untouched(source.folder)
        for file, content in way.edits.items():
            path = folder / file
            try:
                if content is None:
                    path.unlink()
                else:
                    path.parent.mkdir(mode=0o755, exist_ok=True)
                    path.write_bytes(content)
                    path.parent.chmod(0o755)
                    path.chmod(0o755)
            except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
                raise BadBot(f"Referee needs the name {file} for a file of its own.") from error

    key = _key(source.digest, source.recipe.home, way.edits)
    return cache.make_once(f"edited-{source.digest[:MARK_LENGTH]}-{key}", make)


class _Build:
    """Tries a recipe's ways in turn, within one allowance of time."""

    def __init__(
        self,
        sandbox: Sandbox,
        source: Source,
        program: Program,
        seconds: float,
        tick: Callable[[], None],
    ) -> None:
        self._sandbox = sandbox
        self._source = source
        self._program = program
        self._seconds = seconds
        self._tick = tick
        self._used_ns = 0

    def into(self, folder: Path) -> _Outcome:
        ways = self._source.recipe.ways
        failures: list[_WayFailed] = []
        for number, way in enumerate(ways):
            system.remove_folder(folder)
            try:
                output = self._try(way, folder)
                run, notes = (way.run, []) if way.run else self._made(way, folder, output)
            except _WayFailed as failure:
                failures.append(failure)
                continue
            clear_intermediates(folder)
            if failures:
                how = (
                    f"without {ways[0].tool} and its settings"
                    if ways[0].tool
                    else "from fewer files"
                )
                notes.append(f"{failures[0].reason} So it was built {how}.")
                notes += advice_on(failures[0].output)
                output = f"{failures[0].output}\n{output}".strip()
            return _Outcome(number, run, output, notes)

        reason, output = failures[0].reason, failures[0].output
        if ways[0].tool and len(failures) > 1 and not _COMPILE_ERROR.search(output):
            output += f"\nCompiling the sources without {ways[0].tool} failed too:\n"
            output += failures[1].output
        advice = advice_on(output) or advice_on_missing_files(output, files_in(self._source.home))
        raise BuildFailed(" ".join([reason, *advice]), output)

    def _made(self, way: Way, folder: Path, output: str) -> tuple[str, list[str]]:
        """The command for the executable that a project's own tool made, and any notes on it."""
        recipe = self._source.recipe
        made = executable_made(folder, recipe.program, way)
        if not made:
            reason = f"The build with {way.tool} made no program that speaks the protocol."
            raise _WayFailed(reason, output)
        others = [file for file, why in recipe.left_out.items() if why == ANOTHER_PROGRAM]
        sources = [file for file in (recipe.program, *others) if is_made_from(folder / made, file)]
        if sources[:1] in ([], [recipe.program]):
            return shlex.quote(f"./{made}"), []
        mismatch = f"The build with {way.tool} made {made} from {sources[0]}, not {recipe.program}."
        if recipe.is_chosen:
            raise _WayFailed(mismatch, output)
        return shlex.quote(f"./{made}"), [f"{mismatch} That is what plays."]

    def _try(self, way: Way, folder: Path) -> str:
        files = _edited(self._sandbox.cache, self._source, way)
        if not way.build:
            shutil.copytree(files, folder)
            return ""
        variables = [("REFEREE_BUILD", way.build)]
        if self._source.recipe.language == CUSTOM:
            variables.append(("MAKEFLAGS", "B"))  # nothing counts as up to date
        builder = self._program._replace(
            folder=files, command=self._sandbox.build_script, environment=tuple(variables)
        )
        archive = folder.parent.with_name("built.tar")
        try:
            output = self._run(builder, way, archive)
        finally:
            self._sandbox.require_sound_files(builder)
        try:
            with archive_members(archive) as members:
                copy_out(members, folder, is_build=True)
        except BadBot as error:
            raise BuildFailed(f"What the build made can't be kept. {error}", output) from error
        return output

    def _run(self, builder: Program, way: Way, archive: Path) -> str:
        log = Log(_LOG_BYTES)
        state = used_ns = 0
        with self._sandbox.launch(builder, BUILD_LIMITS) as process, archive.open("wb") as file:
            while not state & ENDED:
                self._tick()
                stdout, stderr, used_ns, state = process.talk()
                file.write(stdout)
                log.write(stderr)
                passed = {
                    f"{BUILD_LIMITS.memory_mb} MB of memory": state & OVER_MEMORY,
                    f"{self._seconds:g} seconds": self._used_ns + used_ns > self._seconds * 1e9,
                    f"{BUILD_OUTPUT_MB} MB of output": log.written > BUILD_OUTPUT_MB * MB,
                    f"{UNPACKED_MB} MB of files": file.tell() > (UNPACKED_MB + 20) * MB,
                }
                for limit, was_passed in passed.items():
                    if was_passed:
                        raise BuildFailed(f"The build passed its limit of {limit}.", log.text())
            ending = process.ending()
        self._used_ns += used_ns
        if ending.status == _NOT_FOUND and way.tool:
            raise _WayFailed(f"This machine has no {way.tool}.", log.text())
        if ending.status != 0:
            with_tool = f" with {way.tool}" if way.tool else ""
            raise _WayFailed(f"The build{with_tool} {ending.in_words()}.", log.text())
        return log.text()
