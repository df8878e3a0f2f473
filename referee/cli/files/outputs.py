"""The files that --save, --logs and the like name.

An output may replace an earlier output of its own kind, and nothing else.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from referee.basics.system import system
from referee.cli.errors import Failure
from referee.cli.files.logs import is_someone_elses, log_file
from referee.match.bot_seat import LOG_BYTES
from referee.match.records import LONGEST_LINE
from referee_sandbox.intake.languages import language_of

_GAME = re.compile(rb'\{"format": ?\d')
_TOURNAMENT_MARK = re.compile(rb', ?"tournament": ?\{')


class Kind(NamedTuple):
    name: str
    is_held_by: Callable[[IO[bytes]], bool]


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    """The file's lines, without the marks and blanks that an editor or a power cut adds."""
    for line in iter(lambda: file.readline(LONGEST_LINE), b""):
        if line := line.removeprefix(codecs.BOM_UTF8).strip(b"\0 \r\n"):
            yield line


def _is_start_of_a_game(line: bytes) -> bool:
    return bool(_GAME.match(line)) or b'{"format":'.startswith(line)


def _holds_games(file: IO[bytes]) -> bool:
    return all(
        _is_start_of_a_game(line) and not _TOURNAMENT_MARK.search(line) for line in _lines(file)
    )


def _holds_a_tournament(file: IO[bytes]) -> bool:
    """Judged by the first line. The rest is checked when the tournament is resumed."""
    line = next(_lines(file), b"")
    is_cut_short = not line.endswith(b"}")
    return _is_start_of_a_game(line) and (is_cut_short or bool(_TOURNAMENT_MARK.search(line)))


def _holds_standings(file: IO[bytes]) -> bool:
    """False once somebody has added a column, since the sheet is then their work."""
    header = next(_lines(file), b"")
    return bool(re.fullmatch(rb'rank,name,elo,.*,problem(,vs [^,]*|,"vs ([^"]|"")*")*', header))


def _holds_a_viewer(file: IO[bytes]) -> bool:
    start = file.read(1024)
    return start.startswith(b"<!doctype html>") and "<title>Replay · Referee<".encode() in start


def _holds_a_log(file: IO[bytes]) -> bool:
    """A log is whatever a bot printed, so any short text with such a name could be one."""
    most = 8 * LOG_BYTES  # control characters are spelled out
    content = file.read(most)
    is_text = len(content) < most and b"\0" not in content
    return is_text and Path(file.name).resolve().suffix == ".log" and not _GAME.match(content)


GAMES = Kind("a match's saved games", _holds_games)
TOURNAMENT = Kind("a tournament", _holds_a_tournament)
STANDINGS = Kind("standings as Referee wrote them", _holds_standings)
VIEWER = Kind("a replay viewer", _holds_a_viewer)
LOG = Kind("a bot's log", _holds_a_log)


def check_outputs(
    inputs: Sequence[Path],
    *outputs: tuple[Path | None, Kind],
    logs: Path | None = None,
    bots: Iterable[str] = (),
) -> None:
    """Refuses outputs that would destroy something. Call it before any game is played."""
    named = [(path, kind) for path, kind in outputs if path]
    for path, _ in named:
        if not path.parent.is_dir():
            raise Failure(f"{path} can't be written: there is no folder {path.parent}.")
    if logs:
        named += [(log_file(logs, name), LOG) for name in bots]
    read = {_identity(path) for path in inputs}
    written = {_identity(logs)} if logs else set()
    for path, kind in named:
        if path.exists() and not (path.is_file() or path.is_dir()):
            continue  # /dev/null, or a pipe
        if _identity(path) in read:
            raise Failure(f"{path} is one of this command's inputs, and would be overwritten.")
        if _identity(path) in written:
            raise Failure(f"{path} is named for two outputs. Give each a file of its own.")
        written.add(_identity(path))
        if kind == LOG and lies_in(path, inputs) and is_someone_elses(path):
            raise Failure(f"{path} is one of a bot's files, and would be overwritten.")
        if path.exists():
            with path.open("r+b") as file:  # which Windows refuses while Excel has it open
                _require_kind(path, file, kind)
    if logs:
        logs.mkdir(parents=True, exist_ok=True)


def lies_in(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)


def _identity(path: Path) -> object:
    """A value that is equal for all the names and links of one file."""
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino


def _require_kind(path: Path, file: IO[bytes], kind: Kind) -> None:
    def holds(candidate: Kind) -> bool:
        file.seek(0)
        return candidate.is_held_by(file)

    is_empty = not path.stat().st_size
    # An empty file may be from `mktemp`, but an empty `__init__.py` is part of a program.
    may_be_replaced = language_of(path) is None if is_empty else holds(kind)
    if may_be_replaced:
        return
    found = [other.name for other in (GAMES, TOURNAMENT) if not is_empty and holds(other)]
    what = f"holds {found[0]}, not {kind.name}" if found else f"does not hold {kind.name}"
    raise Failure(
        f"{path} {what}, so it is not overwritten. Name another file, or remove this one first."
    )


@contextmanager
def saving(path: Path | None, kind: Kind) -> Iterator[IO[bytes] | None]:
    """Opens and locks the file. A tournament's games are kept, and any other file is emptied."""
    if not path:
        yield None
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    else:
        with path.open("a+b") as file:
            _lock(path, file)
            _require_kind(path, file, kind)  # again, now that nobody else can be writing
            if kind != TOURNAMENT:
                file.truncate(0)
            file.seek(0)
            yield file


def _lock(path: Path, file: IO[bytes]) -> None:
    if not system.try_process_lock(file):
        raise Failure(
            f"Another referee is already writing to {path}. Wait for it, or name another file."
        )


def write(path: Path, kind: Kind, parts: Iterable[bytes]) -> None:
    with saving(path, kind) as file:
        assert file
        file.writelines(parts)
