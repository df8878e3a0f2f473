"""Turns a bot as people save it into one clean folder."""

import codecs
import hashlib
import os
import re
import shutil
from functools import partial
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import BadBot
from referee.basics.units import MB
from referee_sandbox.intake.archives import (
    CLUTTER_REASON,
    ArchiveMember,
    Copied,
    archive_members,
    copy_out,
    folder_members,
    is_archive,
)
from referee_sandbox.intake.languages import LANGUAGES, language_of
from referee_sandbox.intake.languages.c_suffixes import HEADERS
from referee_sandbox.intake.project import files_in, first_bytes
from referee_sandbox.intake.settings import SETTINGS
from referee_sandbox.limits import UPLOAD_MB

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_ZIPS_IN_DISGUISE = (".jar", ".docx", ".odt", ".pages")
_OTHER_TEXT = (*HEADERS, ".toml", ".mod", ".mk", ".cmake")
_MANIFESTS = {name.lower() for language in LANGUAGES.values() for name in language.manifests}
_MUST_BE_UTF8 = (".py", ".java", ".rs", ".go")
_LARGEST_TEXT = 32 * MB
_MOST_NESTED = 3


class Unpacked(NamedTuple):
    left_out: dict[str, str]
    """A reason for each file or folder."""
    lone_file: str | None = None
    """If it is one source file, the name that it had."""


def unpack(path: Path, into: Path, *, name: str | None = None) -> Unpacked:
    """Makes the folder `into` from a file, a folder or an archive. `name` is an upload's own."""
    name = (name or path.name).replace("\\", "/").rpartition("/")[2]
    files, left_out = (
        copy_out(folder_members(path), into) if path.is_dir() else _unpack_file(path, name, into)
    )
    for _ in range(_MOST_NESTED):
        archives = [file for file in files if file.suffix.lower() in ARCHIVE_SUFFIXES]
        if len(archives) != 1 or any(_could_be_the_bot(file, archives[0]) for file in files):
            break
        settings = (into / SETTINGS).read_bytes() if into / SETTINGS in files else None
        if settings and not re.match(rb"\W*program\b", settings):  # its commands use the archive
            break
        others = set(files) - {archives[0], into / SETTINGS}
        beside = (file.relative_to(into).as_posix() for file in others)
        left_out |= dict.fromkeys(beside, f"beside {archives[0].name}, which holds the bot")
        inner = archives[0].replace(into.with_name(f"{into.name}-inner"))
        shutil.rmtree(into)
        files, more = _unpack_file(inner, archives[0].name, into)
        left_out |= more
        if settings:
            (into / SETTINGS).write_bytes(settings)
            files = list({*files, into / SETTINGS})
    if not files:
        links = [name for name, why in left_out.items() if why != CLUTTER_REASON]
        but = f" {links[0]} is {left_out[links[0]]}." if links else ""
        raise BadBot(f"It is empty: there are no files in it.{but}")
    files = _mend_names(files)
    for file in files:
        _mend_text(file)
    # A lone file's name means nothing, and as `random.py` it would import itself.
    if len(files) == 1 and language_of(files[0]):
        if not files[0].read_bytes().strip():
            raise BadBot("The file is empty.")
        files[0].rename(into / f"main{files[0].suffix}")
        return Unpacked(left_out, files[0].name)
    return Unpacked(left_out)


def _could_be_the_bot(file: Path, archive: Path) -> bool:
    """A script that mentions neither the protocol nor the archive is only handed in with it."""
    start = first_bytes(file, MB)
    language = language_of(file)
    if start.startswith(b"\x7fELF") or (language and not language.is_text):
        return True
    signs = (b"ready", b"referee", b"stdin", os.fsencode(archive.stem + "."))
    is_code = language or start.startswith(b"#!")
    return bool(is_code) and (
        file.stem.lower() in ("main", "bot") or any(s in start for s in signs)
    )


def _unpack_file(path: Path, name: str, into: Path) -> Copied:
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
    if suffix in ARCHIVE_SUFFIXES:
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
    """Saves code as UTF-8 with no byte-order mark or CRs, which shells and compilers trip over."""
    start = first_bytes(file, 8)
    is_script = start.removeprefix(codecs.BOM_UTF8).startswith(b"#!")
    is_named_text = file.suffix.lower() in _OTHER_TEXT or file.name.lower() in _MANIFESTS
    language = language_of(file)
    if not (is_script or is_named_text or (language and language.is_text)):
        return
    if language and start.startswith(b"{\\rtf"):
        raise BadBot(f"{file.name!r} is saved as rich text. Save it as plain text.")
    if file.stat().st_size > _LARGEST_TEXT:
        return
    content = file.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    if b"\0" in content:
        return
    content = content.removeprefix(codecs.BOM_UTF8)
    if file.suffix in _MUST_BE_UTF8 and not re.search(rb"coding[:=]", content[:200]):
        try:
            content.decode()
        except UnicodeDecodeError:  # nearly always in comments, where a wrong guess does no harm
            content = content.decode("cp1252", "replace").encode()
    line_end = b"\r\n" if b"\n" in content else b"\r"
    file.write_bytes(content.replace(line_end, b"\n"))


def digest_of(folder: Path) -> str:
    """A digest of the folder's files, which does not depend on how they were packed."""
    digest = hashlib.sha256()
    for name in files_in(folder):
        with (folder / name).open("rb") as file:
            digest.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
