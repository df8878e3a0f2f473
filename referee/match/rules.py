"""Everything that must be the same for two results to be comparable."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from referee.games import Game, Options, RuleError, find_game
from referee.games.dealing import teams_of
from referee.games.points import Teams
from referee.match.broken_rules import BrokenRules, blamed_on
from referee.match.editions import Edition, edition_of

MOVE_MS = 100
RESERVE_MS = 2000
MEMORY_MB = 512
MOST_MS = 3_600_000
LEAST_MEMORY_MB = 16
MOST_MEMORY_MB = 1_000_000


@dataclass(frozen=True)
class Rules:
    game: str
    options: Options
    players: int
    move_ms: int = MOVE_MS
    reserve_ms: int = RESERVE_MS
    memory_mb: int = MEMORY_MB
    edition: Edition = field(default_factory=Edition)

    @classmethod
    def checked(
        cls,
        game: str,
        options: Mapping[str, object] | None = None,
        players: int | None = None,
        **limits: int,
    ) -> Self:
        rules = find_game(game)
        players = rules.usual_size if players is None else players
        rules.check_size(players)
        chosen = rules.read_options(options or {})
        edition = edition_of(rules, players, chosen)
        return cls(rules.name, chosen, players, edition=edition, **limits)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """A limit or an option that was added since they were stored has its default."""
        known = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        known["options"] = {**_default_options(stored["game"]), **stored["options"]}
        known["edition"] = Edition.from_json(stored.get("edition", {}))
        return cls(**known)

    @property
    def settings(self) -> dict[str, Any]:
        """All that a person chooses, which is everything but the edition."""
        return {name: value for name, value in vars(self).items() if name != "edition"}

    @property
    def game_class(self) -> type[Game]:
        return find_game(self.game)

    @property
    def teams(self) -> Teams:
        return self.edition.teams_at(self.players)

    @property
    def sides(self) -> int:
        """How many bots a table has room for."""
        return len(self.edition.teams) or self.players

    def agrees_with(self, other: "Rules") -> bool:
        return self.settings == other.settings and self.edition.agrees_with(other.edition)

    def as_installed(self) -> Self:
        """The same settings under the game's code as it is here and now."""
        today = self.checked(self.game, self.options, self.players)
        return replace(self, options=today.options, edition=today.edition)

    def why_game_fails(self) -> str | None:
        """Why the game can't be played here at all, as when its plug-in is gone, or None."""
        try:
            self.as_installed()
        except (RuleError, BrokenRules) as error:
            return str(error)
        return None

    def why_unplayable(self) -> str | None:
        """Why no game can be played here under exactly these rules, or None."""
        if why := self.why_game_fails():
            return why
        today = self.as_installed()
        if today.agrees_with(self):
            return None
        return (
            f"The rules of {self.game} that are installed here ({today.edition.label}) are not the"
            f" ones that are needed ({self.edition.label})."
        )


def _default_options(game: str) -> Options:
    with suppress(RuleError):  # its plug-in is gone
        return {name: each.default for name, each in find_game(game).known_options.items()}
    return {}


def table_size(game: type[Game], bots: int, asked: int | None) -> int:
    """The number of seats for a match between that many bots. One bot fills a whole team."""
    if asked is not None:
        game.check_size(asked)
    with blamed_on(game.name):
        sizes = game.table_sizes if asked is None else [asked]
        sides = {size: len(teams_of(game, size)) for size in sizes}
    fitting = [size for size in sides if sides[size] >= bots]
    if fitting or min(sides.values()) < 2:  # with a single team, its edition says what is wrong
        fitting = fitting or list(sides)
        return next((size for size in fitting if sides[size] % bots == 0), fitting[0])
    if sides[max(sides)] < max(sides):
        why = f"{game.name} is played by {max(sides.values())} teams, and one bot fills each"
    elif asked is None:
        why = f"{game.name} is for {game.sizes_in_words()} players"
    else:
        raise RuleError(f"{bots} bots don't fit in {asked} seats.")
    raise RuleError(f"{why}, so {bots} bots don't fit. `referee tournament` takes any number.")
