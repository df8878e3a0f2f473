"""Small games of every kind. Tests install this file, some of them with a line changed."""

import random

from referee import games


class Wager(games.Game):
    """Each seat chooses `safe` or `bold`, in secret. Against bold, safe wins one chip four times
    in five, and otherwise loses twenty."""

    name = "wager"
    summary = "The seat that wins most hands loses chips."
    table_sizes = range(2, 3)
    usual_size = 2
    unit = "chips"
    version = 1
    big_pot = 20

    def __init__(self, players, deck, options):
        self.roll = self.chance.randrange(10)
        self.seat = 0
        self.legal = ["safe", "bold"]
        self.choices = []
        self.move_is_sealed = True

    @classmethod
    def score_range(cls, players, options):
        return -100, 100

    def apply(self, move):
        self.choices = [*self.choices, move]
        if self.seat == 0:
            self.seat = 1
            self.move_is_sealed = False
            return {"seat": 0, "move": move}
        if self.choices[0] == move:
            gain = 1 if self.roll % 2 else -1
        else:
            gain = (1 if self.roll < 8 else -self.big_pot) * (1 if move == "bold" else -1)
        self.finish([gain, -gain])
        return {"seat": 1, "move": move, "choices": self.choices}

    def finish(self, scores):
        self.scores = scores
        self.winners = [seat for seat, score in enumerate(scores) if score == max(scores)]
        self.legal = []

    def view(self, seat):
        return {}


class Pairs(games.Game):
    """Each seat in turn plays `high`, which adds 4 to its card, or `low`. The higher pair wins."""

    name = "pairs"
    summary = "Two pairs of partners."
    table_sizes = range(4, 5)
    usual_size = 4

    def __init__(self, players, deck, options):
        self.held = list(deck[:4])
        self.seat = 0
        self.legal = ["high", "low"]

    @classmethod
    def cards(cls, players):
        return list(range(20))

    @classmethod
    def teams(cls, players):
        return [[0, 1], [2, 3]]

    def apply(self, move):
        event = {"seat": self.seat, "move": move}
        self.held[self.seat] += 4 * (move == "high")
        self.seat = (self.seat + 1) % 4
        if self.seat == 0:
            self.winners = [0, 1] if sum(self.held[:2]) >= sum(self.held[2:]) else [2, 3]
            self.legal = []
        return event

    def view(self, seat):
        return {"cards": self.held if seat is None else [self.held[seat]]}


class Race(games.Game):
    """Seats take turns to add 1 to 7 to a total. Whoever takes it to 60 or more wins."""

    name = "race"
    summary = "No cards and no dice."
    table_sizes = range(2, 3)
    usual_size = 2

    def __init__(self, players, deck, options):
        self.total = 0
        self.seat = 0
        self.legal = list("1234567")

    def apply(self, move):
        event = {"seat": self.seat, "move": move}
        self.total += int(move)
        if self.total >= 60:
            self.winners = [self.seat]
            self.legal = []
        self.seat = 1 - self.seat
        return event

    def view(self, seat):
        return {"total": self.total}


class Toss(Race):
    name = "toss"

    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        self.seat = self.chance.randint(0, 1)


class OwnDice(Race):
    name = "owndice"

    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        self.total = random.randrange(20)


class SetOrder(Race):
    name = "setorder"

    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        order = list(set("abcdefghijklmnopqrst"))
        self.total = order.index("a") + order.index("b") / 100 + order.index("c") / 10_000


class Ones(Race):
    """Something odd happens after fifty ones in a row, which random play never meets."""

    name = "ones"
    moves = 0

    def apply(self, move):
        self.moves += 1
        if self.moves == self.total + 1 == 50:
            self.after_ones()
        return super().apply(move)

    def after_ones(self):
        pass


class RareDice(Ones):
    name = "raredice"

    def after_ones(self):
        self.total += random.randrange(9)


class RareBug(Ones):
    name = "rarebug"

    def after_ones(self):
        self.total = {}["prize"]


class RareDeadEnd(Ones):
    name = "raredeadend"

    def after_ones(self):
        self.legal = []


class OldNames(Race):
    """It uses the interface's newer names for its own ends."""

    name = "oldnames"
    version = "1.0 beta"
    teams = ("red", "blue")

    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        self.scores = {"red": "none"}
        self.chance = 0.5

    @classmethod
    def cards(cls, players):
        return list(range(20))

    def score_range(self):
        raise NotImplementedError

    def view(self, seat):
        return {"chance": self.chance}
