"""Lists a folder, a zip or a tar archive in one form, and copies it out within limits."""

import bz2
import errno
import gzip
import io
import lzma
import os
import re
import stat
import struct
import sys
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from referee.basics.errors import BadBot
from referee.basics.units import MB
from referee_sandbox.intake.windows_names import require_windows_names
from referee_sandbox.limits import DEEPEST_FOLDER, MOST_FILES, UNPACKED_MB

_MOST_LISTED = 5 * MOST_FILES  # with the clutter that is then left out
CLUTTER = {
    "__MACOSX",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    "__pycache__",
    ".ipynb_checkpoints",
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vs",
    ".history",
    ".gradle",
    ".vscode",
    ".venv",
    "venv",
    ".bin",
}
CLUTTER_REASON = "an editor's or a tool's own"
_MARKS_OF_CLUTTER = ("pyvenv.cfg", "CACHEDIR.TAG")
_ZIP_STARTS = (b"PK\3\4", b"PK\5\6")
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
    RecursionError,
)
_UTF8_FLAG = 0x800
_TOO_MANY = f"It has too many files: the limit is {MOST_FILES:,}."
_TOO_LARGE = f"It is too large: the limit is {UNPACKED_MB} MB unpacked."


class ArchiveMember(NamedTuple):
    name: str
    kind: str  # "file", "folder", "link" or "device"
    size: int
    open: Callable[[], Any]


class Copied(NamedTuple):
    files: list[Path]
    left_out: dict[str, str]
    """A reason for each file or folder."""


class _Wary(io.RawIOBase):
    """A file that stops the zip and tar libraries from reading a huge or endless header."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int | None = -1) -> bytes:
        if size and size > 16 * MB:
            raise BadBot(_TOO_MANY)
        if self.tell() > 2 * UNPACKED_MB * MB:
            raise BadBot(_TOO_LARGE)
        return self._stream.read(size if size is not None and size >= 0 else MB)

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset > 2 * UNPACKED_MB * MB:
            raise BadBot(_TOO_LARGE)
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return True


def _kind(mode: int) -> str:
    kinds = {0: "file", stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
    return kinds.get(stat.S_IFMT(mode), "device")


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise BadBot("The archive has a password. Zip it again without one.")
    # The other methods are unpacked without any bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadBot("The archive uses an unusual compression. Zip it again with Deflate.")
    return archive.open(entry)


def _zip_members(archive: zipfile.ZipFile) -> Iterator[ArchiveMember]:
    for entry in archive.infolist():
        is_folder = entry.filename.endswith(("/", "\\"))
        kind = "folder" if is_folder else _kind(entry.external_attr >> 16)
        yield ArchiveMember(
            _name_of(entry), kind, entry.file_size, partial(_open_zipped, archive, entry)
        )


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Many programs write names in UTF-8 without saying so, and zipfile then assumes DOS's code."""
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _tar_members(archive: tarfile.TarFile) -> Iterator[ArchiveMember]:
    for entry in archive:
        other = "link" if entry.issym() or entry.islnk() else "device"
        kind = "file" if entry.isfile() else "folder" if entry.isdir() else other
        if entry.size < 0:
            raise tarfile.ReadError("a negative size")
        yield ArchiveMember(entry.name, kind, entry.size, partial(archive.extractfile, entry))
    # A compressed stream is only checked at its end.
    while archive.fileobj and archive.fileobj.read(MB):
        pass


def folder_members(folder: Path) -> Iterator[ArchiveMember]:
    def refuse(error: OSError) -> None:
        raise error

    for place, folders, files in os.walk(folder, onerror=refuse):
        if Path(place) != folder and any(mark in files for mark in _MARKS_OF_CLUTTER):
            folders.clear()
            files[:] = [name for name in files if name in _MARKS_OF_CLUTTER]
        names = sorted(folders) + sorted(files)
        folders[:] = sorted(set(folders) - CLUTTER)
        for path in (Path(place, name) for name in names):
            status = path.lstat()
            name = str(path.relative_to(folder))
            yield ArchiveMember(
                name, _kind(status.st_mode), status.st_size, partial(path.open, "rb")
            )


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(512)
    return start.startswith((*_ZIP_STARTS, *_DECOMPRESSORS)) or start[257:262] == b"ustar"


@contextmanager
def archive_members(path: Path) -> Iterator[Iterator[ArchiveMember]]:
    """The members of a zip or tar archive, whatever the file's name says."""
    with ExitStack() as stack:
        stream: Any = stack.enter_context(path.open("rb"))
        start = stream.read(8)
        stream.seek(0)
        for magic, decompress in _DECOMPRESSORS.items():
            if start.startswith(magic):
                stream = stack.enter_context(decompress(stream))
        wary: Any = _Wary(stream)
        try:
            if start.startswith(_ZIP_STARTS):
                yield _zip_members(stack.enter_context(zipfile.ZipFile(wary)))
            else:
                yield _tar_members(stack.enter_context(tarfile.open(fileobj=wary, mode="r:")))
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise BadBot(
                "The archive is damaged, or was cut short. Make it again and upload all of it."
            ) from error


def _parts(member: ArchiveMember) -> tuple[str, ...]:
    # PowerShell writes backslashes, and a Mac writes an accent apart from its letter.
    name = unicodedata.normalize("NFC", member.name).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if re.match(r"/|[A-Za-z]:/", name):
        raise BadBot(f"{member.name[:200]!r} is an absolute path, which an archive may not hold.")
    if ".." in parts:
        raise BadBot(f"{member.name[:200]!r} leads out of the bot's folder with '..'.")
    if len(parts) > DEEPEST_FOLDER or len(os.fsencode(name)) > 800:
        raise BadBot(f"The path {member.name[:200]!r} is too long or too deep.")
    return parts


def _wanted(
    members: Iterable[ArchiveMember], keep_clutter: bool
) -> tuple[dict[tuple[str, ...], ArchiveMember], dict[tuple[str, ...], str]]:
    """The files to copy, and the reasons for leaving out others."""
    listed = [(_parts(member), member) for member in islice(members, _MOST_LISTED + 1)]
    if len(listed) > _MOST_LISTED:
        raise BadBot(_TOO_MANY)
    marked = {parts[:-1] for parts, _ in listed if parts[1:] and parts[-1] in _MARKS_OF_CLUTTER}
    files = {}
    left_out = {}
    for parts, member in listed:
        places = (parts[:depth] for depth in range(1, len(parts) + 1))
        clutter = next((each for each in places if each[-1] in CLUTTER or each in marked), None)
        if clutter and not keep_clutter:
            left_out[clutter] = "an old build" if clutter[-1] == "target" else CLUTTER_REASON
        elif not parts or (parts[-1].startswith("._") and not keep_clutter):
            continue
        elif member.kind == "file":
            files[parts] = member
        elif member.kind == "link":
            left_out[parts] = "a link, which is never followed"
        elif member.kind == "device" and not keep_clutter:
            raise BadBot(f"{member.name!r} is a device; a bot may only hold files.")
    if len(files) > MOST_FILES:
        raise BadBot(_TOO_MANY)
    if len({parts[:depth] for parts in files for depth in range(1, len(parts))}) > MOST_FILES:
        raise BadBot(f"It has too many folders: the limit is {MOST_FILES:,}.")
    if sum(member.size for member in files.values()) > UNPACKED_MB * MB:
        raise BadBot(_TOO_LARGE)
    return files, left_out


def copy_out(members: Iterable[ArchiveMember], into: Path, *, is_build: bool = False) -> Copied:
    """Copies the files out, without clutter or a folder that wraps them all. No link is followed.

    What a build made is copied as it lies.
    """
    files, left_out = _wanted(members, keep_clutter=is_build)
    skip = 0
    while files and not is_build and all(parts[skip + 1 :] for parts in files):
        if len({parts[skip] for parts in files}) > 1:
            break
        skip += 1
    if sys.platform == "win32":
        require_windows_names(parts[skip:] for parts in files)
    into.mkdir()
    copied = []
    for parts, member in files.items():
        path = into.joinpath(*parts[skip:])
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with member.open() as source, path.open("xb") as target:
                while chunk := source.read(MB):
                    target.write(chunk)
        except OSError as error:
            if error.errno in (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG):
                raise BadBot(f"{member.name!r} can't be unpacked: {error.strerror}.") from error
            raise
        copied.append(path)
    # Bots run as another user, and archives made on Windows have no run bit.
    for path in (into, *into.rglob("*")):
        path.chmod(0o755)
    wrapper = next(iter(files), ())[:skip]
    reasons = {
        "/".join(parts[skip:] if parts[:skip] == wrapper else parts): reason
        for parts, reason in left_out.items()
    }
    return Copied(copied, reasons)
