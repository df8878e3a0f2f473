"""Resolves and downloads packages with uv. It takes only wheels, so none of their code runs."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from uv import find_uv_bin

from referee.basics.errors import WrongSetUp
from referee.basics.text import printable, shortened
from referee_sandbox.backends import Sandbox
from referee_sandbox.backends.versions import survey
from referee_sandbox.packages.listing import Pinned, requirement_of

_OLDEST_PYTHON = "3.11"
_TICK_SECONDS = 0.2


class PackagesFailed(WrongSetUp):
    """It is for whoever listed them to mend, and never a bot's fault."""


class Installer:
    """Chooses packages for the sandbox's Python, which need not be the one that runs this."""

    def __init__(self, sandbox: Sandbox, scratch: Path, tick: Callable[[], None]) -> None:
        self._scratch = scratch
        self._tick = tick
        self._python = survey(sandbox).python
        self._platform = []
        if sandbox.name == "docker":  # 2.36 is the C library of Debian 12, the oldest base
            self._platform = ["--python-platform", f"{survey(sandbox).machine}-manylinux_2_36"]

    def resolve(self, listed: list[str], earlier: Mapping[str, str]) -> Pinned:
        """Exact versions. The `earlier` ones are kept wherever they still fit.

        Other workers and entrants may have another Python, so versions that also suit the oldest
        are preferred to the latest.
        """
        with suppress(PackagesFailed):
            if self._python != _OLDEST_PYTHON:
                for_all = Pinned(listed, self._compile(listed, _OLDEST_PYTHON, earlier))
                own = self._compile(_exactly(for_all), self._python, {}, for_all.versions)
                return Pinned(listed, dict(sorted((for_all.versions | own).items())))
        return Pinned(listed, self._compile(listed, self._python, earlier))

    def _compile(
        self,
        wanted: list[str],
        python: str,
        preferred: Mapping[str, str],
        fixed: Mapping[str, str] | None = None,
    ) -> dict[str, str]:
        answer = self._file("resolved", _pins(preferred))  # uv prefers what it finds there
        options = ["--output-file", answer, "--no-header", "--no-annotate"]
        self._run(["compile", self._file("wanted", wanted), *options], python, fixed or {})
        lines = Path(answer).read_text(encoding="utf-8").split()
        return {name: version for name, _, version in (line.partition("==") for line in lines)}

    def download(self, pinned: Pinned, into: Path) -> None:
        """What only another system needs, as torch needs CUDA only on Linux, is left out."""
        wanted = self._file("wanted", _exactly(pinned))
        self._run(["install", "-r", wanted, "--target", str(into)], self._python, pinned.versions)

    def _file(self, name: str, lines: Iterable[str]) -> str:
        path = self._scratch / f"{name}.txt"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return str(path)

    def _run(self, arguments: list[str], python: str, fixed: Mapping[str, str]) -> None:
        command = [
            *(find_uv_bin(), "pip", *arguments, *self._platform),
            *("--constraints", self._file("fixed", _pins(fixed))),
            *("--python", sys.executable, "--python-version", python),
            *("--only-binary", ":all:", "--cache-dir", str(self._scratch / "downloads")),
            *("--no-config", "--quiet", "--color", "never"),
        ]
        # With the system's certificates, which a school's proxy needs.
        environment = {
            "UV_SYSTEM_CERTS": "1",
            **os.environ,
            "UV_COMPILE_BYTECODE": "0",
            "UV_NO_CACHE": "0",
        }
        with tempfile.TemporaryFile(dir=self._scratch) as errors:
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            try:
                while process.poll() is None:
                    self._tick()
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_TICK_SECONDS)
            finally:
                process.kill()
                process.wait()
            if process.returncode:
                errors.seek(0)
                raise PackagesFailed(_explained(printable(errors.read()), python))


def _pins(versions: Mapping[str, str]) -> list[str]:
    return [f"{name}=={version}" for name, version in versions.items()]


def _exactly(pinned: Pinned) -> list[str]:
    """The listed packages without their conditions, which were settled when they were resolved."""
    return [
        f"{each.name}[{','.join(each.extras)}]"
        for each in map(requirement_of, pinned.listed)
        if each.name in pinned.versions
    ]


def _explained(said: str, python: str) -> str:
    cause, _, _advice_on_options = said.partition("hint:")
    if unknown := re.search(r"Because (\S+) was not found in the package\s+registry", cause):
        return f"There is no package `{unknown[1]}` on PyPI. Check its spelling."
    words = f"The packages could not be installed for Python {python}.\n{cause.strip()}"
    if "no usable wheels" in cause:
        words += "\nOnly packages that are published ready built, as wheels, can be used."
    return shortened(words, 3000)
