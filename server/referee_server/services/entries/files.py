"""Uploaded files, kept in the database by their SHA-256 so that hosts share no folder."""

import hashlib
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.basics.errors import HostError
from referee_sandbox.cache import Cache, Source
from referee_sandbox.intake.recipe import choose_program
from referee_sandbox.intake.unpack import unpack
from referee_server.db import Chunk, Version, writing

CHUNK_BYTES = 1024 * 1024


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def chunks_of(path: Path) -> Iterator[Chunk]:
    upload = sha256(path)
    with path.open("rb") as file:
        for number, content in enumerate(iter(lambda: file.read(CHUNK_BYTES), b"")):
            yield Chunk(upload=upload, number=number, content=content, stored_at=time.time())


def store(db: Session, path: Path) -> None:
    """Stores a file, with a transaction for each chunk. Unused chunks are cleared later."""
    for chunk in chunks_of(path):
        with writing(db):
            db.merge(chunk)


def read(db: Session, upload: str) -> Iterator[bytes]:
    for number in count():
        content = db.scalar(select(Chunk.content).filter_by(upload=upload, number=number))
        if content is None:
            return
        yield content


def source_of(db: Session, cache: Cache, version: Version) -> Source:
    def unpack_into(folder: Path) -> None:
        path = folder.with_name("upload")
        with path.open("wb") as file:
            file.writelines(read(db, version.upload))
        if sha256(path) != version.upload:
            raise HostError(f"The stored upload of version {version.id} is damaged.")
        unpack(path, folder, name=version.file_name)
        if version.chosen_program:
            choose_program(folder, version.chosen_program)

    source = cache.accepted_source(version.digest, version.language, unpack_into)
    if version.making:
        return source
    # It was rated as we compiled it. Built by its own Makefile, it could be another bot.
    ways = tuple(way for way in source.recipe.ways if not way.tool)
    return source._replace(recipe=source.recipe._replace(ways=ways))
