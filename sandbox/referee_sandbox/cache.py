"""Unpacked and built bots, kept on this host by digest. Any of it can be made again."""

import errno
import math
import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import HostError
from referee.basics.system import system
from referee.basics.units import DAY, MB
from referee_sandbox.intake.recipe import Recipe, Undecided, choose_program, read_recipe
from referee_sandbox.intake.unpack import digest_of, unpack
from referee_sandbox.owner import is_abandoned, owned_name
from referee_sandbox.seal import CONTENT, is_untouched, is_whole, seal

KEEP_DAYS = 30
KEEP_MB = 2048
"""How much is kept besides what was used in the last day."""
PACKAGES = "packages-"
"""Starts the keys of Python packages, which are kept whatever their size."""
MARK_LENGTH = 16
"""A bot's own entries have this much of its source's digest in their keys, after their kind."""
_BOTS_OWN = ("source-", "built-", "edited-")
_PATIENCE_SECONDS = 300
_IN_USE_SECONDS = 900
_BLOCK_BYTES = 4096


class Source(NamedTuple):
    folder: Path
    digest: str
    recipe: Recipe

    @property
    def home(self) -> Path:
        """The bot's own top folder."""
        return self.folder / self.recipe.home


_recipe_of_kept = lru_cache(maxsize=256)(read_recipe)  # a worker asks before every match


class Cache:
    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or Path(os.environ.get("REFEREE_CACHE") or system.usual_cache())
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not system.is_ours(folder):
            raise HostError(f"{folder} belongs to another user. Set REFEREE_CACHE to your own.")
        self.folder = folder.resolve()
        self._kept = self.folder / "kept"
        self._scratch = self.folder / "scratch"
        self.locks = self.folder / "locks"
        for part in (self._kept, self._scratch, self.locks):
            part.mkdir(exist_ok=True, mode=0o700)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self._scratch / owned_name()
        folder.mkdir()
        try:
            yield folder
        finally:
            system.remove_folder(folder)

    def find(self, key: str) -> Path | None:
        """The folder under `key`, if any. A damaged one is thrown away, to be made again."""
        entry = self._kept / key
        try:
            os.utime(entry)
        except FileNotFoundError:
            return None
        if is_whole(entry):
            return entry / CONTENT
        with self.lock("repair"):  # or we might throw away what another has just made again
            if is_whole(entry):
                return entry / CONTENT
            self._remove(entry)
        return None

    def keep(self, key: str, folder: Path) -> Path:
        """Move a finished folder in. It appears whole or not at all."""
        if found := self.find(key):
            return found
        with self.scratch() as scratch:
            (entry := scratch / "entry").mkdir()
            system.rename(folder, entry / CONTENT)
            seal(entry)
            try:
                system.rename(entry, self._kept / key)
            except OSError as error:
                if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):  # another was quicker
                    raise
        if found := self.find(key):
            return found
        raise HostError(f"The cache in {self.folder} does not keep what is written to it.")

    def _remove(self, entry: Path) -> None:
        with suppress(FileNotFoundError), self.scratch() as scratch:
            system.rename(entry, scratch / "old")

    def _entry_of(self, folder: Path) -> Path | None:
        if not folder.is_relative_to(self._kept):
            return None
        return self._kept / folder.relative_to(self._kept).parts[0]

    def discard(self, folder: Path) -> None:
        if entry := self._entry_of(folder):
            self._remove(entry)

    def mark_as_used(self, folder: Path) -> None:
        if entry := self._entry_of(folder):
            os.utime(entry)

    def require_untouched(self, folder: Path) -> None:
        """Raises HostError if the folder has changed. Call it before blaming a bot."""
        if (entry := self._entry_of(folder)) and not is_untouched(entry):
            raise HostError(
                f"A bot's files in the cache, {self.folder}, changed while they were in use."
                " They will be made again the next time."
            )

    @contextmanager
    def lock(self, name: str, patience: float = _PATIENCE_SECONDS) -> Iterator[None]:
        """A lock that only saves duplicate work. The caller goes on if its holder is frozen."""
        with (self.locks / name).open("w") as file:
            deadline = time.monotonic() + patience
            while not system.try_lock(file) and time.monotonic() < deadline:
                time.sleep(0.02)
            yield

    def make_once(
        self, key: str, make: Callable[[Path], object], patience: float = _PATIENCE_SECONDS
    ) -> Path:
        """The folder under `key`. If there is none, `make` creates it at the path it is given."""
        if found := self.find(key):
            return found
        # A fixed set of locks, so that none ever has to be removed.
        with self.lock(key[-3:], patience), self.scratch() as scratch:
            if found := self.find(key):
                return found
            make(scratch / "made")
            return self.keep(key, scratch / "made")

    @contextmanager
    def inspect(
        self, path: Path, name: str | None = None, program: str | None = None
    ) -> Iterator[Source]:
        """Unpack a bot for as long as the block lasts. `program` settles an open choice."""
        with self.scratch() as scratch:
            folder = scratch / "bot"
            left_out, lone_file = unpack(path, folder, name=name)
            if program:
                choose_program(folder, program)
            recipe = read_recipe(folder)
            if recipe.choices:
                raise Undecided(recipe.choices)
            recipe = recipe._replace(left_out={**left_out, **recipe.left_out})
            if lone_file and lone_file.lower() != recipe.program:
                recipe = recipe._replace(program=f"{lone_file}, renamed {recipe.program}")
            yield Source(folder, digest_of(folder), recipe)

    def add_source(self, path: Path, name: str | None = None) -> Source:
        with self.inspect(path, name) as source:
            return source._replace(folder=self.keep(f"source-{source.digest}", source.folder))

    def accepted_source(
        self, digest: str, language: str, unpack_into: Callable[[Path], object]
    ) -> Source:
        """A bot that was accepted earlier, perhaps by an older release, so nothing is asked."""
        folder = self.make_once(f"source-{digest}", unpack_into)
        return Source(folder, digest, _recipe_of_kept(folder, language))

    def clear_abandoned(self) -> None:
        for folder in self._scratch.iterdir():
            with suppress(FileNotFoundError):
                if is_abandoned(folder.name, if_unknown=_age(folder) > DAY):
                    system.remove_folder(folder)

    def clear_old(self) -> None:
        room = KEEP_MB * MB
        for age, entry in self._unused_for(DAY):
            if entry.name.startswith(PACKAGES) and age <= KEEP_DAYS * DAY:
                continue
            with suppress(FileNotFoundError):  # another process is doing the same
                room -= size_on_disk(entry)
            if room < 0 or age > KEEP_DAYS * DAY:
                self._remove(entry)

    def forget_sources(self, digests: Collection[str]) -> None:
        """Removes these bots' files, and all that was built from them."""
        marks = {digest[:MARK_LENGTH] for digest in digests}
        for entry in list(self._kept.iterdir()):
            if _mark_of(entry) in marks:
                self._remove(entry)

    def keep_only_sources(self, digests: Collection[str]) -> None:
        """Does that to every other bot, unless it may be in use."""
        marks = {None, *(digest[:MARK_LENGTH] for digest in digests)}
        for _, entry in self._unused_for(_IN_USE_SECONDS):
            if _mark_of(entry) not in marks:
                self._remove(entry)

    def make_room(self) -> None:
        """On a full disk, keep only what may be in use."""
        for _, entry in self._unused_for(_IN_USE_SECONDS):
            system.remove_folder(entry)  # there may be no room for a scratch folder

    def _unused_for(self, seconds: float) -> list[tuple[float, Path]]:
        """Entries with their ages, the youngest first."""
        ages = []
        for entry in self._kept.iterdir():
            with suppress(FileNotFoundError):
                ages.append((_age(entry), entry))
        return sorted((age, entry) for age, entry in ages if age > seconds)


def size_on_disk(folder: Path) -> int:
    """A folder's size, alike on every host: whole blocks, and at least one for each entry."""
    sizes = (path.stat().st_size if path.is_file() else 0 for path in folder.rglob("*"))
    return _BLOCK_BYTES * sum(max(1, math.ceil(size / _BLOCK_BYTES)) for size in sizes)


def _mark_of(entry: Path) -> str | None:
    is_bots_own = entry.name.startswith(_BOTS_OWN)
    return entry.name.partition("-")[2][:MARK_LENGTH] if is_bots_own else None


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
