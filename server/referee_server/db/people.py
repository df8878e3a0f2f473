from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee_server.db.base import NEVER_REUSE_IDS, Base, Document, Id, MadeAt
from referee_server.db.kinds import InvitationKind

ERASED = "erased#"
"""Begins what stands in for an erased name. No user or bot can be given one with a #."""


class Setting(Base):
    __tablename__ = "settings"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class User(Base):
    __tablename__ = "users"
    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    """The name, folded so that a login ignores its case."""
    password_hash: Mapped[str]
    """Empty for someone who logs in only through the campus."""
    session_key: Mapped[str] = mapped_column(unique=True)
    """What a login cookie holds. A new password gets a new one, which ends the old sessions."""
    is_organiser: Mapped[bool] = mapped_column(default=False)
    real_name: Mapped[str] = mapped_column(default="")
    email: Mapped[str] = mapped_column(default="")
    """As they or a roster gave it. Nothing has checked it, so it must never open an account."""
    is_suspended: Mapped[bool] = mapped_column(default=False, server_default=false())
    is_erased: Mapped[bool] = mapped_column(default=False, server_default=false())
    """The row stays, with a made-up name, for the results that refer to it."""
    created_at: Mapped[MadeAt]

    # What Flask-Login asks of a user.
    is_active = is_authenticated = True
    is_anonymous = False

    def get_id(self) -> str:
        return self.session_key


class CampusIdentity(Base):
    """A login at the campus's OpenID Connect provider, and the account that it opens."""

    __tablename__ = "campus_identities"
    __table_args__ = (UniqueConstraint("user_id", "issuer"),)
    issuer: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    email: Mapped[str]
    campus_id: Mapped[str]
    confirmed_at: Mapped[float]
    """When the provider last vouched for that address and id, by which rosters are matched."""
    user: Mapped[User] = relationship(lazy="joined")


class Token(Base):
    __tablename__ = "tokens"
    __table_args__ = (NEVER_REUSE_IDS,)
    id: Mapped[Id]
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    created_at: Mapped[MadeAt]
    user: Mapped[User] = relationship()


class Invitation(Base):
    """A secret link: to make the first organiser, to join, or to set a new password."""

    __tablename__ = "invitations"
    __table_args__ = (NEVER_REUSE_IDS,)
    id: Mapped[Id]
    secret: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[InvitationKind]
    uses_left: Mapped[int | None]
    expires_at: Mapped[float | None]
    contest_id: Mapped[int | None] = mapped_column(ForeignKey("contests.id"), index=True)
    entrant_id: Mapped[int | None] = mapped_column(ForeignKey("entrants.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    """Whose password it resets, or who took up this row of a roster."""
    real_name: Mapped[str] = mapped_column(default="")
    email: Mapped[str] = mapped_column(default="")
    student_id: Mapped[str] = mapped_column(default="", server_default="")
    identifiers: Mapped[Document | None]
    """The roster's cells by which a learning system knows them, such as `sis_login_id`."""
    created_at: Mapped[MadeAt]
    user: Mapped[User | None] = relationship()


class Act(Base):
    """A line of the organisers' log."""

    __tablename__ = "acts"
    id: Mapped[Id]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    contest_id: Mapped[int | None] = mapped_column(ForeignKey("contests.id"), index=True)
    """Its staff may read the line too."""
    text: Mapped[str]
    at: Mapped[MadeAt]
    user: Mapped[User | None] = relationship(lazy="joined")
