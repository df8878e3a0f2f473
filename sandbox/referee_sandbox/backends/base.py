"""The interface of a back end."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from referee.basics.errors import HostError, NotInstalled
from referee_sandbox.backends.host_provisions import Provided, on_this_host, variables_for
from referee_sandbox.backends.toolchains import Toolchain, toolchains_for
from referee_sandbox.cache import Cache
from referee_sandbox.intake.languages import LANGUAGES
from referee_sandbox.limits import Limits
from referee_sandbox.running.cores import own_core
from referee_sandbox.running.process import Process

BOT_FOLDER = "/bot"
LIBRARY_FOLDER = "/opt/referee/library"
CONTEST_PACKAGES_FOLDER = "/opt/referee/contest"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


class Unavailable(NotInstalled):
    """A back end doesn't work on this machine."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"{problem} {remedy}")


class Program(NamedTuple):
    folder: Path
    command: str
    needs: tuple[str, ...] = ()
    any_toolchain: bool = False
    """It may use any language that the host has."""
    library: Path | None = None
    """The kit and the game's code, for it to import."""
    environment: tuple[tuple[str, str], ...] = ()
    packages: Path | None = None
    """The contest's Python packages, likewise."""
    provisions: tuple[str, ...] = ()
    """The names of the libraries that it needs from Referee."""

    @property
    def folders(self) -> list[Path]:
        return [self.folder, *self.imported]

    @property
    def imported(self) -> list[Path]:
        return [folder for folder in (self.library, self.packages) if folder]

    @property
    def python_path(self) -> str:
        """Where those are in a confined back end. A contest's numpy goes before Referee's own."""
        return LIBRARY_FOLDER + (f":{CONTEST_PACKAGES_FOLDER}" if self.packages else "")

    @property
    def may_use_python(self) -> bool:
        return self.any_toolchain or "python" in self.needs

    def toolchains(self) -> list[Toolchain]:
        return toolchains_for(self.needs, and_any_other=self.any_toolchain)

    def provided(self) -> list[Provided]:
        return on_this_host(self.provisions)

    def variables(
        self,
        limits: Limits,
        path: Sequence[object],
        scratch: object = "/tmp",
        find: Callable[[tuple[str, ...]], list[Provided]] = on_this_host,
    ) -> dict[str, str]:
        """All the environment variables that the program gets."""
        variables = {
            "PATH": os.pathsep.join([*map(str, path), "."]),
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "USER": "bot",
            "LANG": "C.UTF-8",
            "REFEREE_MEMORY_MB": str(limits.memory_mb),
            "REFEREE_HEAP_MB": str(limits.memory_mb * 7 // 10),
        }
        for name in LANGUAGES if self.any_toolchain else self.needs:
            variables |= LANGUAGES[name].environment
        return variables | variables_for(find(self.provisions)) | dict(self.environment)


class Sandbox(ABC):
    """A way to confine programs. `open_sandbox` makes one and opens it."""

    name: ClassVar[str]
    is_slow_to_launch: ClassVar[bool] = False
    has_own_python: ClassVar[bool] = False
    # A build works on a copy in its scratch space and sends that back as a tar archive on stdout,
    # so it never has a folder of the host's to write to. COPYFILE_DISABLE is for macOS.
    build_script: ClassVar[str] = """
        mkdir "$TMPDIR/bot" && cp -R . "$TMPDIR/bot" && cd "$TMPDIR/bot" || exit
        sh -c "$REFEREE_BUILD" </dev/null >&2 || exit
        COPYFILE_DISABLE=1 exec tar -cf - .
    """

    def __init__(
        self, cache: Cache, secrets: Sequence[Path] = (), say: Callable[[str], None] | None = None
    ) -> None:
        """`secrets` stay hidden even inside a folder that bots need. `say` hears of slow set-up."""
        self.cache = cache
        self.secrets = secrets
        self.say = say or (lambda _: None)

    @abstractmethod
    def open(self) -> None:
        """Clears what dead referees left, or raises Unavailable."""

    def try_out(self) -> None:  # noqa: B027 - for most back ends, opening is proof enough
        """Raises Unavailable if no program can be launched."""

    @abstractmethod
    def _launch(self, program: Program, limits: Limits) -> Process: ...

    @abstractmethod
    def enforcement(self) -> dict[str, str]:
        """How each limit is kept here."""

    def expect(  # noqa: B027
        self, now: Sequence[Program], limits: Limits, later: Sequence[Program] = ()
    ) -> None:
        """Says which will be launched, so that a slow back end can get their places ready.

        It replaces what was said before. No program runs until it is launched.
        """

    def launch(self, program: Program, limits: Limits) -> Process:
        try:
            for folder in program.folders:
                self.cache.mark_as_used(folder)
            return self._launch(program, limits)
        except OSError as error:
            raise HostError(f"The {self.name} sandbox could not start a bot: {error}") from error

    def require_sound_files(self, program: Program) -> None:
        """Raises HostError if the program may have failed because our copy of it is damaged."""
        for folder in program.folders:
            self.cache.require_untouched(folder)

    def fingerprint(self, program: Program) -> str:
        """Changes when the program's toolchain does. Raises MissingToolchain if there is none."""
        parts = [each.fingerprint for each in program.toolchains()]
        return " ".join(parts + [each.fingerprint for each in program.provided()])

    def taking_turns(self) -> AbstractContextManager[None]:
        """Within the block, the caller and its programs run one at a time, and may share a core."""
        return own_core(self.cache.locks)

    def release_idle(self) -> None:  # noqa: B027 - most back ends keep nothing between programs
        """Free what is kept for programs that have not run lately. None may be running."""

    def close(self) -> None:  # noqa: B027
        """Frees everything that is kept for programs."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
