from sqlalchemy import BigInteger, ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee_sandbox.intake.making import Making
from referee_server.db.base import Base, Document, Id, MadeAt
from referee_server.db.contests import Contest, Entrant
from referee_server.db.kinds import VersionStatus
from referee_server.db.people import ERASED

HOUSE = "house"


class Bot(Base):
    __tablename__ = "bots"
    __table_args__ = (UniqueConstraint("contest_id", "key"),)
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"))
    entrant_id: Mapped[int | None] = mapped_column(ForeignKey("entrants.id"), index=True)
    """None for a house bot."""
    follows_user_id: Mapped[int | None]
    """Who had it when they left their entrant empty. It goes with them until its next upload."""
    founder_id: Mapped[int | None]
    """Who first uploaded it, so that it can be erased with them after they have left."""
    name: Mapped[str]
    key: Mapped[str]
    is_withdrawn: Mapped[bool] = mapped_column(default=False)
    is_barred_from_house: Mapped[bool] = mapped_column(default=False)
    """A house bot that is disqualified. For any other, it is the entrant that is."""
    is_guest: Mapped[bool] = mapped_column(default=False)
    """A slow house bot, which plays one short match with each version."""
    pinned_elo: Mapped[float | None]
    contest: Mapped[Contest] = relationship()
    entrant: Mapped[Entrant | None] = relationship()
    versions: Mapped[list["Version"]] = relationship(back_populates="bot", order_by="Version.id")

    @property
    def is_house(self) -> bool:
        return self.entrant_id is None

    @property
    def is_erased(self) -> bool:
        """Its results stay, but it has no files."""
        return self.key.startswith(ERASED)

    @property
    def is_disqualified(self) -> bool:
        return self.entrant.is_disqualified if self.entrant else self.is_barred_from_house

    @property
    def owner(self) -> str:
        return self.entrant.name if self.entrant else HOUSE


class Version(Base):
    """One set of files. They never change."""

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "digest"),)
    id: Mapped[Id]
    bot_id: Mapped[int] = mapped_column(ForeignKey("bots.id"))
    number: Mapped[int]
    status: Mapped[VersionStatus] = mapped_column(index=True)
    has_passed: Mapped[bool] = mapped_column(default=False, server_default=false())
    """One that a later upload overtook is retired without ever being checked."""
    upload: Mapped[str] = mapped_column(index=True)
    """The SHA-256 of the file as it was sent. Empty once it is erased."""
    file_name: Mapped[str]
    digest: Mapped[str]
    """Of the files once unpacked."""
    source_files: Mapped[Document] = mapped_column(deferred=True)
    """A digest for each, to tell copies by."""
    language: Mapped[str]
    chosen_program: Mapped[str | None]
    """The file that its owner picked, where several could have been the program."""
    making: Mapped[Making | None] = mapped_column(deferred=True)
    """Which file is run, how it was built and what was left out. Older versions have none."""
    reason: Mapped[str | None]
    build_output: Mapped[str] = mapped_column(default="", deferred=True)
    package_set_id: Mapped[int | None]
    """The Python packages that it passed its check with, and always plays with."""
    slowest_ms: Mapped[float | None]
    peak_mb: Mapped[float | None]
    upload_bytes: Mapped[int] = mapped_column(BigInteger, server_default="0")
    unpacked_bytes: Mapped[int] = mapped_column(BigInteger, server_default="0")
    built_bytes: Mapped[int] = mapped_column(BigInteger, server_default="0")
    """Until it has been built, a guess."""
    created_at: Mapped[MadeAt]
    bot: Mapped[Bot] = relationship(back_populates="versions", lazy="joined", innerjoin=True)

    @property
    def label(self) -> str:
        return label_of(self.bot.name, self.id, self.status)


def label_of(bot_name: str, version_id: int, status: VersionStatus) -> str:
    return bot_name if status == VersionStatus.ACTIVE else f"{bot_name}@{version_id}"


def rated_name(version_id: int) -> str:
    """The name by which stages and ratings know a version, which is its id as text."""
    return str(version_id)


def version_id_of(name: str) -> int:
    return int(name)


class Submission(Base):
    """An upload or a roll-back: the moment at which an owner asked for a version to play."""

    __tablename__ = "submissions"
    id: Mapped[Id]
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    received_at: Mapped[float]
    version: Mapped[Version] = relationship()


class Chunk(Base):
    """A piece of an upload, small enough not to hold the database's lock for long."""

    __tablename__ = "chunks"
    upload: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    stored_at: Mapped[float]
    content: Mapped[bytes] = mapped_column(deferred=True)
