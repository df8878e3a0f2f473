from typing import Any

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee.match.rules import Rules
from referee_server.db.base import NEVER_REUSE_IDS, Base, Document, Id, MadeAt
from referee_server.db.bots import Version
from referee_server.db.contests import Contest
from referee_server.db.documents import Mishap, StoredMeanScore
from referee_server.db.kinds import MatchKind, MatchState, Role
from referee_server.db.people import User


class Match(Base):
    """Work for a worker, and then its result. Checking an upload is a match too."""

    __tablename__ = "matches"
    __table_args__ = (
        Index(None, "state", "contest_id", "queue_order"),
        Index(None, "stage_id", "fit_number"),
        Index(None, "contest_id", "kind", "state", "id"),
        NEVER_REUSE_IDS,
    )
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    stage_id: Mapped[int | None] = mapped_column(ForeignKey("stages.id"))
    kind: Mapped[MatchKind]
    rules: Mapped[Rules]
    lineup: Mapped[list[int]]
    """Version ids. Stored games name each bot by its place in this list."""
    seed: Mapped[str]
    first_deal: Mapped[int] = mapped_column(default=0)
    deals: Mapped[int]
    most_seconds: Mapped[float]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    """Who asked for a challenge, or sits at a live table."""
    created_at: Mapped[MadeAt]

    state: Mapped[MatchState] = mapped_column(default=MatchState.WAITING)
    queue_order: Mapped[float]
    """The lowest is played first."""
    is_for_spare_time: Mapped[bool] = mapped_column(default=False, server_default=false())
    """It is played only while no other work waits, and is stopped when some comes."""
    lease: Mapped[str | None]
    held_until: Mapped[float] = mapped_column(default=0)
    """When a running match's lease ends, or a failed one may be tried again."""
    tries: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    worker: Mapped[str | None]
    started_at: Mapped[float | None]
    """Of its latest try, as is `worker`."""

    finished_at: Mapped[float | None] = mapped_column(index=True)
    seconds: Mapped[float] = mapped_column(default=0)
    seconds_each: Mapped[list[float] | None]
    """How long each in the lineup took, start-up included."""
    games: Mapped[int] = mapped_column(default=0)
    outcomes: Mapped[list[Any] | None] = mapped_column(deferred=True)
    """Each distinct outcome of a whole deal, and its count."""
    points_by_deal: Mapped[list[float] | None] = mapped_column(deferred=True)
    """The finalist's wins or scores, in a grading match."""
    totals_by_deal: Mapped[list[Any] | None] = mapped_column(deferred=True)
    """The same for each in the lineup, in a cup's match."""
    fit_number: Mapped[int | None]
    """The first fit that had it."""

    contest: Mapped[Contest] = relationship()
    user: Mapped[User | None] = relationship()
    participants: Mapped[list["Participant"]] = relationship(
        back_populates="match", order_by="Participant.place", cascade="all, delete-orphan"
    )


class Participant(Base):
    __tablename__ = "participants"
    __table_args__ = (Index(None, "version_id", "match_id"), Index(None, "faults", "match_id"))
    match_id: Mapped[int] = mapped_column(
        ForeignKey("matches.id", ondelete="CASCADE"), primary_key=True
    )
    place: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    points: Mapped[float] = mapped_column(default=0)
    mean_score: Mapped[StoredMeanScore | None]
    """In a game of points."""
    faults: Mapped[int] = mapped_column(default=0)
    first_fault: Mapped[Mishap | None]
    first_loss: Mapped[Mishap | None]
    match: Mapped[Match] = relationship(back_populates="participants")
    version: Mapped[Version] = relationship(lazy="joined", innerjoin=True)


class MatchGames(Base):
    __tablename__ = "match_games"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    packed: Mapped[bytes]


class Private(Base):
    """What only a participant's owners and the organisers may read."""

    __tablename__ = "private_parts"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[MadeAt]
    log_bytes: Mapped[int]
    details: Mapped[Document]
    """Of its faults, by game. They are kept."""
    logs: Mapped[bytes | None]
    """Its log and notes. They are cleared in time."""


class LiveTable(Base):
    """A person's game against bots. The site writes `move`; a worker writes the rest."""

    __tablename__ = "live_tables"
    match_id: Mapped[int] = mapped_column(
        ForeignKey("matches.id", ondelete="CASCADE"), primary_key=True
    )
    seat: Mapped[int]
    touched_at: Mapped[float]
    move: Mapped[str | None]
    shown: Mapped[Document | None]
    """All that the person may see."""
    record: Mapped[Document | None] = mapped_column(deferred=True)
    match: Mapped[Match] = relationship()


class Heartbeat(Base):
    """The latest word from a worker or a scheduler."""

    __tablename__ = "workers"
    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[Role]
    seen_at: Mapped[float]
    sandbox: Mapped[str | None]
    problem: Mapped[str | None]
    language_versions: Mapped[Document | None]
    package_sets: Mapped[list[int] | None]
    """Those that it has installed."""
    package_errors: Mapped[Document | None]
    """Why it could not install others, by their ids."""
