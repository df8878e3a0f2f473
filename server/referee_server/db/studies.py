from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee_server.db.base import NEVER_REUSE_IDS, Base, Document, Id
from referee_server.db.bots import Version
from referee_server.db.contests import Contest
from referee_server.db.kinds import StudyState


class Study(Base):
    """Work for the coach, and then its findings: a version's analysis, or one game's review."""

    __tablename__ = "studies"
    __table_args__ = (UniqueConstraint("match_id", "game"), NEVER_REUSE_IDS)
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    asked_at: Mapped[float]

    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"), index=True)
    games: Mapped[list[Any] | None]
    """An analysis's, each as a match's id and a number in it. Findings count them from 1."""

    match_id: Mapped[int | None] = mapped_column(ForeignKey("matches.id"))
    game: Mapped[int | None]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    """Who asked for a review, if they were logged in."""
    is_kept: Mapped[bool] = mapped_column(default=False)
    """Whether the site itself wants a review, so that it is never cleared."""

    state: Mapped[StudyState] = mapped_column(default=StudyState.WAITING, index=True)
    queued_at: Mapped[float]
    lease: Mapped[str | None]
    held_until: Mapped[float] = mapped_column(default=0)
    tries: Mapped[int] = mapped_column(default=0)
    """Those that ended with the death of their worker or their process."""
    seconds: Mapped[float] = mapped_column(default=0)
    progress: Mapped[float] = mapped_column(default=0)
    journal: Mapped[bytes | None] = mapped_column(deferred=True)
    """The playouts' results so far. It is dropped at the end."""

    finished_at: Mapped[float | None]
    findings: Mapped[Document | None]
    error: Mapped[str | None]
    """In words that anybody may read."""

    contest: Mapped[Contest] = relationship()
    version: Mapped[Version | None] = relationship()
