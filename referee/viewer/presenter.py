"""Asks a game how to show itself. A mistake in its answers never stops a page or a game."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict

import orjson

from referee.basics.text import printable
from referee.games import Event, Game, View, layout
from referee.games.dealing import defines, opening_length
from referee.games.layout import Gesture, Preview
from referee.games.shapes import WrongShape, check_parts
from referee.match.replay import Replay, Step
from referee.viewer.reasons import public_reason

Areas = list[bytes]
"""A table: the parts in its middle, and then those in front of each seat, each list as JSON."""


class Scene(TypedDict):
    """A whole table, for a page that plays a few moves out."""

    areas: list[Any]
    text: str
    mover: int | None


def scene(areas: Areas, text: str, mover: int | None) -> Scene:
    return Scene(areas=list(map(orjson.loads, areas)), text=text, mover=mover)


class Presenter:
    def __init__(self, replay: Replay, names: Sequence[str]) -> None:
        self._rules = replay.rules
        self._names = names
        self._sound_areas: set[bytes] = set()
        self._mistakes: dict[str, str] = {}
        self.opening = opening_length(replay.rules, replay.options)
        """How many of the first moves were the referee's."""

    @property
    def notices(self) -> list[str]:
        """The first mistake that each of the game's methods has made."""
        return list(self._mistakes.values())

    def sentence(self, at: int, step: Step) -> str:
        """Tells of a move, which `at` moves came before."""
        plain = {"seat": step.seat, "move": step.move}
        words = Game.describe(plain, self._names)
        with self._forgiving("describe", "moves are told as the bots wrote them"):
            own_words = self._rules.describe(step.event or plain, list(self._names))
            if not isinstance(own_words, str):
                raise WrongShape("gave no text")
            words = own_words
        if at < self.opening:
            words = f"The referee makes a random opening move. {words}"
        return printable(words)

    def areas(self, game: Game, seat: int | None, event: Event | None) -> Areas:
        with self._forgiving("view", "the table can't be shown"):
            view = game.view(seat)
            with self._forgiving("table_layout", "the view's fields are listed instead"):
                return self._drawn(self._rules, seat, view, event)
            return self._drawn(Game, seat, view, event)
        return [b"[]"] * (1 + len(self._names))

    def _drawn(self, rules: type[Game], seat: int | None, view: View, event: Event | None) -> Areas:
        drawn = rules.table_layout(seat, view, event)
        if not isinstance(drawn, layout.Layout):
            raise WrongShape("gave no Layout")
        players = len(self._names)
        areas = [
            orjson.dumps(list(parts), option=orjson.OPT_NON_STR_KEYS)
            for parts in (drawn.middle, *drawn.seats)
        ]
        if len(areas) > 1 + players:
            raise WrongShape("gave more seats than the table has")
        for area in areas:
            if area not in self._sound_areas:
                check_parts(orjson.loads(area), players)
                self._sound_areas.add(area)
        return areas + [b"[]"] * (1 + players - len(areas))

    def gesture(self, seat: int, move: str) -> Gesture:
        with self._forgiving("gesture", "some moves are plain buttons"):
            clicks, label = self._rules.gesture(seat, move)
            is_list = isinstance(clicks, list | tuple)
            if not (is_list and all(isinstance(key, str | int) for key in clicks)):
                raise WrongShape("gave clicks that are not a list of keys")
            if not isinstance(label, str):
                raise WrongShape("gave a label that is not text")
            return Gesture([printable(str(key)) for key in clicks], printable(label or move))
        return Gesture([], move)

    def previews(self, game: Game) -> list[Preview]:
        """One for each legal move, or none if the game has no words of its own for them."""
        if defines(self._rules, "preview"):
            with self._forgiving("preview", "moves are only named"):
                view = game.view(game.seat)
                return [self._sound(game.preview(game.seat, view, move)) for move in game.legal]
        return []

    def _sound(self, preview: Preview) -> Preview:
        if not (isinstance(preview, Preview) and isinstance(preview.words, str)):
            raise WrongShape("gave no Preview")
        parts = orjson.loads(orjson.dumps(list(preview.parts)))
        check_parts(parts, len(self._names))
        return Preview(printable(preview.words), parts)

    def hint(self, game: Game) -> str | None:
        """The move that `greedy` would make, which it finds from the seat's own view."""
        if defines(self._rules, "move_values"):
            with self._forgiving("move_values", "there are no hints"):
                values = list(game.move_values(game.seat, game.view(game.seat), list(game.legal)))
                return game.legal[values.index(max(values))]
        return None

    @contextmanager
    def _forgiving(self, method: str, consequence: str) -> Iterator[None]:
        """A block that fails is left, and the code after it goes on."""
        try:
            yield
        except (Exception, SystemExit) as error:
            what = str(error)
            if not isinstance(error, WrongShape):
                # Only `view` has the secrets, which its error might give away.
                detail = "" if method == "view" else error
                what = public_reason(f"failed with {type(error).__name__}: {detail}")
            notice = f"The game's `{method}` {what}, so {consequence}."
            self._mistakes.setdefault(method, notice)
