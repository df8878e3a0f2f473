"""Archiving a contest, and deleting one."""

from typing import Any

from sqlalchemy import ColumnElement, Table, delete, or_, select
from sqlalchemy.orm import Session

from referee_server.db import Base, Bot, Chunk, Contest, User, Version
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import note_change
from referee_server.services.refusals import Refused


def set_archived(db: Session, by: User, contest: Contest, is_archived: bool) -> None:
    """Archiving also pauses it, and it comes back paused."""
    contest.is_archived = is_archived
    contest.is_paused |= is_archived
    log_act(db, by, f"{'archived' if is_archived else 'brought back'} {contest.slug}", contest)
    note_change(db, contest.id)


def delete_contest(db: Session, by: User, contest: Contest, typed_slug: str) -> None:
    """Removes every row that leads to the contest, and the uploads that no other contest has."""
    if typed_slug.strip().lower() != contest.slug:
        raise Refused(f"To delete this contest, type its short name, {contest.slug}.", field="slug")
    log_act(db, by, f"deleted the contest {contest.slug}")
    uploads = select(Version.upload).join(Bot)
    theirs = Chunk.upload.in_(uploads.where(Bot.contest_id == contest.id))
    db.execute(
        delete(Chunk).where(
            theirs, Chunk.upload.not_in(uploads.where(Bot.contest_id != contest.id))
        )
    )
    for table, belongs in reversed(_rows_of(contest).items()):
        db.execute(delete(table).where(belongs))
    db.expunge(contest)


def _rows_of(contest: Contest) -> dict[Table, ColumnElement[Any]]:
    """A condition for each table that holds any, with those that others refer to first."""
    contests = Base.metadata.tables[Contest.__tablename__]
    found = {contests: contests.c.id == contest.id}
    for table in Base.metadata.sorted_tables:
        keys = [key for key in table.foreign_keys if key.column.table in found]
        keys = [key for key in keys if key.column.table is contests] or keys
        if keys:
            found[table] = or_(
                *(key.parent.in_(select(key.column).where(found[key.column.table])) for key in keys)
            )
    return found
