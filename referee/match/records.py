"""Saved games: one JSON object a line. docs/matches.md has the format."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NotRequired, Self, TypedDict

import orjson

from referee.games import Card, Options, Value
from referee.games.points import points_for_scores, points_for_winning, scores_by_side
from referee.match.editions import Edition
from referee.match.scoring import Result, course_of, result_of

FORMAT = 1
LONGEST_LINE = 64 * 1024 * 1024


class DamagedGame(ValueError):
    pass


class FaultRecord(TypedDict):
    seat: int
    kind: str
    """A FaultKind, unless a later release wrote it."""
    at: int
    """How many moves came before it."""
    detail: NotRequired[str]
    forfeit: NotRequired[bool]
    """True if the bot was not even asked to play this game."""


class Remark(TypedDict):
    """A bot's note, or what it printed at a move."""

    seat: int
    at: int
    text: str


@dataclass(slots=True)
class SavedGame:
    game: str
    options: Options
    deal: str
    seats: list[str]
    seeds: list[int]
    deck: list[Card]
    moves: list[str] = field(default_factory=list)
    winners: list[int] = field(default_factory=list)
    faults: list[FaultRecord] = field(default_factory=list)
    clock: dict[str, int] = field(default_factory=dict)
    reserves: list[list[int]] = field(default_factory=list)
    """For each move that went over its allowance: its number, and the reserve left after it."""
    notes: list[Remark] = field(default_factory=list)
    logs: list[Remark] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    chance: str = ""
    """The key of the game's `chance`, if it drew on it."""
    tosses: list[int] = field(default_factory=list)
    """What it drew, if that came to no more than two tosses of a coin."""
    edition: Edition = field(default_factory=Edition)
    parameters: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """By name, for the bots that were given any."""

    def parameters_at(self, seat: int) -> Mapping[str, Value]:
        return self.parameters.get(self.seats[seat], {})

    def as_json(self) -> dict[str, Any]:
        fields = {
            "format": FORMAT,
            "game": self.game,
            "options": self.options,
            "deal": self.deal,
            "seats": self.seats,
            "seeds": self.seeds,
            "deck": self.deck,
            "moves": self.moves,
            "winners": self.winners,
            "faults": self.faults,
        }
        for name in (
            "scores",
            "chance",
            "tosses",
            "clock",
            "reserves",
            "notes",
            "logs",
            "parameters",
        ):
            if value := getattr(self, name):
                fields[name] = value
        return fields | self.edition.as_json()

    def as_line(self, **extra: object) -> bytes:
        return orjson.dumps(self.as_json() | extra, option=orjson.OPT_APPEND_NEWLINE)

    def points(self) -> dict[str, float]:
        """Each bot's share of the game's one point."""
        teams = self.edition.teams_at(len(self.seats))
        if self.scores and self.edition.scale:
            by_side = points_for_scores(teams, self.scores, self.edition.scale.width)
        else:
            by_side = points_for_winning(teams, self.winners)
        points: dict[str, float] = defaultdict(float)
        for team, share in zip(teams, by_side, strict=True):
            for name in {self.seats[seat] for seat in team}:
                points[name] += share
        return points

    def score_of(self, name: str) -> float:
        """In a game of points, a bot's score, averaged over its sides."""
        assert self.edition.scale
        if not self.scores:  # every bot faulted as it started
            return self.edition.scale.low
        teams = self.edition.teams_at(len(self.seats))
        by_side = zip(teams, scores_by_side(teams, self.scores), strict=True)
        theirs = [score for team, score in by_side if name in (self.seats[seat] for seat in team)]
        return sum(theirs) / len(theirs)

    def result(self) -> Result:
        course = course_of(self.deck, self.chance, self.tosses, self.moves)
        teams = self.edition.teams
        return result_of(self.seats, self.winners, self.scores, teams, course, self.faults)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        if fields.get("format", FORMAT) != FORMAT:
            raise DamagedGame(f"it has format {fields['format']!r}; this release reads {FORMAT}")
        seats, winners = seats_and_winners(fields)
        if not isinstance(fields.get("game"), str):
            raise DamagedGame("`game` is missing")
        options = fields.get("options", {})
        clock = fields.get("clock", {})
        if not (isinstance(options, dict) and isinstance(clock, dict)):
            raise DamagedGame("`options` and `clock` must be objects")
        fields = {"seeds": [0] * len(seats)} | fields
        remarks = {name: _list(fields, name, dict, []) for name in ("faults", "notes", "logs")}
        for name, entries in remarks.items():
            for entry in entries:
                words = entry.get("kind" if name == "faults" else "text")
                numbers = type(entry.get("at")) is type(entry.get("seat")) is int
                if not (numbers and 0 <= entry["seat"] < len(seats) and isinstance(words, str)):
                    raise DamagedGame(f"an entry of `{name}` is incomplete")
        seeds = _list(fields, "seeds", int)
        reserves = _list(fields, "reserves", list, [])
        if len(seeds) != len(seats) or any(
            list(map(type, pair)) != [int, int] for pair in reserves
        ):
            raise DamagedGame("`seeds` or `reserves` don't fit the game")
        return cls(
            fields["game"],
            options,
            str(fields.get("deal", "")),
            seats,
            seeds,
            _list(fields, "deck", str | int | float),
            _list(fields, "moves", str),
            winners,
            remarks["faults"],
            clock,
            reserves,
            remarks["notes"],
            remarks["logs"],
            scores_in(fields),
            str(fields.get("chance", "")),
            _list(fields, "tosses", int, []),
            edition_in(fields),
            _parameters_in(fields),
        )


def _list(
    fields: dict[str, Any], name: str, kind: Any, default: list[Any] | None = None
) -> list[Any]:
    value = fields.get(name, default)
    if not isinstance(value, list) or not all(isinstance(item, kind) for item in value):
        raise DamagedGame(
            f"`{name}` is {'not a list of the right kind' if name in fields else 'missing'}"
        )
    return value


def _parameters_in(fields: dict[str, Any]) -> dict[str, dict[str, Value]]:
    by_bot = fields.get("parameters", {})
    if not (isinstance(by_bot, dict) and all(isinstance(each, dict) for each in by_bot.values())):
        raise DamagedGame("`parameters` must hold an object for each bot that has any")
    return by_bot


def seats_and_winners(fields: dict[str, Any]) -> tuple[list[str], list[int]]:
    seats = _list(fields, "seats", str)
    winners = _list(fields, "winners", int)
    if not 2 <= len(seats) <= 64:
        raise DamagedGame("`seats` must name from 2 to 64 seats")
    if len(set(winners)) < len(winners) or not all(0 <= seat < len(seats) for seat in winners):
        raise DamagedGame("`winners` must be distinct seat numbers, counted from 0")
    return seats, winners


def scores_in(fields: dict[str, Any]) -> list[float]:
    scores = _list(fields, "scores", int | float, [])
    if len(scores) not in (0, len(fields["seats"])):
        raise DamagedGame("`scores` must have a number for each seat")
    return scores


def edition_in(fields: dict[str, Any]) -> Edition:
    try:
        edition = Edition.from_json(fields)
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise DamagedGame("`version`, `teams` or `scale` has the wrong shape") from error
    seats = sorted(seat for team in edition.teams for seat in team)
    is_whole = seats == list(range(len(fields["seats"]))) and all(edition.teams)
    if edition.teams and not (is_whole and len(edition.teams) > 1):
        raise DamagedGame("`teams` must have each seat once, in two teams or more")
    return edition


def read_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object."""
    with path.open(encoding="utf-8-sig") as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                line = line.rstrip("\0")  # as a power cut leaves them
                if line.strip():
                    yield number, _parsed(line, f"{path}, line {number}")
        except UnicodeDecodeError as error:
            raise DamagedGame(f"{path} is not UTF-8 text, as saved games are.") from error


def _parsed(line: str, place: str) -> dict[str, Any]:
    try:
        fields = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        why = "" if line.endswith("\n") else " The file may have been cut short."
        raise DamagedGame(f"{place}: this is not one JSON object on one line.{why}") from error
    if not isinstance(fields, dict):
        raise DamagedGame(f"{place}: this is not a JSON object.")
    return fields
