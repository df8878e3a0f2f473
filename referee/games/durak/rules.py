"""The rules of our Durak, as docs/durak.md gives them."""

from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import ClassVar, Self

from referee.games import Event, Game, Option, Options, View
from referee.games.durak.cards import CARDS, SUITS, strengths
from referee.games.layout import Layout, Preview

HAND_SIZE = 7

_ATTACK, _BEAT, _PASS, _ADD = (
    {card: f"{verb} {card}" for card in CARDS} for verb in ("attack", "beat", "pass", "add")
)


@cache
def _hand_order(trump: str) -> dict[str, int]:
    return {card: value * 4 + SUITS.index(card[1]) for card, value in strengths(trump).items()}


def _pretty(card: str) -> str:
    return card[0].replace("T", "10") + "♣♦♥♠"[SUITS.index(card[1])]


class Durak(Game):
    name = "durak"
    summary = "Beat or pass on each attack. The first to end a turn with no cards wins."
    table_sizes = range(3, 6)
    usual_size = 4
    known_options: ClassVar[Mapping[str, Option]] = {
        "pass_on": Option("strength", "What a card must match to pass", ("strength", "rank")),
        "max_turns": Option(200, "After this turn the fewest cards win", range(1, 10_001)),
    }

    # The lists below are replaced, never changed, so views and copies can share them.
    hands: list[list[str]]
    known: list[list[str]]
    stock: list[str]
    table: list[list[str | None]]
    discard: list[str]

    def __init__(self, players: int, deck: Sequence[str], options: Options) -> None:
        self._set_up(players, options, trump_card=deck[-1])
        dealt = players * HAND_SIZE
        self.hands = [self._sorted(deck[seat:dealt:players]) for seat in range(players)]
        self.known = [[] for _ in range(players)]
        self.stock = list(deck[dealt:])
        self.discard = []
        self.turn = 1
        self._open_turn(0)

    def _set_up(self, players: int, options: Options, trump_card: str) -> None:
        self.players = players
        self.options = options
        self.trump_card = trump_card
        self.strength = strengths(trump_card[1])
        self._order = _hand_order(trump_card[1]).__getitem__

    @classmethod
    def cards(cls, players: int) -> list[str]:
        return list(CARDS)

    def _sorted(self, cards: Sequence[str]) -> list[str]:
        return sorted(cards, key=self._order)

    def _on_table(self) -> list[str]:
        return [card for pair in self.table for card in pair if card]

    def apply(self, move: str) -> Event | None:
        seat = self.seat
        if move == "hold":
            self._offer_adding(skip=(seat - self.attacker) % self.players + 1)
            return None
        if move == "take":
            self._take()
        else:
            card = move[-2:]
            self._give_up(seat, card)
            if move[0] == "b":
                self._beat(card)
            else:
                if move[0] == "p":
                    self.defender = (seat + 1) % self.players
                self.table = [*self.table, [card, None]]
                self._ask_defender()
        return {"seat": seat, "move": move}

    def _give_up(self, seat: int, card: str) -> None:
        self.hands[seat] = hand = self.hands[seat].copy()
        hand.remove(card)
        if card in self.known[seat]:
            self.known[seat] = [other for other in self.known[seat] if other != card]

    def _beat(self, card: str) -> None:
        self.table = self.table.copy()
        self.table[self.beaten] = [self.table[self.beaten][0], card]
        self.beaten += 1
        if self.beaten < len(self.table):
            self._ask_defender()
        else:
            self._offer_adding(skip=0)

    def _take(self) -> None:
        seat = self.defender
        taken = self._on_table()
        self.hands[seat] = self._sorted(self.hands[seat] + taken)
        self.known[seat] = self._sorted(self.known[seat] + taken)
        self._end_turn()

    def _ask_defender(self) -> None:
        self.seat = self.defender
        hand = self.hands[self.seat]
        strength = self.strength
        target = self.table[self.beaten][0]
        assert target
        needed = strength[target]
        legal = [_BEAT[card] for card in hand if strength[card] > needed]
        if not self.beaten:
            if self.options["pass_on"] == "rank":
                legal += [_PASS[card] for card in hand if card[0] == target[0]]
            else:
                legal += [_PASS[card] for card in hand if strength[card] == needed]
        legal.append("take")
        self.legal = legal

    def _offer_adding(self, skip: int) -> None:
        """Ask the next seat that can add, `skip` seats from the attacker, or end the turn."""
        on_table = self._on_table()
        ranks = {card[0] for card in on_table}
        for step in range(skip, self.players):
            seat = (self.attacker + step) % self.players
            if seat != self.defender:
                legal = [_ADD[card] for card in self.hands[seat] if card[0] in ranks]
                if legal:
                    legal.append("hold")
                    self.seat = seat
                    self.legal = legal
                    return
        self.discard = self.discard + on_table
        self._end_turn()

    def _end_turn(self) -> None:
        if not all(self.hands) or self.turn == self.options["max_turns"]:
            fewest = min(map(len, self.hands))
            self.winners = [seat for seat, hand in enumerate(self.hands) if len(hand) == fewest]
            self.table = []
            self.legal = []
            return
        if self.stock:
            for step in range(self.players):
                self._draw((self.attacker + step) % self.players)
        self.turn += 1
        self._open_turn((self.attacker + 1) % self.players)

    def _draw(self, seat: int) -> None:
        wanted = HAND_SIZE - len(self.hands[seat])
        if wanted > 0 and self.stock:
            self.hands[seat] = self._sorted(self.hands[seat] + self.stock[:wanted])
            self.stock = self.stock[wanted:]
            if not self.stock:
                self.known[seat] = self._sorted([*self.known[seat], self.trump_card])

    def _open_turn(self, attacker: int) -> None:
        self.seat = self.attacker = attacker
        self.defender = (attacker + 1) % self.players
        self.table = []
        self.beaten = 0
        self.legal = [_ATTACK[card] for card in self.hands[attacker]]

    def view(self, seat: int | None) -> View:
        view = {
            "hand": [] if seat is None else self.hands[seat],
            "hand_sizes": list(map(len, self.hands)),
            "known": self.known.copy(),
            "trump_card": self.trump_card,
            "stock": len(self.stock),
            "table": self.table,
            "discard": self.discard,
            "attacker": self.attacker,
            "defender": self.defender,
            "turn": self.turn,
        }
        if seat is None:
            view["hands"] = self.hands.copy()
        return view

    def places(self, seat: int) -> tuple[list[str], list[str]]:
        seen = self.discard + self._on_table() + self.stock[-1:]
        unseen = self.stock[:-1]
        for owner, hand in enumerate(self.hands):
            for card in hand:
                (seen if owner == seat or card in self.known[owner] else unseen).append(card)
        return seen, unseen

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.hands = self.hands.copy()
        twin.known = self.known.copy()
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
        game = object.__new__(cls)
        game._set_up(players, options, view["trump_card"])
        game.table = view["table"]
        game.discard = view["discard"]
        game.turn = view["turn"]
        game.known = list(view["known"])
        game.attacker = view["attacker"]
        game.defender = view["defender"]
        game.beaten = sum(1 for _, cover in game.table if cover)

        seen = {game.trump_card}.union(view["hand"], game.discard, game._on_table(), *game.known)
        unseen = [card for card in CARDS if card not in seen]
        rng.shuffle(unseen)
        game.hands = []
        for owner, size in enumerate(view["hand_sizes"]):
            held = view["hand"] if owner == seat else game.known[owner]
            game.hands.append(game._sorted(held + [unseen.pop() for _ in range(size - len(held))]))
        game.stock = [*unseen, game.trump_card] if view["stock"] else []

        if not game.table:
            game._open_turn(seat)
        elif seat == game.defender:
            game._ask_defender()
        else:
            game._offer_adding(skip=(seat - game.attacker) % players)
        return game

    @classmethod
    def move_values(cls, seat: int, view: View, legal: list[str]) -> list[float]:
        """Shed a card whenever possible, the weakest first, and pass rather than beat."""
        strength = strengths(view["trump_card"][1])
        return [(30 if move[0] == "p" else 0) - strength.get(move[-2:], 100) for move in legal]

    @classmethod
    def describe(cls, event: Event, names: Sequence[str]) -> str:
        seat = event["seat"]
        verb, _, card = event["move"].partition(" ")
        card = card and _pretty(card)
        neighbour = names[(seat + 1) % len(names)]
        deed = {
            "attack": f"attacks {neighbour} with {card}",
            "beat": f"beats the attack with {card}",
            "pass": f"passes the attack to {neighbour} with {card}",
            "add": f"adds {card} to the attack",
            "take": "takes the cards on the table",
            "hold": "adds nothing",
        }[verb]
        return f"{names[seat]} {deed}."

    @classmethod
    def table_layout(cls, seat: int | None, view: View, event: Event | None) -> Layout:
        from referee.games.durak.layout import table_layout  # no bot needs it

        return table_layout(seat, view)

    @classmethod
    def preview(cls, seat: int, view: View, move: str) -> Preview:
        from referee.games.durak.layout import preview

        return preview(view, move)
