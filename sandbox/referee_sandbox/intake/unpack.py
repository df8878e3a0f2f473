"""Turns a bot as people save it into one clean folder."""

import codecs
import hashlib
import os
import shutil
from functools import partial
from pathlib import Path

from referee.basics.errors import BadBot
from referee.basics.units import MB
from referee_sandbox.intake.archives import (
    ArchiveMember,
    archive_members,
    copy_out,
    folder_members,
    is_archive,
)
from referee_sandbox.intake.languages import language_of
from referee_sandbox.limits import UPLOAD_MB

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_ZIPS_IN_DISGUISE = (".jar", ".docx", ".odt", ".pages")
_OTHER_TEXT = (".h", ".hpp", ".toml", ".mod", ".mk")
_LARGEST_TEXT = 32 * MB


def unpack(path: Path, into: Path, *, name: str | None = None) -> None:
    """Make the folder `into` from a file, a folder or an archive. `name` is an upload's own."""
    name = (name or path.name).replace("\\", "/").rpartition("/")[2]
    files = (
        copy_out(folder_members(path), into) if path.is_dir() else _unpack_file(path, name, into)
    )
    if len(files) == 1 and files[0].suffix.lower() in _ARCHIVE_SUFFIXES:  # zipped twice
        inner = files[0].rename(into.with_name(f"{into.name}-inner"))
        shutil.rmtree(into)
        files = _unpack_file(inner, files[0].name, into)
    if not files:
        raise BadBot("It is empty: there are no files in it.")
    files = _mend_names(files)
    for file in files:
        _mend_text(file)
    # A lone file's name means nothing, and as `random.py` it would import itself.
    if len(files) == 1 and language_of(files[0]):
        if not files[0].read_bytes().strip():
            raise BadBot("The file is empty.")
        files[0].rename(into / f"main{files[0].suffix}")


def _unpack_file(path: Path, name: str, into: Path) -> list[Path]:
    if not path.is_file():
        raise BadBot("It is neither a file nor a folder.")
    size = path.stat().st_size
    suffix = Path(name).suffix.lower()
    if not size:
        raise BadBot("The file is empty.")
    if size > UPLOAD_MB * MB:
        raise BadBot(f"The file is too large: the limit is {UPLOAD_MB} MB.")
    if is_archive(path) and suffix not in _ZIPS_IN_DISGUISE:
        with archive_members(path) as members:
            return copy_out(members, into)
    if suffix in _ARCHIVE_SUFFIXES:
        raise BadBot("The archive is damaged, or is no zip or tar archive. Make it again as a zip.")
    name = name.lstrip("._") or "main"
    return copy_out([ArchiveMember(name, "file", size, partial(path.open, "rb"))], into)


def _mend_names(files: list[Path]) -> list[Path]:
    """Undo Notepad's `.txt`, and capitals that compilers don't know. A bot.toml's names stay."""
    settings = [file for file in files if file.name.lower() in ("bot.toml", "bot.toml.txt")]
    has_source = any(map(language_of, files))

    def mended(file: Path) -> Path:
        if settings:
            return file.with_name("bot.toml") if file in settings else file
        if not has_source and file.suffix.lower() == ".txt" and language_of(Path(file.stem)):
            file = file.with_suffix("")
        return file.with_suffix(file.suffix.lower()) if language_of(file) else file

    taken = set(files)
    for place, file in enumerate(files):
        if (better := mended(file)) not in taken and not better.is_dir():
            files[place] = file.rename(better)
            taken.add(better)
    return files


def _mend_text(file: Path) -> None:
    """Drop a byte-order mark and CRs from programs, which shells and compilers trip over."""
    with file.open("rb") as opened:
        start = opened.read(8)
    is_script = start.removeprefix(codecs.BOM_UTF8).startswith(b"#!")
    is_named_text = file.suffix.lower() in _OTHER_TEXT or file.name.lower() == "makefile"
    language = language_of(file)
    if not (is_script or is_named_text or (language and language.is_text)):
        return
    if language and start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"{\\rtf")):
        raise BadBot(f"{file.name!r} is saved as UTF-16 or rich text. Save it as plain UTF-8.")
    if file.stat().st_size <= _LARGEST_TEXT:
        content = file.read_bytes()
        if b"\0" not in content:
            line_end = b"\r\n" if b"\n" in content else b"\r"
            file.write_bytes(content.removeprefix(codecs.BOM_UTF8).replace(line_end, b"\n"))


def files_in(folder: Path) -> list[Path]:
    """The relative paths of all files in the folder, sorted."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def digest_of(folder: Path) -> str:
    """A digest of the folder's files, which does not depend on how they were packed."""
    digest = hashlib.sha256()
    for name in files_in(folder):
        with (folder / name).open("rb") as file:
            digest.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
