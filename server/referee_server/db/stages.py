from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee.match.rules import Rules
from referee_server.db.base import Base, Id, MadeAt
from referee_server.db.contests import Contest
from referee_server.db.documents import RevisionContent, StoredFit
from referee_server.db.kinds import StageKind


class StoredStage(Base):
    """A ladder, a final or a cup: matches under one set of rules, and their last fit."""

    __tablename__ = "stages"
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    kind: Mapped[StageKind]
    rules: Mapped[Rules]
    is_current: Mapped[bool] = mapped_column(default=True)
    finalists: Mapped[list[int] | None]
    """A final's versions, as of its last plan."""
    grading_seed: Mapped[str | None]
    """For a final's entries whose grading has not begun."""
    is_over: Mapped[bool] = mapped_column(default=False)
    """A ladder after the deadline, or a final that has played all its games."""
    created_at: Mapped[MadeAt]

    changes: Mapped[int] = mapped_column(default=1)
    """Goes up with each change that calls for a new plan, such as a new version."""
    fitted_changes: Mapped[int] = mapped_column(default=0)
    planned_at: Mapped[float] = mapped_column(default=0, server_default="0")
    fit_number: Mapped[int] = mapped_column(default=0)
    fit: Mapped[StoredFit | None] = mapped_column(deferred=True)
    crosstable: Mapped[bytes | None] = mapped_column(deferred=True)
    contest: Mapped[Contest] = relationship()


class RatingPoint(Base):
    __tablename__ = "rating_points"
    id: Mapped[Id]
    stage_id: Mapped[int] = mapped_column(ForeignKey("stages.id"))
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
    stage_id: Mapped[int] = mapped_column(ForeignKey("stages.id"))
    number: Mapped[int]
    why: Mapped[str]
    content: Mapped[RevisionContent] = mapped_column(deferred=True)
    last_match_id: Mapped[int] = mapped_column(server_default="0")
    """It covers its final's matches up to this one, and publishing it shows only those."""
    created_at: Mapped[MadeAt]
    published_at: Mapped[float | None]
    contest: Mapped[Contest] = relationship()


class Override(Base):
    """Points that staff gave one student, in place of the rubric's."""

    __tablename__ = "overrides"
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    invitation_id: Mapped[int | None] = mapped_column(
        ForeignKey("invitations.id", ondelete="CASCADE")
    )
    """The row of the roster, for a student who had not joined."""
    points: Mapped[float]
    note: Mapped[str]
    """Only staff see it."""
