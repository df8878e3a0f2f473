"""Saved games, and the decisions in them with no more than each seat could know."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from referee.games import Event, Game, Options, find_game
from referee.games.dealing import defines, opening_length
from referee.games.points import Teams, points_for_winning, side_of
from referee.match.broken_rules import blamed_on
from referee.match.records import DamagedGame, SavedGame
from referee.match.replay import Replay
from referee.match.scoring import Scale

MOST_DECISIONS = 30_000
"""More would only spread the same playouts more thinly."""


class Case(NamedTuple):
    """One game."""

    record: SavedGame
    options: Options
    teams: Teams
    events: list[Event]

    def is_lost_by(self, seat: int) -> bool:
        return not points_for_winning(self.teams, self.record.winners)[side_of(self.teams, seat)]


class Decision(NamedTuple):
    """A turn with more than one legal move."""

    game: int
    """The game's number."""
    at: int
    """How many moves came before it."""
    seat: int
    played: str
    looks: dict[str, float]
    """How good each legal move looks to the house bot."""
    view: bytes
    """As JSON, which is small, and shares nothing with the real game."""
    events_heard: int


@dataclass
class Casebook:
    game: str
    bot: str | None
    """Whose decisions it holds. None is everybody's."""
    cases: dict[int, Case] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)

    @property
    def rules(self) -> type[Game]:
        return find_game(self.game)

    @property
    def can_judge(self) -> bool:
        return defines(self.rules, "imagine")

    @property
    def scale(self) -> Scale | None:
        return next(iter(self.cases.values())).record.edition.scale

    @property
    def unit(self) -> str | None:
        """What a score counts, or None if only winning does."""
        return self.scale.unit if self.scale else None


def casebook_of(games: Mapping[int, SavedGame], bot: str | None) -> Casebook:
    """Takes games of one kind by their numbers, and leaves out the earliest if they are many."""
    book = Casebook(next(iter(games.values())).game, bot)
    for number, record in reversed(list(games.items())):
        if len(book.decisions) >= MOST_DECISIONS:
            break
        try:
            replay = Replay(record)
            case = Case(record, replay.options, record.edition.teams_at(len(record.seats)), [])
            book.decisions += _decisions(number, case, replay, bot)
        except DamagedGame as error:
            raise type(error)(f"Game {number} can't be analysed: {error}.") from error
        book.cases[number] = case
    return book


def _decisions(number: int, case: Case, replay: Replay, bot: str | None) -> Iterable[Decision]:
    """Also fills in the case's events."""
    record = case.record
    game = replay.game
    # The referee makes the opening moves, and those of a bot that has faulted.
    opening = opening_length(replay.rules, replay.options)
    faulted_at = {record.seats[fault["seat"]]: fault["at"] for fault in reversed(record.faults)}
    steps = replay.steps()
    for at, move in enumerate(record.moves):
        name = record.seats[game.seat]
        is_the_bots = bot in (None, name) and opening <= at < faulted_at.get(name, at + 1)
        if is_the_bots and len(game.legal) > 1:
            with blamed_on(record.game):
                view = game.view(game.seat)
                values = game.move_values(game.seat, view, game.legal)
                looks = dict(zip(game.legal, map(float, values), strict=True))
            yield Decision(number, at, game.seat, move, looks, _as_json(view), len(case.events))
        if event := next(steps).event:
            case.events.append(orjson.loads(_as_json(event)))
    next(steps, None)  # which checks the result


def _as_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS)
