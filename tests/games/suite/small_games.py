"""Correct games of many kinds, each as small as shows its kind. They all pass the suite."""

import random
from collections import Counter
from inspect import isabstract
from random import Random
from typing import ClassVar

from referee.games import Game, Option, layout
from tests.support.examples import Hearts, TrickGame

RANKS = "23456789"


class Small(Game):
    name = summary = "small"
    table_sizes = range(2, 4)
    usual_size = 2

    def end(self, merits):
        self.winners = [seat for seat, merit in enumerate(merits) if merit == max(merits)]
        self.legal = []


class WithHands(Small):
    """`shown` are the cards that everyone sees, and `stock` those that nobody does."""

    hand_size = 5

    @classmethod
    def cards(cls, players):
        return [rank + suit for rank in RANKS for suit in "CDHS"]

    def __init__(self, players, deck, options):
        self.players, self.deck, self.turns = players, list(deck), 0
        self.deal(deck)
        self.ask(0)

    def deal(self, deck):
        size = self.hand_size
        self.hands = [sorted(deck[size * seat :][:size]) for seat in range(self.players)]
        self.stock, self.shown = list(deck[size * self.players :]), []

    def show(self, seat, card):
        self.shown.append(self.hands[seat].pop(self.hands[seat].index(card)))

    def draw(self, seat):
        self.hands[seat] = sorted([*self.hands[seat], self.stock.pop(0)])

    def view(self, seat):
        hand = self.hands if seat is None else self.hands[seat]
        sizes = [len(hand) for hand in self.hands]
        return {"hand": hand, "sizes": sizes, "shown": self.shown, "to_move": self.seat}

    def places(self, seat):
        others = [card for other, hand in enumerate(self.hands) if other != seat for card in hand]
        return self.hands[seat] + self.shown, others + self.stock


class Eights(WithHands):
    """Crazy Eights. A seat must play if it can, and otherwise draws."""

    def fits(self, card):
        return not self.shown or card[0] == "8" or set(card) & set(self.shown[-1])

    def ask(self, seat):
        self.seat = seat
        fitting = sorted(set(filter(self.fits, self.hands[seat])))
        self.legal = [f"play {card}" for card in fitting] or ["draw"]

    def reshuffle(self, cards):
        self.chance.shuffle(cards)

    def draw(self, seat):
        if not self.stock:
            self.stock, self.shown = self.shown[:-1], self.shown[-1:]
            self.reshuffle(self.stock)
        if self.stock:
            super().draw(seat)

    def apply(self, move):
        seat = self.seat
        if move == "draw":
            self.draw(seat)
        else:
            self.show(seat, move[-2:])
            for _ in range(2 * (move[-2] in "234")):
                self.draw((seat + 1) % self.players)
        self.turns += 1
        self.ask((seat + 1) % self.players)
        if self.turns == 60 or not self.hands[seat]:
            self.end([-len(hand) for hand in self.hands])
        return {"seat": seat, "move": move}


class EightsSeededByTheDeck(Eights):
    def reshuffle(self, cards):
        Random(f"{self.deck} {self.turns}").shuffle(cards)


class EightsWithUnsortedHands(EightsSeededByTheDeck):
    """Another reshuffle can give a seat the same two cards in the other order."""

    hand_size = 4

    @classmethod
    def cards(cls, players):
        return [rank + suit for rank in "2348" for suit in "CDHS"]

    def draw(self, seat):
        held = self.hands[seat]
        super().draw(seat)
        self.hands[seat] = held + [card for card in self.hands[seat] if card not in held]


class EightsSeedingTheModule(Eights):
    def reshuffle(self, cards):
        random.seed(f"{self.deck} {self.turns}")
        random.shuffle(cards)


class EightsInTheDecksOrder(Eights):
    def reshuffle(self, cards):
        cards.sort(key=self.deck.index)


class EightsWithTwoPacks(Eights):
    @classmethod
    def cards(cls, players):
        return [rank + suit for rank in "2358" for suit in "CDHS"] * 2


class EightsWithRemadeCards(EightsWithTwoPacks):
    def places(self, seat):
        return tuple([card[0] + card[1] for card in cards] for cards in super().places(seat))


class EightsDrawingUntilItFits(Eights):
    """Nobody is asked to draw."""

    def ask(self, seat):
        while self.stock and not any(map(self.fits, self.hands[seat])):
            self.draw(seat)
        super().ask(seat)


class EightsUsingTheNewNames(EightsInTheDecksOrder):
    """As the manual of 0.1.0 allowed."""

    version = "first"
    teams = ("red", "blue")

    def __init__(self, players, deck, options):
        self.chance, self.scores = 0.5, {"red": 0}
        super().__init__(players, deck, options)


class EightsWithItsOwnGenerator(Eights):
    def __init__(self, players, deck, options):
        self.chance = Random(str(deck))
        super().__init__(players, deck, options)


class Sevens(WithHands):
    """Cards go next to others of their suit, from the fives. A seat that can't play is skipped."""

    table_sizes = range(4, 5)
    hand_size = 8

    def fits(self, card):
        beside = {f"{int(card[0]) + step}{card[1]}" for step in (-1, 1)}
        return card[0] == "5" or beside & set(self.shown)

    def ask(self, seat):
        self.seat = seat % self.players
        self.legal = [f"play {card}" for card in self.hands[self.seat] if self.fits(card)]
        if not self.legal:
            self.ask(seat + 1)

    def apply(self, move):
        seat = self.seat
        self.show(seat, move[-2:])
        if self.hands[seat]:
            self.ask(seat + 1)
        else:
            self.end([-len(hand) for hand in self.hands])
        return {"seat": seat, "move": move, "next": self.seat}


class GoFish(WithHands):
    def ask(self, seat):
        self.seat = seat
        ranks = sorted({card[0] for card in self.hands[seat]})
        others = [other for other in range(self.players) if other != seat]
        self.legal = [f"ask {other} {rank}" for other in others for rank in ranks]

    def apply(self, move):
        seat, (_, other, rank) = self.seat, move.split()
        given = [card for card in self.hands[int(other)] if card[0] == rank]
        self.hands[int(other)] = [card for card in self.hands[int(other)] if card[0] != rank]
        self.hands[seat] = sorted(self.hands[seat] + given)
        is_lucky = not given and self.stock[0][0] == rank
        if not given:
            self.draw(seat)
        counts = Counter(card[0] for card in self.hands[seat])
        for card in [card for card in self.hands[seat] if counts[card[0]] == 4]:
            self.show(seat, card)
        self.ask(seat if given or is_lucky else (seat + 1) % self.players)
        self.turns += 1
        if not self.stock or not all(self.hands) or self.turns == 80:
            self.end([-len(hand) for hand in self.hands])
        return {"seat": seat, "move": move, "given": len(given), "lucky": is_lucky}


class OldMaid(WithHands):
    """Take a card blind from the next seat, and lay down pairs."""

    def ask(self, seat):
        self.seat, self.legal = seat, ["take", "draw"]

    def apply(self, move):
        seat, other = self.seat, (self.seat + 1) % self.players
        if move == "draw":
            self.draw(seat)
        else:
            card = self.hands[other].pop(self.chance.randrange(len(self.hands[other])))
            self.hands[seat] = sorted([*self.hands[seat], card])
        for rank in RANKS:
            if len(pair := [card for card in self.hands[seat] if card[0] == rank][:2]) == 2:
                self.show(seat, pair[0])
                self.show(seat, pair[1])
        self.ask(other)
        if not self.stock or not all(self.hands):
            self.end([-len(hand) for hand in self.hands])
        return {"seat": seat, "move": move}


class Discarding(WithHands):
    """Each seat buries one card or two, face down and unannounced, and then plays one."""

    hand_size = 9

    def ask(self, seat):
        self.seat, hand = seat, self.hands[seat]
        if self.turns % 2:
            self.legal = [f"play {card}" for card in hand]
        else:
            self.legal = ["keep", f"bury {hand[0]} {hand[1]}", *(f"bury {card}" for card in hand)]

    def apply(self, move):
        seat, (verb, *cards) = self.seat, move.split()
        for card in cards:
            self.show(seat, card)
            if verb == "bury":
                self.stock.append(self.shown.pop())
        self.turns += 1
        self.ask((seat + (verb == "play")) % self.players) if self.turns < 8 else self.end([0])
        return {"seat": seat, "move": move} if verb == "play" else None


class HigherOrLower(WithHands):
    """The rules themselves answer a question about a card that stays hidden."""

    hand_size = 1
    announced_facts = ("is_higher",)

    def ask(self, seat):
        self.seat, self.legal = seat, [f"guess {rank}" for rank in RANKS]

    def apply(self, move):
        seat, other = self.seat, (self.seat + 1) % self.players
        self.turns += 1
        self.ask(other) if self.turns < 6 else self.end([0])
        return {"seat": seat, "move": move, "is_higher": self.hands[other][0][0] > move[-1]}


class Poker(WithHands):
    """Several hands. A showdown and the next deal happen in one move."""

    hand_size = 2
    unit = "chips"
    known_options: ClassVar = {"hands": Option(4, "How many are played", range(1, 9))}

    @classmethod
    def cards(cls, players):
        return [1, 2, 3, 4, 5] * 2

    @classmethod
    def score_range(cls, players, options):
        return -options["hands"], options["hands"] * (players - 1)

    def __init__(self, players, deck, options):
        self.hands_left, self.scores, self.last = options["hands"], [0] * players, None
        super().__init__(players, deck, options)

    def ask(self, seat):
        self.seat, self.legal = seat, ["call", "fold"]

    def next_deck(self):
        deck = self.cards(self.players)
        self.chance.shuffle(deck)
        return deck

    def apply(self, move):
        event = {"seat": self.seat, "move": move}
        if move == "call" and self.seat < self.players - 1:
            self.ask(self.seat + 1)
            return event
        winner = (self.seat + 1) % self.players
        if move == "call":
            event["showdown"] = self.last = self.hands
            winner = self.hands.index(max(self.hands, key=sum))
        self.scores = [c - 1 + self.players * (s == winner) for s, c in enumerate(self.scores)]
        self.hands_left -= 1
        if self.hands_left:
            self.deal(self.next_deck())
            self.ask(0)
        else:
            self.end(self.scores)
        return event

    def view(self, seat):
        return super().view(seat) | {"chips": self.scores, "last": self.last}


class PokerBySample(Poker):
    def next_deck(self):
        return self.chance.sample(self.deck, len(self.deck))


class PokerSeededByTheDeck(Poker):
    def next_deck(self):
        return Random(f"{self.deck} {self.hands_left}").sample(self.deck, len(self.deck))


class PokerWithThreeCards(PokerSeededByTheDeck):
    table_sizes = range(2, 3)
    hand_size = 1

    @classmethod
    def cards(cls, players):
        return [11, 12, 13]


class PokerCuttingTheDeck(Poker):
    def next_deck(self):
        return self.deck[self.hands_left :] + self.deck[: self.hands_left]


class HeartsForgettingWhatWasPassed(Hearts):
    places = TrickGame.places


class Pig(Small):
    """Dice, and no deck."""

    def __init__(self, players, deck, options):
        self.seat, self.legal, self.banked, self.risked = 0, ["roll", "hold"], [0] * players, 0

    def roll(self):
        return self.chance.randint(1, 6)

    def apply(self, move):
        event = {"seat": self.seat, "move": move, "die": self.roll() if move == "roll" else None}
        if event["die"] in (None, 1):
            self.banked[self.seat] += self.risked * (move == "hold")
            self.seat, self.risked = (self.seat + 1) % len(self.banked), 0
        else:
            self.risked += event["die"]
        if max(self.banked) >= 20:
            self.end(self.banked)
        return event

    def view(self, seat):
        return {"banked": list(self.banked), "risked": self.risked}

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        game = cls(players, [], options)
        game.seat, game.banked, game.risked = seat, list(view["banked"]), view["risked"]
        return game


class LiarsDice(Small):
    def __init__(self, players, deck, options):
        self.dice = [sorted(self.chance.choices(range(1, 7), k=3)) for _ in range(players)]
        self.ask(0, 0)

    def ask(self, seat, bid):
        self.seat, self.bid = seat, bid
        self.legal = [f"bid {more}" for more in range(bid + 1, 7)] + ["liar"] * (bid > 0)

    def apply(self, move):
        event = {"seat": self.seat, "move": move}
        if move != "liar":
            self.ask((self.seat + 1) % len(self.dice), int(move[-1]))
            return event
        is_lie = sum(dice.count(6) for dice in self.dice) < self.bid
        self.end([(seat == self.seat) == is_lie for seat in range(len(self.dice))])
        return event | {"dice": self.dice}

    def view(self, seat):
        return {"dice": self.dice if seat is None else self.dice[seat], "bid": self.bid}

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        game = cls(players, [], options)
        game.dice = [sorted(rng.choices(range(1, 7), k=3)) for _ in range(players)]
        game.dice[seat] = view["dice"]
        game.ask(seat, view["bid"])
        return game


class Goofspiel(Small):
    """Everyone bids a card for the prize, and the bids are turned over together."""

    @classmethod
    def cards(cls, players):
        return [1, 2, 3, 4, 5]

    def __init__(self, players, deck, options):
        self.players, self.prizes, self.round = players, list(deck), 0
        self.left = [self.cards(players) for _ in range(players)]
        self.won, self.bids = [0] * players, {}
        self.ask(0)

    def ask(self, seat):
        self.seat, self.legal = seat, [f"bid {card}" for card in self.left[seat]]

    @property
    def move_is_sealed(self):
        return len(self.bids) < self.players - 1

    def leader(self, winner):
        return 0

    def apply(self, move):
        seat = self.seat
        self.bids[seat] = int(move[-1])
        if len(self.bids) < self.players:
            self.ask((seat + 1) % self.players)
            return None
        bids, self.bids = [self.bids[each] for each in range(self.players)], {}
        self.left = [
            [c for c in left if c != bid] for left, bid in zip(self.left, bids, strict=True)
        ]
        winner = bids.index(max(bids))
        self.won[winner] += self.prizes[self.round]
        self.round += 1
        self.ask(self.leader(winner)) if self.round < 5 else self.end(self.won)
        return {"seat": seat, "move": move, "bids": bids}

    def view(self, seat):
        prizes = self.prizes[: self.round + 1]
        return {"prizes": prizes, "left": self.left, "won": self.won, "bid": self.bids.get(seat)}

    def places(self, seat):
        return self.prizes[: self.round + 1], self.prizes[self.round + 1 :]


class GoofspielSealingEveryBid(Goofspiel):
    move_is_sealed = True


class GoofspielLedByTheWinner(GoofspielSealingEveryBid):
    def leader(self, winner):
        return winner


class Blotto(Small):
    """Each seat secretly sends as many as three soldiers, one move at a time."""

    def __init__(self, players, deck, options):
        self.sent = [[] for _ in range(players)]
        self.seat, self.legal = 0, ["send left", "send right", "done"]

    @property
    def move_is_sealed(self):
        return self.seat < len(self.sent) - 1

    def apply(self, move):
        self.sent[self.seat].append(move)
        if move == "done" or len(self.sent[self.seat]) == 3:
            if self.move_is_sealed:
                self.seat += 1
            else:
                self.end([sent.count("send left") for sent in self.sent])

    def view(self, seat):
        return {"sent": self.sent if seat is None or self.winners else self.sent[seat]}


class ConnectFour(Small):
    table_sizes = range(2, 3)

    def __init__(self, players, deck, options):
        self.columns = [[] for _ in range(7)]
        self.ask(0)

    def ask(self, seat):
        self.seat = seat
        self.legal = [f"drop {x}" for x, column in enumerate(self.columns) if len(column) < 6]

    def apply(self, move):
        seat = self.seat
        self.columns[int(move[-1])].append(seat)
        cells = enumerate(self.columns)
        ours = {(x, y) for x, column in cells for y, owner in enumerate(column) if owner == seat}
        ways = ((0, 1), (1, 0), (1, 1), (1, -1))
        lines = ({(x + n * dx, y + n * dy) for n in range(4)} for x, y in ours for dx, dy in ways)
        self.ask(1 - seat)
        if any(line <= ours for line in lines):
            self.end([seat == 0, seat == 1])
        elif not self.legal:
            self.end([0, 0])
        return {"seat": seat, "move": move}

    def view(self, seat):
        return {"columns": self.columns}

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        game = cls(players, [], options)
        for event in events:
            game.apply(event["move"])
        return game

    @classmethod
    def table_layout(cls, seat, view, event):
        columns = [[*column, *[None] * 6][:6] for column in view["columns"]]
        return layout.Layout(middle=[layout.grid(reversed(list(zip(*columns, strict=True))))])


CORRECT = [
    each
    for each in list(globals().values())
    if isinstance(each, type) and each.__module__ == __name__ and not isabstract(each)
]
