"""A version's files, unpacked only while they are read, so that erasing an upload leaves none."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy.orm import Session

from referee.basics.errors import BadBot
from referee.basics.text import printable
from referee.basics.units import MB
from referee.source.folder import unpack_files
from referee_sandbox.cache import Cache
from referee_server.db import Version
from referee_server.services.code.handed_in import is_kept
from referee_server.services.entries import files
from referee_server.services.refusals import Refused

SECONDS_FOR_A_PAGE = 8
_LARGE_BYTES = 20 * MB
_large_upload = threading.Lock()


@contextmanager
def files_of(db: Session, cache: Cache, version: Version) -> Iterator[dict[str, Path]]:
    if not is_kept(db, version):
        raise Refused("This version's files have been erased.", 410)
    with cache.scratch() as scratch:
        with (scratch / "upload").open("wb") as file:
            file.writelines(files.read(db, version.upload))
        try:
            found = unpack_files(scratch / "upload", scratch / "bot", version.file_name)
        except BadBot as error:
            raise Refused(f"This upload can't be opened. {printable(str(error))}") from error
        yield found


@contextmanager
def for_a_page(db: Session, cache: Cache, *versions: Version) -> Iterator[list[dict[str, Path]]]:
    """The files of each. Large uploads take turns, or they could hold all the site's threads."""
    with ExitStack() as stack:
        if sum(each.unpacked_bytes for each in versions) > _LARGE_BYTES:
            if not _large_upload.acquire(timeout=1):
                raise Refused("Another large upload is being read. Try again in a moment.", 429)
            stack.callback(_large_upload.release)
        yield [stack.enter_context(files_of(db, cache, each)) for each in versions]
