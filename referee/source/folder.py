"""The files of a bot, whether or not it builds or has a clear program."""

from pathlib import Path

from referee.basics.text import printable
from referee.source.lexing import code_lexer
from referee_sandbox.intake.project import File, files_in
from referee_sandbox.intake.set_aside import why_set_aside
from referee_sandbox.intake.unpack import unpack


def unpack_files(path: Path, into: Path, name: str | None = None) -> dict[str, Path]:
    """Unpacks a bot. Its files come by name, with the likeliest to be its own code first."""
    lone_file = unpack(path, into, name=name).lone_file
    files = sorted(files_in(into), key=_importance)
    return {printable(lone_file or str(file)): into / file for file in files}


def _importance(file: File) -> tuple[bool, ...]:
    is_code = bool(code_lexer(file.name, ""))
    return bool(why_set_aside(file)), not is_code, file.stem.lower() not in ("main", "bot")
