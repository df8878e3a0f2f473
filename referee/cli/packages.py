"""Gives bots the packages of `--contest` and `--package`, and says how this machine differs."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from referee.cli.errors import Failure
from referee.cli.output.terminal import remark
from referee.games import Game
from referee.match.bots import ReadyBot, make_bot
from referee.match.supplies import Supplies, could_import
from referee_sandbox.backends import Sandbox
from referee_sandbox.backends.versions import own_numpy, survey, title_of
from referee_sandbox.cache import PACKAGES, Source
from referee_sandbox.packages.folder import install
from referee_sandbox.packages.installer import Installer, PackagesFailed
from referee_sandbox.packages.listing import BadPackageList, Pinned, read_packages
from referee_sandbox.packages.shortfall import text_of


class Supplier:
    """Nothing is installed until a bot comes that could import it."""

    def __init__(self, typed: Sequence[str] = (), contest: dict[str, Any] | None = None) -> None:
        self._contest = contest or {}
        self._own = _read("--package", [_text_for(each) for each in typed])
        self._theirs = _read("The contest's packages", self._contest.get("packages") or [])
        self._versions: dict[str, str] = self._contest.get("package_versions") or {}
        # Read only to check them, since they come from a server and go on to the installer.
        _read("The contest's packages", [f"{name}=={to}" for name, to in self._versions.items()])
        self._supplies: Supplies | None = None
        self._compared: set[str] = set()

    @property
    def listed(self) -> list[str]:
        return sorted({*self._theirs, *self._own})

    def make_bot(self, sandbox: Sandbox, game: type[Game], name: str, source: Source) -> ReadyBot:
        self._compare(sandbox, source.recipe.needs)
        if not could_import(source):
            return make_bot(sandbox, game, name, source)
        if not self._supplies:
            # A Docker image has other packages only if it has been given them on purpose.
            hides_others = bool(self._contest) and sandbox.name != "docker"
            self._supplies = self._install(sandbox)._replace(hides_others=hides_others)
        return self._supplies.with_notes(
            self._supplies.make_bot(sandbox, game, name, source), source
        )

    def _compare(self, sandbox: Sandbox, languages: Sequence[str]) -> None:
        """Says, once for each, which of them the contest has in another version."""
        theirs = self._contest.get("language_versions") or {}
        names = [*languages, *(["numpy"] if "python" in languages else [])]
        for name in names:
            if name in theirs and name not in self._compared:
                self._compared.add(name)
                ours = survey(sandbox).versions.get(name)
                if ours and theirs[name] != [ours]:
                    remark(
                        f"The contest has {title_of(name)} {' or '.join(theirs[name])}, and this"
                        f" machine's sandbox has {ours}."
                    )

    def _install(self, sandbox: Sandbox) -> Supplies:
        listed = self.listed
        numpy = (
            survey(sandbox).versions.get("numpy", "") if sandbox.name == "docker" else own_numpy()
        )
        if not listed:
            return Supplies(numpy=numpy)
        if self._theirs and not self._versions:
            remark("The contest has not settled its packages' versions yet, so these may differ.")
        try:
            if self._versions and not self._own:
                pinned = Pinned(listed, self._versions)
            else:
                pinned = _resolve_once(sandbox, listed, self._versions)
            return Supplies(pinned, install(sandbox, pinned), numpy)
        except PackagesFailed as error:
            advice = ""
            if self._versions and sandbox.name != "docker":
                advice = "\nIf they need another Python or Linux, try --sandbox docker."
            elif self._theirs and not (self._versions or self._own):
                advice = "\nThis is the contest's list, so it is for its organiser to mend."
            raise Failure(f"{error}{advice}") from error


def _text_for(typed: str) -> str:
    if not typed.lower().endswith(".txt"):
        return typed
    if not Path(typed).is_file():
        raise Failure(f"--package: there is no file {typed}.")
    return text_of(Path(typed))


def _read(source: str, texts: Sequence[str]) -> list[str]:
    try:
        return read_packages("\n".join(texts))
    except BadPackageList as error:
        raise Failure(f"{source}: {error}") from error


def _resolve_once(sandbox: Sandbox, listed: list[str], preferred: dict[str, str]) -> Pinned:
    """So that the next run has the same versions, and needs no network."""

    def make(folder: Path) -> None:
        with sandbox.cache.scratch() as scratch:
            pinned = Installer(sandbox, scratch, lambda: None).resolve(listed, preferred)
        folder.mkdir()
        (folder / "versions.json").write_text(json.dumps(pinned.versions))

    asked = ascii([listed, preferred, survey(sandbox).python, sandbox.name == "docker"])
    key = f"{PACKAGES}resolved-{hashlib.sha256(asked.encode()).hexdigest()}"
    folder = sandbox.cache.make_once(key, make)
    return Pinned(listed, json.loads((folder / "versions.json").read_bytes()))
