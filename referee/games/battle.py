"""Battle, a game by Eric Strong. The rules are in docs/battle.md."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import Any, ClassVar, Self

from referee.games.base import Event, Game, Option, Options, Shuffler, View

FRONT_SIZE = 3
ATTACKS_A_TURN = 4
HIGHEST_ADDABLE = 10

_DECKS = {2: 1, 3: 2, 4: 2, 5: 3, 6: 3, 7: 4, 8: 4, 9: 4, 10: 5, 11: 5, 12: 5}


class Pile:
    """Cards that fight together. A pile is never changed, so its views are made once."""

    __slots__ = ("cards", "face_down", "face_up", "number", "private", "public", "size")

    def __init__(self, number: int, face_up: list[int], face_down: list[int]) -> None:
        self.number, self.face_up, self.face_down = number, face_up, face_down
        self.cards = sorted(face_up + face_down, reverse=True) if face_down else face_up
        self.size = len(self.cards)
        self.private = {"pile": number, "cards": self.cards}
        self.public = (
            {"pile": number, "cards": [*face_up, *[None] * len(face_down)]}
            if face_down
            else self.private
        )


class Army:
    """One seat's piles, by number. Like a pile, it is replaced and never changed."""

    __slots__ = ("base", "front", "has_cards", "has_gap", "private", "public")

    def __init__(self, front: list[Pile], base: list[Pile]) -> None:
        self.front, self.base = front, base
        self.has_gap = len(front) < FRONT_SIZE and bool(base)
        self.has_cards = bool(front or base)
        self.private: View | None = None
        self.public: View | None = None

    def view(self, by_owner: bool) -> View:
        if by_owner:
            self.private = self.private or {
                "front": [pile.private for pile in self.front],
                "base": [pile.private for pile in self.base],
            }
            return self.private
        self.public = self.public or {
            "front": [pile.public for pile in self.front],
            "base": [pile.public for pile in self.base],
        }
        return self.public


def fight(
    attackers: Sequence[int], defenders: Sequence[int], added: Sequence[int] = ()
) -> tuple[list[int], list[int]]:
    """What each side loses, highest first. Piles come highest first; `added` is the chosen sum."""
    units: list[Sequence[int]]
    if len(defenders) == 1:
        units = [attackers]
    elif added:
        single = sum(attackers) - sum(added)
        units = [added, [single]] if sum(added) >= single else [[single], added]
    else:
        units = [[card] for card in attackers]
    attacker_lost: list[int] = []
    defender_lost = []
    for unit, card in zip(units, defenders, strict=False):
        value = sum(unit)
        if value <= card:
            attacker_lost += unit
        if value >= card:
            defender_lost.append(card)
    attacker_lost.sort(reverse=True)
    return attacker_lost, defender_lost


@cache
def _sums(*cards: int) -> tuple[str, ...]:
    small = [card for card in cards if card <= HIGHEST_ADDABLE] if len(cards) == 3 else []
    return tuple(dict.fromkeys(f" {high}+{low}" for high, low in combinations(small, 2)))


@lru_cache(maxsize=4096)
def _attacks(pile: int, seat: int, target: int, sums: tuple[str, ...]) -> list[str]:
    return [f"attack {pile} {seat} {target}{added}" for added in ("", *sums)]


@lru_cache(maxsize=4096)
def _deploys(*piles: int) -> list[str]:
    return [f"deploy {number}" for number in piles]


@cache
def numbers_in(move: str) -> list[int]:
    return [int(word) for word in move.replace("+", " ").split()[1:]]


def _find(piles: list[Pile], number: int) -> Pile:
    for pile in piles:
        if pile.number == number:
            return pile
    raise LookupError(number)


def _after_fight(army: Army, pile: Pile, lost: list[int]) -> Army:
    if not (lost or pile.face_down):
        return army
    left = pile.cards.copy()
    for card in lost:
        left.remove(card)
    front = army.front.copy()
    place = front.index(pile)
    front[place : place + 1] = [Pile(pile.number, left, [])] if left else []
    return Army(front, army.base)


def _pretty(cards: Iterable[int]) -> str:
    return " ".join({11: "J", 12: "Q", 13: "K"}.get(card, str(card)) for card in cards) or "nothing"


class Battle(Game):
    name = "battle"
    summary = "Send piles of cards to fight. The last player with cards wins. By Eric Strong."
    table_sizes = range(2, 13)
    usual_size = 2
    known_options: ClassVar[Mapping[str, Option]] = {
        "open_cards": Option(False, "Every pile is face up from the start"),
    }

    def __init__(self, players: int, deck: Sequence[int], options: Options) -> None:
        bases: list[list[Pile]] = [[] for _ in range(players)]
        dealt = 0
        while (each := (len(deck) - dealt) // players) >= 2:
            number = len(bases[0])
            size = 2 if number % 2 else min(3, each)
            for base in bases:
                cards = sorted(deck[dealt : dealt + size], reverse=True)
                up, down = (cards, []) if options["open_cards"] else ([], cards)
                base.append(Pile(number, up, down))
                dealt += size
        self.players = players
        self.armies = [Army([], base) for base in bases]
        self.set_aside = list(deck[dealt:])
        self.removed: list[int] = []
        self.active = 0
        self.attacks_left = ATTACKS_A_TURN
        self.quiet_turns = 0
        self.turn_is_ending = False
        self._ask()

    @classmethod
    def cards(cls, players: int) -> list[int]:
        return [value for value in range(2, 14) for _ in range(4 * _DECKS[players])]

    def apply(self, move: str) -> Event:
        event: Event = {"seat": self.seat, "move": move}
        if move[0] == "a":
            event["cards"], event["lost"] = self._attack(*numbers_in(move))
        elif move[0] == "d":
            self._deploy(*numbers_in(move))
        elif move[0] == "r":
            self._reinforce(*numbers_in(move))
        else:
            self._end_turn()
        if self.winners is None:
            self._ask()
        return event

    def _deploy(self, number: int) -> None:
        army = self.armies[self.seat]
        pile, base = _find(army.base, number), army.base.copy()
        base.remove(pile)
        front = sorted([*army.front, pile], key=lambda each: each.number)
        self.armies[self.seat] = Army(front, base)

    def _reinforce(self, number: int, from_base: int) -> None:
        army = self.armies[self.seat]
        lone, pair = _find(army.front, number), _find(army.base, from_base)
        face_up = sorted(lone.face_up + pair.face_up, reverse=True)
        joined = Pile(number, face_up, lone.face_down + pair.face_down)
        front = [joined if pile is lone else pile for pile in army.front]
        self.armies[self.seat] = Army(front, [pile for pile in army.base if pile is not pair])

    def _attack(self, number: int, enemy: int, target: int, *added: int) -> tuple[Any, Any]:
        armies, seat = self.armies, self.seat
        ours, theirs = _find(armies[seat].front, number), _find(armies[enemy].front, target)
        we_lost, they_lost = fight(ours.cards, theirs.cards, added)
        armies[seat] = _after_fight(armies[seat], ours, we_lost)
        armies[enemy] = _after_fight(armies[enemy], theirs, they_lost)
        self.removed = sorted(self.removed + we_lost + they_lost, reverse=True)
        self.attacks_left -= 1
        if not (armies[seat].has_cards and armies[enemy].has_cards):
            self.turn_is_ending = True
            standing = [owner for owner, army in enumerate(armies) if army.has_cards]
            if len(standing) <= 1:
                self.winners, self.legal = standing or sorted([seat, enemy]), []
        return [ours.cards, theirs.cards], [we_lost, they_lost]

    def _end_turn(self) -> None:
        self.quiet_turns = self.quiet_turns + 1 if self.attacks_left == ATTACKS_A_TURN else 0
        self.attacks_left, self.turn_is_ending = ATTACKS_A_TURN, False
        self.active = (self.active + 1) % self.players
        while not self.armies[self.active].has_cards:
            self.active = (self.active + 1) % self.players

    def _ask(self) -> None:
        """Find the next seat with a decision to make, and its moves."""
        for step in range(self.players):
            seat = (self.active + step) % self.players
            if self.armies[seat].has_gap:
                self.seat = seat
                self.legal = _deploys(*[pile.number for pile in self.armies[seat].base])
                return
        while self.turn_is_ending or not (legal := self._turn_moves()):
            self._end_turn()
        must_attack = (
            self.quiet_turns > 1
            and self.attacks_left == ATTACKS_A_TURN
            and self.quiet_turns >= sum(army.has_cards for army in self.armies)
        )
        if not must_attack:
            legal.append("end")
        self.seat, self.legal = self.active, legal

    def _turn_moves(self) -> list[str]:
        army = self.armies[self.active]
        moves: list[str] = []
        if self.attacks_left:
            targets = [
                (seat, target.number, target.size == 2)
                for seat, enemy in enumerate(self.armies)
                if enemy is not army
                for target in enemy.front
            ]
            for pile in army.front:
                number, sums = pile.number, _sums(*pile.cards)
                for seat, target, is_pair in targets:
                    moves += _attacks(number, seat, target, sums if is_pair else ())
        for pile in army.front:
            if pile.size == 1:
                pairs = [pair.number for pair in army.base if pair.size == 2]
                moves += [f"reinforce {pile.number} {pair}" for pair in pairs]
        return moves

    def view(self, seat: int | None) -> View:
        return {
            "seats": [
                army.view(seat is None or owner == seat) for owner, army in enumerate(self.armies)
            ],
            "removed": self.removed,
            "active": self.active,
            "attacks_left": self.attacks_left,
            "quiet_turns": self.quiet_turns,
        }

    def places(self, seat: int) -> tuple[list[int], list[int]]:
        seen, unseen = self.removed.copy(), self.set_aside.copy()
        for owner, army in enumerate(self.armies):
            for pile in army.front + army.base:
                seen += pile.face_up
                (seen if owner == seat else unseen).extend(pile.face_down)
        return seen, unseen

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.armies = self.armies.copy()
        return twin

    @classmethod
    def imagine(
        cls,
        players: int,
        options: Options,
        seat: int,
        view: View,
        events: Sequence[Event],
        rng: Shuffler,
    ) -> Self:
        seen: Counter[int] = Counter(view["removed"])
        for army in view["seats"]:
            seen.update(card for pile in army["front"] + army["base"] for card in pile["cards"])
        unseen = list((Counter(cls.cards(players)) - seen).elements())
        rng.shuffle(unseen)
        exposed = _exposed(seat, events)

        def deal(pile: View, owner: int) -> Pile:
            number, shown = pile["pile"], [card for card in pile["cards"] if card]
            if owner == seat and not options["open_cards"]:
                up = exposed.get(number, [])
                return Pile(number, up, list((Counter(shown) - Counter(up)).elements()))
            return Pile(number, shown, [unseen.pop() for card in pile["cards"] if not card])

        game = object.__new__(cls)
        game.players = players
        game.armies = [
            Army(*([deal(pile, owner) for pile in army[row]] for row in ("front", "base")))
            for owner, army in enumerate(view["seats"])
        ]
        game.set_aside, game.removed, game.active = unseen, view["removed"], view["active"]
        game.attacks_left, game.quiet_turns = view["attacks_left"], view["quiet_turns"]
        # The view doesn't say that this turn has just put a seat out, but its last attack does.
        attacks = (event for event in reversed(events) if "lost" in event)
        last = next(attacks, None) if game.attacks_left < ATTACKS_A_TURN else None
        game.turn_is_ending = last is not None and not (
            game.armies[game.active].has_cards
            and game.armies[numbers_in(last["move"])[1]].has_cards
        )
        game._ask()
        return game

    @classmethod
    def describe(cls, event: Event, names: Sequence[str]) -> str:
        name, move = names[event["seat"]], event["move"]
        numbers = numbers_in(move)
        if move == "end":
            return f"{name} ends the turn."
        if move.startswith("deploy"):
            return f"{name} brings pile {numbers[0]} to the front."
        if move.startswith("reinforce"):
            return f"{name} reinforces pile {numbers[0]} with pile {numbers[1]}."
        (ours, theirs), (we_lost, they_lost) = event["cards"], event["lost"]
        enemy = names[numbers[1]]
        adding = f", adding {numbers[3]} and {numbers[4]}" if numbers[3:] else ""
        return (
            f"{name} sends {_pretty(ours)} against {_pretty(theirs)}{adding}. "
            f"{name} loses {_pretty(we_lost)}; {enemy} loses {_pretty(they_lost)}."
        )


def _exposed(seat: int, events: Sequence[Event]) -> dict[int, list[int]]:
    """The cards of each of a seat's piles that everybody has seen."""
    exposed = {}
    for event in events:
        if "lost" in event:
            pile, enemy, target = numbers_in(event["move"])[:3]
            if seat in (event["seat"], enemy):
                side, number = (1, target) if seat == enemy else (0, pile)
                left = Counter(event["cards"][side]) - Counter(event["lost"][side])
                exposed[number] = list(left.elements())
    return exposed
