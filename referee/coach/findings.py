"""What the coach finds, in the shape in which it is printed as JSON and stored."""

from typing import TypedDict


class JudgedMove(TypedDict):
    game: int
    move: int
    """Counted from 1, as replays and `referee debug` count."""
    seat: int
    played: str
    better: str
    worth_played: float
    """The chance of winning after it, or in a game of points the lead over the table's mean."""
    worth_better: float
    is_clear: bool
    """Whether this one move's cost is clear of the noise."""


class Habit(TypedDict):
    played: str
    better: str
    """These two are moves' first words."""
    cost: float
    """Points lost in a game, by one seat or team."""
    interval: list[float]
    times: float
    """How often in a game it happens."""
    examples: list[JudgedMove]


class LostDeal(TypedDict):
    deal: str
    games: list[int]


class FaultedGame(TypedDict):
    game: int
    move: int
    seat: int
    kind: str


class Analysis(TypedDict):
    bot: str
    game: str
    unit: str | None
    """What a score counts, or None if only winning does."""
    judge: str | None
    """The house bot that made the playouts. None if the game can't be imagined."""
    games: int
    games_judged: int
    playouts: int
    """The budget. The same games, seed and budget give the same analysis."""
    habits_tried: int
    habits: list[Habit]
    costly_moves: list[JudgedMove]
    lost_deals: list[LostDeal]
    faults: list[FaultedGame]


class TurningPoint(TypedDict):
    move: int
    side: int
    """The one whose chance rose most."""
    before: float
    after: float


class GameReview(TypedDict):
    unit: str | None
    judge: str
    chances: list[list[float]]
    """Each side's chance of winning: at the deal, and then after each move."""
    turning_points: list[TurningPoint]
    costly_moves: list[JudgedMove]
