"""Plays one of OpenSpiel's games. Subclasses say where a game differs from the usual."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pyspiel

from referee.games import layout
from referee.games.base import Card, Event, Game, View
from referee.games.dealing import MOST_MOVES
from referee.games.errors import RuleError
from referee.games.options import Option, Options, Value

if TYPE_CHECKING:
    from referee.games.openspiel.listing import Listing

_SEAT_COUNTS = ("players", "numplayers", "num_players")
_NAMES_THE_PLAYER = re.compile(
    r"\[P\d+\]|Player: \d+ Action: |player=\d+ move=|(Pl|p|Proposer )\d+: ?|Player \d+ "
)


class Adapter(Game):
    """As it stands, this suits a game in which every move is made in the open."""

    game_type: ClassVar[Any]
    listing: ClassVar["Listing"]
    texts: ClassVar[tuple[str, ...]] = ("observation",)
    """Which of OpenSpiel's texts a view holds: `observation`, `information_state` or both."""
    has_partners: ClassVar[bool] = False
    """Whether, at a table of four, the seats that face each other are a team."""
    public_ending: ClassVar[str | None] = None
    """For a game whose last text shows every hand: the words with which its public part starts."""
    most_moves: ClassVar[int] = MOST_MOVES // 2
    """Some games can go round for ever. One that gets this long ends with its returns so far."""

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        """What OpenSpiel is given. Raises RuleError for options that don't go together."""
        parameters = {name: options[name] for name in cls.known_options}
        if "players" in cls.game_type.parameter_specification:
            parameters["players"] = players
        return parameters

    def is_public(self, move: str) -> bool:
        """Whether all may know the move that is about to be made."""
        return True

    def censor(self, text: str) -> str:
        """One of a seat's texts, without anything that OpenSpiel shows and should not."""
        return text

    def name_of(self, action: int) -> str:
        name: str = self.state.action_to_string(self.seat, action)
        prefix = _NAMES_THE_PLAYER.match(name)
        return (name[prefix.end() :] if prefix else name).strip()

    @classmethod
    def load(cls, players: int, options: Options) -> Any:
        parameters = cls.parameters(players, options)
        try:
            return _loaded(cls.game_type.short_name, tuple(parameters.items()))
        except pyspiel.SpielError as error:
            reason = " ".join(re.sub(r"^\S+:\d+ ", "", str(error)).split()).rstrip(".")
            raise RuleError(f"OpenSpiel refuses these options for {cls.name}: {reason}.") from error

    @classmethod
    def offered_options(cls) -> dict[str, Option]:
        return super().offered_options() if cls.needs_openings() else dict(cls.known_options)

    @classmethod
    def needs_openings(cls) -> bool:
        """Whether it has no luck of its own, and lasts long enough for random opening moves."""
        has_no_luck = cls.game_type.chance_mode == pyspiel.GameType.ChanceMode.DETERMINISTIC
        is_one_choice = cls.game_type.information == pyspiel.GameType.Information.ONE_SHOT
        return bool(has_no_luck and not is_one_choice)

    @classmethod
    def read_options(cls, given: Mapping[str, object]) -> dict[str, Value]:
        if count := next((name for name in given if name.strip().lower() in _SEAT_COUNTS), None):
            raise RuleError(
                f"{count.strip()} is not an option: give the number of seats with --players, or as"
                f" a contest's seats. {cls.name} is for {cls.sizes_in_words()} players."
            )
        options = super().read_options(given)
        refusals = []
        for players in cls.table_sizes if given else ():
            try:
                cls.load(players, options)
                return options
            except RuleError as refusal:
                refusals.append(refusal)
        if refusals:
            raise refusals[0]
        return options

    @classmethod
    def score_range(cls, players: int, options: Options) -> tuple[float, float]:
        game = cls.load(players, options)
        return game.min_utility(), game.max_utility()

    @classmethod
    def teams(cls, players: int) -> list[list[int]]:
        return [[0, 2], [1, 3]] if cls.has_partners and players == 4 else super().teams(players)

    def __init__(self, players: int, deck: Sequence[Card], options: Options) -> None:
        self.players = players
        self.options = options
        self.seat = 0
        self.moves_made = 0
        self.sealed: dict[int, tuple[str, int]] = {}
        """By seat, the move and its action, for those who have chosen in a simultaneous turn."""
        self.state = self.first_state()
        self._go_on()

    def first_state(self) -> Any:
        if self.game_type.chance_mode != pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
            return self.load(self.players, self.options).new_initial_state()
        # Such a game deals from a generator that all its states share, so each deal loads its own.
        seeded = self.parameters(self.players, self.options)
        seeded["rng_seed"] = self.chance.randrange(2**31)
        return pyspiel.load_game(self.game_type.short_name, seeded).new_initial_state()

    def apply(self, move: str) -> Event | None:
        event: Event = {"seat": self.seat, "move": move}
        is_announced = self.is_public(move) and not self.move_is_sealed
        if not self.state.is_simultaneous_node():
            self.state.apply_action(self.actions[move])
        elif self.move_is_sealed:
            self.sealed = self.sealed | {self.seat: (move, self.actions[move])}
        else:
            chosen = self.sealed | {self.seat: (move, self.actions[move])}
            idle = (None, pyspiel.INVALID_ACTION)
            moves, actions = zip(*(chosen.get(s, idle) for s in range(self.players)), strict=True)
            event["moves"] = list(moves)
            self.sealed = {}
            self.state.apply_actions(actions)
        self.moves_made += 1
        self._go_on()
        return event if is_announced else None

    def _go_on(self) -> None:
        """Draws what is due from chance, and finds who moves next."""
        state = self.state
        while state.is_chance_node():
            outcomes, odds = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(self.chance.choices(outcomes, odds)[0])
        if state.is_terminal() or self.moves_made == self.most_moves:
            self._finish()
            return
        if state.is_simultaneous_node():
            unasked = (seat for seat in range(self.players) if seat not in self.sealed)
            self.seat, *later = (seat for seat in unasked if state.legal_actions(seat))
            self.move_is_sealed = bool(later)
        else:
            self.seat = state.current_player()
        self.actions = self._named(state.legal_actions(self.seat))
        self.legal = list(self.actions)

    def _named(self, actions: list[int]) -> dict[str, int]:
        names = list(map(self.name_of, actions))
        if len(set(names)) < len(names):
            uses = Counter(names)
            pairs = zip(names, actions, strict=True)
            names = [f"{name} #{action}" if uses[name] > 1 else name for name, action in pairs]
        return dict(zip(names, actions, strict=True))

    def _finish(self) -> None:
        self.legal = []
        self.move_is_sealed = False
        self.scores = self.state.returns()
        self.winners = [seat for seat, score in enumerate(self.scores) if score == max(self.scores)]

    def view(self, seat: int | None) -> View:
        if seat is None:
            view: View = {"state": str(self.state)}
            if self.sealed:
                view["sealed"] = [[each, move] for each, (move, _) in self.sealed.items()]
            return view
        return {name: self.text_for(seat, name) for name in self.texts}

    def text_for(self, seat: int, name: str) -> str:
        text: str = getattr(self.state, f"{name}_string")(seat)
        if self.winners is not None and self.public_ending:
            return "The game is over.\n\n" + "".join(text.partition(self.public_ending)[1:])
        return self.censor(text)

    def copy(self) -> Self:
        twin = copy(self)  # all but the state is replaced, never changed
        twin.state = self.state.clone()
        return twin

    @classmethod
    def describe(cls, event: Event, names: Sequence[str]) -> str:
        chosen = enumerate(event["moves"]) if "moves" in event else [(event["seat"], event["move"])]
        return "; ".join(f"{names[seat]} chooses “{move}”" for seat, move in chosen if move) + "."

    @classmethod
    def table_layout(cls, seat: int | None, view: View, event: Event | None) -> layout.Layout:
        texts = [value.strip("\n") for value in view.values() if isinstance(value, str)]
        middle = [layout.text(each) for each in texts if each]
        if rest := {key: value for key, value in view.items() if not isinstance(value, str)}:
            middle.append(layout.fields(rest))
        return layout.Layout(middle=middle)

    @classmethod
    def gesture(cls, seat: int, move: str) -> layout.Gesture:
        return layout.Gesture([move], move)  # as it is written: in chess, b3 is not B3


class SecretMoves(Adapter):
    """Nothing is announced, and a seat learns of the others' moves only through its view."""

    def is_public(self, move: str) -> bool:
        return False


@lru_cache(maxsize=256)
def _loaded(short_name: str, parameters: tuple[tuple[str, Value], ...]) -> Any:
    game = pyspiel.load_game(short_name, dict(parameters))
    game.new_initial_state()  # some games check their parameters only here
    return game
