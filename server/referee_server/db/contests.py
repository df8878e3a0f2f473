from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee.match.rules import Rules
from referee.tournament.ratings import USUAL_PRIZE_PLACES
from referee.tournament.rubric import Rubric
from referee_server.db.base import NEVER_REUSE_IDS, Base, Document, Id, MadeAt
from referee_server.db.kinds import StaffRole, Watchers
from referee_server.db.people import User

DISK_MB = 4096
NOT_JOINED = "(not joined)"


class Contest(Base):
    __tablename__ = "contests"
    id: Mapped[Id]
    slug: Mapped[str] = mapped_column(unique=True)
    title: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    rules: Mapped[Rules]
    languages: Mapped[list[str] | None]
    is_public: Mapped[bool] = mapped_column(default=True)
    replays: Mapped[Watchers] = mapped_column(default=Watchers.EVERYONE)
    bots_each: Mapped[int] = mapped_column(default=1)
    team_size: Mapped[int] = mapped_column(default=1, server_default="1")
    """The largest team that students may form themselves."""
    uploads_a_day: Mapped[int] = mapped_column(default=100)
    challenges_a_day: Mapped[int] = mapped_column(default=10)
    disk_mb: Mapped[int] = mapped_column(default=DISK_MB, server_default=str(DISK_MB))
    time_zone: Mapped[str] = mapped_column(default="UTC")
    opens_at: Mapped[float | None]
    deadline: Mapped[float | None]
    is_paused: Mapped[bool] = mapped_column(default=False)
    is_archived: Mapped[bool] = mapped_column(default=False, server_default=false())
    ladder_games: Mapped[int | None]
    ladder_hours: Mapped[float | None]
    final_games: Mapped[int | None]
    final_hours: Mapped[float | None]
    grading_games: Mapped[int] = mapped_column(default=200)
    prize_places: Mapped[int] = mapped_column(
        default=USUAL_PRIZE_PLACES, server_default=str(USUAL_PRIZE_PLACES)
    )
    aims_at_prizes: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the final plays on among the contenders until the prize places are settled."""
    rubric: Mapped[Rubric | None]
    created_at: Mapped[MadeAt]
    package_sets: Mapped[list["PackageSet"]] = relationship(back_populates="contest")
    staff: Mapped[list["StaffMember"]] = relationship(cascade="all, delete-orphan")

    def role_of(self, user: User | None) -> StaffRole | None:
        """The site's organisers count as owners of every contest."""
        if user and user.is_organiser:
            return StaffRole.OWNER
        return next((each.role for each in self.staff if user and each.user_id == user.id), None)

    @property
    def late_days(self) -> int:
        return self.rubric.late_days if self.rubric else 0

    @property
    def package_set(self) -> "PackageSet | None":
        return next((each for each in self.package_sets if each.is_current), None)

    @property
    def package_versions(self) -> dict[str, str] | None:
        return self.package_set.versions if self.package_set else {}

    @property
    def packages(self) -> list[str]:
        return self.package_set.listed if self.package_set else []

    @packages.setter
    def packages(self, listed: list[str]) -> None:
        """A list that the contest has had before comes back with the same versions."""
        if listed and all(each.listed != listed for each in self.package_sets):
            self.package_sets.append(PackageSet(listed=listed))
        for each in self.package_sets:
            each.is_current = each.listed == listed


class StaffMember(Base):
    __tablename__ = "staff"
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    role: Mapped[StaffRole]
    user: Mapped[User] = relationship(lazy="joined")


class PackageSet(Base):
    """A list of Python packages that a contest has, or has had. None is ever removed."""

    __tablename__ = "package_sets"
    __table_args__ = (NEVER_REUSE_IDS,)  # workers remember them, and a contest can be deleted
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    listed: Mapped[list[str]]
    versions: Mapped[Document | None]
    """Of those and of all that they need. A worker works them out, and they never change."""
    is_current: Mapped[bool]
    contest: Mapped[Contest] = relationship(back_populates="package_sets")


class Entrant(Base):
    """A team in one contest. A person is a team of one, with no name of its own."""

    __tablename__ = "entrants"
    __table_args__ = (NEVER_REUSE_IDS,)
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    team: Mapped[str | None]
    is_self_made: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether students made the team, and so may change it."""
    extended_to: Mapped[float | None]
    rested_at: Mapped[float] = mapped_column(default=0, server_default="0")
    """Until then, its checks and challenges go only to workers that have nothing else to do."""
    disqualified_for: Mapped[str | None]
    """The reason, which may be empty. None unless it is disqualified."""
    contest: Mapped[Contest] = relationship()
    members: Mapped[list["Member"]] = relationship(back_populates="entrant", lazy="selectin")

    @property
    def is_disqualified(self) -> bool:
        return self.disqualified_for is not None

    @property
    def name(self) -> str:
        return self.team or next((each.user.name for each in self.members), NOT_JOINED)


class Member(Base):
    __tablename__ = "members"
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    entrant_id: Mapped[int] = mapped_column(ForeignKey("entrants.id"), index=True)
    is_only_placed: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the staff put them in, and they have neither joined nor uploaded themselves."""
    kept_extension: Mapped[float | None]
    """The one they had, or 0 for none, while a move has them in a team with another deadline."""
    user: Mapped[User] = relationship(lazy="joined")
    entrant: Mapped[Entrant] = relationship(back_populates="members")


class TeamOffer(Base):
    """One member's consent that a user may join their team. It ends when the member leaves."""

    __tablename__ = "team_offers"
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), primary_key=True)
    by_user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    to_user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
