from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee_server.db.base import Base, Document, Id, MadeAt
from referee_server.db.contests import Contest


class RoundRobin(Base):
    """A ladder or a final: matches under one set of rules, and the last fit of their results."""

    __tablename__ = "round_robins"
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    kind: Mapped[str]  # ladder or final
    rules: Mapped[Document]
    is_current: Mapped[bool] = mapped_column(default=True)
    finalists: Mapped[list[Any] | None]
    is_over: Mapped[bool] = mapped_column(default=False)
    """A ladder after the deadline, or a final that has played all its games."""
    created_at: Mapped[MadeAt]

    changes: Mapped[int] = mapped_column(default=1)
    """Counts all but results that call for a new fit, such as a new version."""
    fitted_changes: Mapped[int] = mapped_column(default=0)
    fit_number: Mapped[int] = mapped_column(default=0)
    fit: Mapped[Document | None] = mapped_column(deferred=True)
    crosstable: Mapped[bytes | None] = mapped_column(deferred=True)
    contest: Mapped[Contest] = relationship()


class RatingPoint(Base):
    __tablename__ = "rating_points"
    id: Mapped[Id]
    round_robin_id: Mapped[int] = mapped_column(ForeignKey("round_robins.id"))
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    at: Mapped[MadeAt]
    elo: Mapped[float]
    low: Mapped[float]
    high: Mapped[float]


class Revision(Base):
    """A final's standings. They never change: a correction is a new revision."""

    __tablename__ = "revisions"
    __table_args__ = (UniqueConstraint("contest_id", "number"),)
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    round_robin_id: Mapped[int] = mapped_column(ForeignKey("round_robins.id"))
    number: Mapped[int]
    why: Mapped[str]
    content: Mapped[Document]
    created_at: Mapped[MadeAt]
    published_at: Mapped[float | None]
    contest: Mapped[Contest] = relationship()
