"""The shapes of what is stored as JSON. Where a key or a `name` is a version, it is its id."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from referee.tournament.ratings import MeanScore


class Mishap(TypedDict):
    """Where in a match a bot first faulted, or first lost."""

    game: int
    seat: int
    move: int
    kind: NotRequired[str]
    """A fault's."""


class StoredMeanScore(TypedDict):
    mean: float
    interval: Sequence[float]
    unit: str


def stored_mean(score: MeanScore) -> StoredMeanScore:
    return StoredMeanScore(mean=score.mean, interval=score.interval, unit=score.unit)


class Rating(TypedDict):
    elo: float
    interval: Sequence[float]
    games: int
    score: float
    provisional: bool
    mean_score: NotRequired[StoredMeanScore | None]


class StoredStanding(Rating):
    name: str
    ranks: Sequence[int]
    ahead_of_next: float | None
    group: int
    chance_of_first: NotRequired[float | None]
    chance_of_prize: NotRequired[float | None]
    """Both are among the entrants' bots."""


class Listed(TypedDict):
    """Whose a line of a leaderboard is. Here `name` is the bot's own."""

    name: str
    owner: str
    bot: int
    version: int
    number: int
    language: str
    is_house: bool
    entrant: int | None


class Row(StoredStanding, Listed):
    """A line of a leaderboard."""


class LadderRow(Row):
    rank: int | None
    """A provisional version has none."""


class Gain(TypedDict):
    """How much better a version is than its bot's version number `over`."""

    elo: float
    interval: Sequence[float]
    chance: float
    over: int


class StoredForecast(TypedDict):
    games_left: int
    seconds_left: float | None
    precision: float | None


class EarlierOrder(TypedDict):
    """The bots that had a place on a ladder, the best first, as they stood until some moment."""

    until: float
    bots: list[int]


class StoredFit(TypedDict):
    standings: list[StoredStanding]
    retired: dict[str, Rating]
    progress: dict[str, Gain]
    excluded: list[int]
    """The versions of disqualified bots, whose matches are left out."""
    prize_places: NotRequired[int]
    pinned: str | None
    """The version whose rating fixed the scale."""
    anchor: NotRequired[tuple[str, float]]
    """A ladder's version and rating that do so unless an organiser pins a house bot."""
    games: int
    repeated_games: NotRequired[int]
    forecast: StoredForecast | None
    charted: dict[str, int]
    """Each version's games at the latest point of its chart."""
    is_unplayable: NotRequired[bool]
    """Whether its rules were not installed when it was planned, so that nothing was queued."""
    earlier_orders: NotRequired[list[EarlierOrder]]
    """A ladder's, from the last day, the oldest first."""


def empty_fit() -> StoredFit:
    return StoredFit(
        standings=[],
        retired={},
        progress={},
        excluded=[],
        pinned=None,
        games=0,
        forecast=None,
        charted={},
    )


class StoredGrade(TypedDict):
    faults: int
    house: dict[str, Sequence[float]]
    """Its points and its games against each house bot, by that bot's name."""
    mean_scores: NotRequired[dict[str, StoredMeanScore]]
    """The same in a game of points."""
    ranks: NotRequired[Sequence[int]]
    """The best and the worst that it could hold among the entrants' bots."""


class StoredMeasure(TypedDict):
    score: float
    interval: Sequence[float]
    """It allows for all the looks that were taken at the score."""
    games: int


class Settling(TypedDict):
    """How sure a final's prize places are."""

    prize_places: int
    is_settled: bool
    ending: str
    in_words: str


class RevisionContent(TypedDict):
    rows: list[Row]
    grades: dict[str, StoredGrade]
    """For every entry, those that are `excluded` too."""
    measures: NotRequired[dict[str, dict[str, StoredMeasure]]]
    """What the rubric's thresholds are judged by: for each version, by house bot's name."""
    excluded: list[int]
    games: int
    repeated_games: NotRequired[int]
    settling: NotRequired[Settling]
    rules: dict[str, Any]
    budget: NotRequired[list[float | None]]
    """The final's games and hours as they were set then, and the places that it aimed at."""
    games_had: NotRequired[dict[str, int]]
    """Each entry's games, without those against a guest."""
