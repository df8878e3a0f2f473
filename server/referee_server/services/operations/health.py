"""How the server is doing: its workers, its queue and its disk."""

import os
import shutil
import socket
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import delete, func, select, text
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from referee.basics.units import MB
from referee_sandbox.limits import UPLOAD_MB
from referee_server.db import Database, Heartbeat, Match, MatchKind, MatchState, Role, now, writing
from referee_server.services.matches.queue import NOT_DONE
from referee_server.settings import Settings

PACE_SECONDS = 60


def own_name(role: Role) -> str:
    return f"{socket.gethostname()}:{os.getpid()}/{role}"


def report_in(
    db: Session,
    settings: Settings,
    role: Role,
    sandbox: str | None = None,
    problem: str | None = None,
    **more: object,
) -> None:
    db.merge(
        Heartbeat(
            name=own_name(role),
            role=role,
            seen_at=now(db),
            sandbox=sandbox,
            problem=problem,
            **more,
        )
    )
    if settings.pulse_file and not problem:
        settings.pulse_file.touch()


def sign_off(database: Database, role: Role) -> None:
    with suppress(SQLAlchemyError), database.session() as db, writing(db):
        db.execute(delete(Heartbeat).filter_by(name=own_name(role)))


def fit_workers(db: Session, settings: Settings, role: Role) -> int:
    """How many workers have reported within a lease, and are able to play."""
    query = select(func.count()).select_from(Heartbeat).filter_by(role=role, problem=None)
    return db.scalar(query.where(Heartbeat.seen_at > now(db) - settings.lease_seconds)) or 0


@dataclass
class Health:
    moment: float
    workers: list[Heartbeat]
    fit_workers: int
    running: list[Match]
    queue: list[tuple[MatchKind, MatchState, int]]
    """A kind, a state and the number of such matches, for all but the finished."""
    games: int
    games_a_second: float
    database_bytes: int
    free_bytes: int

    @property
    def is_disk_nearly_full(self) -> bool:
        return self.free_bytes < UPLOAD_MB * MB


def health(db: Session, settings: Settings) -> Health:
    moment = now(db)
    games = select(func.coalesce(func.sum(Match.games), 0))
    counts = select(Match.kind, Match.state, func.count()).group_by(Match.kind, Match.state)
    recent = games.where(Match.finished_at > moment - PACE_SECONDS)
    size = {
        "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
        "postgresql": "SELECT pg_database_size(current_database())",
    }[db.get_bind().dialect.name]
    return Health(
        moment=moment,
        workers=list(
            db.scalars(select(Heartbeat).order_by(Heartbeat.role, Heartbeat.seen_at.desc()))
        ),
        fit_workers=fit_workers(db, settings, Role.MATCHES),
        running=list(
            db.scalars(select(Match).filter_by(state=MatchState.RUNNING).order_by(Match.id))
        ),
        queue=[(kind, state, count) for kind, state, count in db.execute(counts.where(NOT_DONE))],
        games=db.scalars(games).one(),
        games_a_second=db.scalars(recent).one() / PACE_SECONDS,
        database_bytes=db.scalar(text(size)),
        free_bytes=shutil.disk_usage(settings.data).free,
    )
