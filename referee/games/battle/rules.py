"""The rules of Battle, as docs/battle.md gives them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations
from random import Random
from typing import Any, ClassVar, Self, TypedDict

from referee.games import Event, Game, Option, Options, View
from referee.games.battle import greedy
from referee.games.battle.fights import fight, numbers_in
from referee.games.layout import Gesture, Layout, Preview

FRONT_SIZE = 3
ATTACKS_A_TURN = 4
HIGHEST_ADDABLE = 10
COURT = {11: "J", 12: "Q", 13: "K"}

_DECKS = {2: 1, 3: 2, 4: 2, 5: 3, 6: 3, 7: 4, 8: 4, 9: 4, 10: 5, 11: 5, 12: 5}
_PILES = range(13)  # three players get that many each, and others fewer
_DEPLOY = [f"deploy {pile}" for pile in _PILES]
_ATTACK = [
    [[f"attack {pile} {seat} {target}" for target in _PILES] for seat in range(max(_DECKS))]
    for pile in _PILES
]
_REINFORCE = [[f"reinforce {pile} {pair}" for pair in _PILES] for pile in _PILES]
_ENEMIES = {size: [[*range(s), *range(s + 1, size)] for s in range(size)] for size in _DECKS}


class Pile(TypedDict):
    pile: int
    cards: list[Any]
    """Highest first, and then None for each that can't be seen."""


class Army(TypedDict):
    front: list[Pile]
    base: list[Pile]


@cache
def _sums(*cards: int) -> list[str]:
    small = [card for card in cards if card <= HIGHEST_ADDABLE]
    return list(dict.fromkeys(f" {high}+{low}" for high, low in combinations(small, 2)))


def _place(piles: list[Pile], number: int) -> int:
    """Where that pile is in a row, or where it would go."""
    place = 0
    for pile in piles:
        if pile["pile"] >= number:
            break
        place += 1
    return place


def _without(cards: Iterable[int], gone: Iterable[int]) -> list[int]:
    left = [*cards]
    for card in gone:
        left.remove(card)
    return left


def _face_up(pile: Pile) -> list[int]:
    return [card for card in pile["cards"] if card]


def _has_cards(army: Army) -> bool:
    return bool(army["front"] or army["base"])


def spelled(cards: Iterable[int]) -> str:
    return " ".join(COURT.get(card, str(card)) for card in cards) or "nothing"


class Battle(Game):
    name = "battle"
    summary = "Send piles of cards to fight. The last player with cards wins. By Eric Strong."
    table_sizes = range(2, 13)
    usual_size = 2
    known_options: ClassVar[Mapping[str, Option]] = {
        "open_cards": Option(False, "Every pile is face up from the start")
    }

    # The position is kept in the form that seats are shown, so a view costs next to nothing.
    # An army and all that is in it are replaced, never changed, so views and copies share them.
    armies: list[Army]
    """As their owners see them."""
    shown: list[Army]
    """As the others see them."""

    def __init__(self, players: int, deck: Sequence[int], options: Options) -> None:
        self.armies = [{"front": [], "base": []} for _ in range(players)]
        self.shown = [{"front": [], "base": []} for _ in range(players)]
        dealt = number = 0
        while (each := (len(deck) - dealt) // players) >= 2:
            size = 2 if number % 2 else min(3, each)
            face_down: Pile = {"pile": number, "cards": [None] * size}
            for seat in range(players):
                pile: Pile = {"pile": number, "cards": sorted(deck[dealt : dealt + size])[::-1]}
                self.armies[seat]["base"].append(pile)
                self.shown[seat]["base"].append(pile if options["open_cards"] else face_down)
                dealt += size
            number += 1
        self.players = players
        self.set_aside = list(deck[dealt:])
        self.removed: list[int] = []
        self.active = 0
        self.attacks_left = ATTACKS_A_TURN
        self.quiet_turns = 0
        self.turn_is_ending = False
        self._ask()

    @classmethod
    def cards(cls, players: int) -> list[int]:
        return sorted([*range(2, 14)] * 4 * _DECKS[players])

    def apply(self, move: str) -> Event:
        event: Event = {"seat": self.seat, "move": move}
        if move[0] == "a":
            event["cards"], event["lost"] = self._attack(numbers_in(move))
        elif move[0] == "d":
            self._deploy(numbers_in(move)[0])
        elif move[0] == "r":
            self._reinforce(*numbers_in(move))
        else:
            self._end_turn()
        if self.winners is None:
            self._ask()
        return event

    def _deploy(self, number: int) -> None:
        seat = self.seat
        army = self.armies[seat]
        source, target = _place(army["base"], number), _place(army["front"], number)
        for armies in (self.armies, self.shown):
            front = [*armies[seat]["front"]]
            base = [*armies[seat]["base"]]
            front.insert(target, base.pop(source))
            armies[seat] = {"front": front, "base": base}

    def _reinforce(self, number: int, from_base: int) -> None:
        seat = self.seat
        army = self.armies[seat]
        source, target = _place(army["base"], from_base), _place(army["front"], number)
        for armies in (self.armies, self.shown):
            front = [*armies[seat]["front"]]
            base = [*armies[seat]["base"]]
            cards = front[target]["cards"] + base.pop(source)["cards"]
            if None not in cards:  # otherwise just the first is face up
                cards.sort(reverse=True)
            front[target] = {"pile": number, "cards": cards}
            armies[seat] = {"front": front, "base": base}

    def _attack(self, numbers: list[int]) -> tuple[list[list[int]], list[list[int]]]:
        armies = self.armies
        seat = self.seat
        enemy = numbers[1]
        our_front, their_front = armies[seat]["front"], armies[enemy]["front"]
        here, there = _place(our_front, numbers[0]), _place(their_front, numbers[2])
        ours, theirs = our_front[here]["cards"], their_front[there]["cards"]
        we_lost, they_lost = fight(ours, theirs, numbers[3:])
        self.removed = [*self.removed, *we_lost, *they_lost]
        self.removed.sort(reverse=True)
        self.attacks_left -= 1
        self._after_fight(seat, here, we_lost)
        self._after_fight(enemy, there, they_lost)
        if self.turn_is_ending:
            standing = [owner for owner, army in enumerate(armies) if _has_cards(army)]
            if len(standing) <= 1:
                self.winners = standing or sorted([seat, enemy])
                self.legal = []
        return [ours, theirs], [we_lost, they_lost]

    def _after_fight(self, seat: int, place: int, lost: list[int]) -> None:
        """A pile once it has lost those cards. What is left of a front pile stays face up."""
        army = self.armies[seat]
        shown = self.shown[seat]
        front = [*army["front"]]
        shown_front = [*shown["front"]]
        pile = front[place]
        if not lost:
            shown_front[place] = pile
        elif len(lost) < len(pile["cards"]):
            left = _without(pile["cards"], lost)
            front[place] = shown_front[place] = {"pile": pile["pile"], "cards": left}
        else:
            del front[place], shown_front[place]
            self.turn_is_ending |= not (front or army["base"])
        self.armies[seat] = {"front": front, "base": army["base"]}
        self.shown[seat] = {"front": shown_front, "base": shown["base"]}

    def _end_turn(self) -> None:
        self.quiet_turns = self.quiet_turns + 1 if self.attacks_left == ATTACKS_A_TURN else 0
        self.attacks_left = ATTACKS_A_TURN
        self.turn_is_ending = False
        self.active = (self.active + 1) % self.players
        while not _has_cards(self.armies[self.active]):
            self.active = (self.active + 1) % self.players

    def _ask(self) -> None:
        """Find the next seat with a decision to make, and its moves."""
        seat = self.active
        for _ in self.armies:
            army = self.armies[seat]
            if army["base"] and len(army["front"]) < FRONT_SIZE:
                self.seat = seat
                self.legal = [_DEPLOY[pile["pile"]] for pile in army["base"]]
                return
            seat = (seat + 1) % self.players
        while self.turn_is_ending or not (legal := self._turn_moves()):
            self._end_turn()
        must_attack = (
            self.quiet_turns > 1
            and self.attacks_left == ATTACKS_A_TURN
            and self.quiet_turns >= sum(map(_has_cards, self.armies))
        )
        if not must_attack:
            legal.append("end")
        self.seat = self.active
        self.legal = legal

    def _turn_moves(self) -> list[str]:
        armies = self.armies
        moves = []
        front = armies[self.active]["front"]
        base = armies[self.active]["base"]
        for pile in front if self.attacks_left else ():
            attacks = _ATTACK[pile["pile"]]
            cards = pile["cards"]
            may_add = len(cards) == 3
            for seat in _ENEMIES[self.players][self.active]:
                for target in armies[seat]["front"]:
                    moves.append(attack := attacks[seat][target["pile"]])
                    if may_add and len(target["cards"]) == 2:
                        for added in _sums(*cards):
                            moves.append(attack + added)
        for pile in front if base else ():
            if len(pile["cards"]) == 1:
                for pair in base:
                    if len(pair["cards"]) == 2:
                        moves.append(_REINFORCE[pile["pile"]][pair["pile"]])
        return moves

    def view(self, seat: int | None) -> View:
        seats = [*self.armies] if seat is None else [*self.shown]
        if seat is not None:
            seats[seat] = self.armies[seat]
        return {
            "seats": seats,
            "removed": self.removed,
            "active": self.active,
            "attacks_left": self.attacks_left,
            "quiet_turns": self.quiet_turns,
        }

    def places(self, seat: int) -> tuple[list[int], list[int]]:
        seen = [*self.removed]
        unseen = [*self.set_aside]
        for army, view in zip(self.armies, self.view(seat)["seats"], strict=True):
            rows = army["front"] + army["base"], view["front"] + view["base"]
            for pile, as_seen in zip(*rows, strict=True):
                seen += _face_up(as_seen)
                unseen += _without(pile["cards"], _face_up(as_seen))
        return seen, unseen

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.armies = [*self.armies]
        twin.shown = [*self.shown]
        return twin

    @classmethod
    def imagine(
        cls,
        players: int,
        options: Options,
        seat: int,
        view: View,
        events: Sequence[Event],
        rng: Random,
    ) -> Self:
        seen: Counter[int] = Counter(view["removed"])
        for army in view["seats"]:
            seen.update(card for pile in army["front"] + army["base"] for card in pile["cards"])
        unseen = list((Counter(cls.cards(players)) - seen).elements())
        rng.shuffle(unseen)
        exposed = _exposed(seat, events)

        def filled_in(pile: Pile) -> Pile:
            cards = [card or unseen.pop() for card in pile["cards"]]
            return {"pile": pile["pile"], "cards": sorted(cards, reverse=True)}

        def as_shown(pile: Pile) -> Pile:
            up = exposed.get(pile["pile"], [])
            return {"pile": pile["pile"], "cards": [*up, *[None] * (len(pile["cards"]) - len(up))]}

        def each_pile(change: Callable[[Pile], Pile], army: Army) -> Army:
            return {"front": [*map(change, army["front"])], "base": [*map(change, army["base"])]}

        game = object.__new__(cls)
        game.players = players
        game.armies = [each_pile(filled_in, army) for army in view["seats"]]
        game.shown = [*view["seats"]]
        if not options["open_cards"]:
            game.shown[seat] = each_pile(as_shown, game.armies[seat])
        game.set_aside = unseen
        game.removed = view["removed"]
        game.active = view["active"]
        game.attacks_left = view["attacks_left"]
        game.quiet_turns = view["quiet_turns"]
        # The view doesn't say that this turn has just put a seat out, but its last attack does.
        attacks = (event for event in reversed(events) if "lost" in event)
        last = next(attacks, None) if game.attacks_left < ATTACKS_A_TURN else None
        game.turn_is_ending = last is not None and not (
            _has_cards(game.armies[game.active])
            and _has_cards(game.armies[numbers_in(last["move"])[1]])
        )
        game._ask()
        return game

    @classmethod
    def move_values(cls, seat: int, view: View, legal: list[str]) -> list[float]:
        return greedy.move_values(seat, view, legal)

    @classmethod
    def describe(cls, event: Event, names: Sequence[str]) -> str:
        name = names[event["seat"]]
        move = event["move"]
        numbers = numbers_in(move)
        if move == "end":
            return f"{name} ends the turn."
        if move.startswith("deploy"):
            return f"{name} brings pile {numbers[0]} to the front."
        if move.startswith("reinforce"):
            return f"{name} reinforces pile {numbers[0]} with pile {numbers[1]}."
        ours, theirs = event["cards"]
        we_lost, they_lost = event["lost"]
        enemy = names[numbers[1]]
        adding = f", adding {numbers[3]} and {numbers[4]}" if numbers[3:] else ""
        return (
            f"{name} sends {spelled(ours)} against {spelled(theirs)}{adding}. "
            f"{name} loses {spelled(we_lost)}; {enemy} loses {spelled(they_lost)}."
        )

    @classmethod
    def table_layout(cls, seat: int | None, view: View, event: Event | None) -> Layout:
        from referee.games.battle.layout import table_layout  # no bot needs it

        return table_layout(seat, view, event)

    @classmethod
    def gesture(cls, seat: int, move: str) -> Gesture:
        from referee.games.battle.layout import gesture

        return gesture(seat, move) or super().gesture(seat, move)

    @classmethod
    def preview(cls, seat: int, view: View, move: str) -> Preview:
        from referee.games.battle.previews import preview

        return preview(seat, view, move, cls.cards(len(view["seats"])))


def _exposed(seat: int, events: Sequence[Event]) -> dict[int, list[int]]:
    """The cards of each of a seat's piles that everybody has seen."""
    exposed = {}
    for event in events:
        if "lost" in event:
            pile, enemy, target = numbers_in(event["move"])[:3]
            if seat in (event["seat"], enemy):
                side, number = (1, target) if seat == enemy else (0, pile)
                exposed[number] = _without(event["cards"][side], event["lost"][side])
    return exposed
