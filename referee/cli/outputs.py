"""The files that --save, --logs and the like name."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from referee.cli.errors import Failure
from referee.match.bot_seat import Usage


def check_outputs(bots: Iterable[Path], *files: Path | None, logs: Path | None = None) -> None:
    """Before any game is played, so that a slip costs neither the games nor a bot."""
    theirs = {path.resolve() for path in bots}
    for file in filter(None, files):
        if file.resolve() in theirs:
            raise Failure(f"{file} is one of the bots, and would be overwritten.")
        if not file.parent.is_dir():
            raise Failure(f"{file} can't be written: there is no folder {file.parent}.")
    if logs:
        logs.mkdir(parents=True, exist_ok=True)


def saving(path: Path | None, mode: str = "wb") -> AbstractContextManager[IO[bytes] | None]:
    return path.open(mode) if path else nullcontext()


def write_logs(folder: Path | None, usage: Mapping[str, Usage]) -> None:
    if folder:
        for name, each in usage.items():
            (folder / f"{name}.log").write_text(each.log.text(), encoding="utf-8")
