"""Keeps disk use bounded. Results, games and uploads are never cleared."""

import time

from sqlalchemy import delete, select, tuple_, update
from sqlalchemy.orm import Session

from referee.basics.units import DAY, MB
from referee_server.db import Chunk, Heartbeat, Private, Version, now, writing
from referee_server.services.coaching import reviews
from referee_server.settings import Settings

_BATCH = 200


def clear_old(db: Session, settings: Settings) -> None:
    room = settings.log_mb * MB
    oldest = time.time() - settings.log_days * DAY
    stale = []
    logs = select(Private.match_id, Private.place, Private.created_at, Private.log_bytes)
    for match_id, place, created_at, size in db.execute(
        logs.where(Private.log_bytes > 0).order_by(Private.match_id.desc())
    ):
        room -= size
        if room < 0 or created_at < oldest:
            stale.append((match_id, place))
    for start in range(0, len(stale), _BATCH):
        with writing(db):
            batch = tuple_(Private.match_id, Private.place).in_(stale[start : start + _BATCH])
            db.execute(update(Private).where(batch).values(logs=None, log_bytes=0))
    with writing(db):
        never_accepted = Chunk.upload.not_in(select(Version.upload))
        db.execute(delete(Chunk).where(never_accepted, Chunk.stored_at < time.time() - DAY))
        db.execute(delete(Heartbeat).where(Heartbeat.seen_at < now(db) - DAY))
        reviews.clear_old(db)
