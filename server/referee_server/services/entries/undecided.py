"""Keeps an upload while its owner picks its program from a list. Each user has room for one."""

import shutil
from pathlib import Path

from referee_sandbox.cache import Cache
from referee_server.db import User
from referee_server.services.entries.files import sha256
from referee_server.services.refusals import Refused


class MustChoose(Refused):
    def __init__(self, message: str, choices: tuple[str, ...]) -> None:
        super().__init__(message, field="file", details={"choices": list(choices)})
        self.choices = choices
        self.mark = ""
        """By which `held` finds the file."""


def hold(cache: Cache, user: User, path: Path, file_name: str) -> str:
    """Returns the mark by which to ask for the file again."""
    drop(cache, user)
    with cache.scratch() as scratch:
        (folder := scratch / "held").mkdir()
        shutil.copyfile(path, folder / "upload")
        (folder / "name").write_text(file_name, encoding="utf-8", errors="replace")
        cache.keep(_key(user), folder)
    return sha256(path)


def held(cache: Cache, user: User, mark: str) -> tuple[Path, str]:
    """The file and its name."""
    folder = cache.find(_key(user))
    if not folder or sha256(folder / "upload") != mark:
        raise Refused("That upload is no longer kept. Choose the file again.", field="file")
    return folder / "upload", (folder / "name").read_text(encoding="utf-8")


def drop(cache: Cache, user: User) -> None:
    if folder := cache.find(_key(user)):
        cache.discard(folder)


def _key(user: User) -> str:
    return f"undecided-{user.id}"
