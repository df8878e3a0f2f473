from collections.abc import Sequence
from typing import TypedDict

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from referee_server.db.base import NEVER_REUSE_IDS, Base, Document, Id, MadeAt
from referee_server.db.contests import Contest
from referee_server.db.kinds import StageKind
from referee_server.db.stages import StoredStage

# None of these holds a name, so that erasing a person need not touch them.


class CupRow(TypedDict):
    version: int
    elo: float
    interval: Sequence[float]


class ListedGame(TypedDict):
    match: int
    game: int
    sides: list[int]
    """For each of the game's sides, which of the tie's two bots has it."""


class StoredTieResult(TypedDict):
    winner: int
    scores: Sequence[float]
    deals: int
    extra_deals: int
    games: int
    decided_by: str
    luck: float
    faults: Sequence[int]
    """The games that count in which each bot had a fault, or that it forfeited."""


class StoredTie(TypedDict):
    number: int
    ties_in_round: int
    feeders: Sequence[int]
    versions: list[int | None]
    result: StoredTieResult | None
    """None for a bye."""
    short_list: list[ListedGame]


class EveningStep(TypedDict):
    kind: str
    rows: int
    """How many of the standings are known by then, from the last up."""
    tie: int | None
    """The one that is shown, or that a bracket's step leads to."""


class CupOutcome(TypedDict):
    absent: list[int]
    """The versions that were withdrawn or disqualified when this was worked out."""
    ties: list[StoredTie]
    podium: list[int]
    steps: list[EveningStep]


class StoredCup(Base):
    """A knock-out, and how far its evening has got."""

    __tablename__ = "cups"
    __table_args__ = (NEVER_REUSE_IDS,)
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    stage_id: Mapped[int] = mapped_column(ForeignKey("stages.id"))
    key: Mapped[str] = mapped_column(unique=True)
    """The secret in the spectators' link."""
    title: Mapped[str]
    source: Mapped[StageKind]
    revision_number: Mapped[int | None]
    places: Mapped[int]
    deals: Mapped[int]
    shows_owners: Mapped[bool]
    """Even if the contest is for its members only."""
    created_at: Mapped[MadeAt]

    seed: Mapped[str]
    """Of its deals."""
    standings: Mapped[list[CupRow]] = mapped_column(JSON, deferred=True)
    """The entrants' bots when it was made, the best first."""
    seeds: Mapped[list[int]]
    """The versions that play, the best first."""
    outcome: Mapped[CupOutcome | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    """Once it is played. It never changes after the evening has begun."""

    step: Mapped[int] = mapped_column(default=0)
    reached: Mapped[int] = mapped_column(default=0)
    """The furthest step that has been shown."""
    turn: Mapped[int] = mapped_column(default=0)
    """Counts the presenter's steps, so that a request can say which one it follows."""
    move: Mapped[int] = mapped_column(default=0)
    """How far the game on the presenter's screen has got."""
    shown_games: Mapped[Document] = mapped_column(default=dict)
    """By tie, the place in its short list of the game that was shown."""
    finished_at: Mapped[float | None]
    """When the podium was first shown."""

    contest: Mapped[Contest] = relationship()
    stage: Mapped[StoredStage] = relationship()
