"""Plug-ins that ask much of the viewer and of live play."""

from pathlib import Path

from referee.games import Game, layout
from referee.games.durak import Durak

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


class Noughts(Game):
    name = "noughts"
    summary = "Three in a row."
    table_sizes = range(2, 3)
    usual_size = 2

    def __init__(self, players, deck, options):
        self.cells = [None] * 9
        self.seat = 0
        self.legal = [f"mark {cell}" for cell in range(9)]

    def apply(self, move):
        event = {"seat": self.seat, "move": move}
        self.cells[int(move[-1])] = mark = "XO"[self.seat]
        self.legal = [other for other in self.legal if other != move]
        if any(all(self.cells[int(cell)] == mark for cell in line) for line in LINES):
            self.winners, self.legal = [self.seat], []
        elif not self.legal:
            self.winners = [0, 1]
        self.seat = 1 - self.seat
        return event

    def view(self, seat):
        return {"cells": self.cells}

    @classmethod
    def table_layout(cls, seat, view, event):
        cells = [view["cells"][start : start + 3] for start in (0, 3, 6)]
        return layout.Layout(middle=[layout.grid(cells, LINES[:3])])


class Clumsy(Noughts):
    name = "clumsy"

    @classmethod
    def table_layout(cls, seat, view, event):
        return Path("/no/such folder/of the host/table.json").read_text()

    @classmethod
    def gesture(cls, seat, move):
        return move, None

    @classmethod
    def describe(cls, event, names):
        raise SystemExit("<i>enough</i>")


class Brief(Durak):
    name = "brief"

    def __init__(self, players, deck, options):
        super().__init__(players, deck, {**options, "max_turns": 4})


class Bazaar(Game):
    """Three rounds of sealed offers, each with a die. One pair plays against a lone seat."""

    name = "bazaar"
    summary = "Thousands of moves, and every part of a table."
    table_sizes = range(3, 4)
    usual_size = 3
    unit = "coins"
    move_is_sealed = True

    @classmethod
    def teams(cls, players):
        return [[0, 2], [1]]

    @classmethod
    def score_range(cls, players, options):
        return 0, 3000

    def __init__(self, players, deck, options):
        self.offers = []
        self.dice = [self.chance.randrange(1000)]
        self.seat = 0
        self.legal = ["skip", "play skip", "play 11", "wild", "play X X"]
        self.legal += [f"offer {coins}" for coins in range(1000, 3000)]

    def apply(self, move):
        event = {"seat": self.seat, "move": move}
        self.offers.append(move)
        self.seat = len(self.offers) % 3
        if len(self.offers) == 9:
            self.scores = [sum(self.dice), 1500, sum(self.dice)]
            self.winners = [seat for seat in range(3) if self.scores[seat] == max(self.scores)]
            self.legal = []
        elif not self.seat:
            self.dice.append(self.chance.randrange(1000))
        return event

    def view(self, seat):
        return {"offers": self.offers if seat is None else self.offers[seat::3], "dice": self.dice}

    @classmethod
    def gesture(cls, seat, move):
        return layout.Gesture(move.split()[1:] or [move], move)

    @classmethod
    def table_layout(cls, seat, view, event):
        hand = layout.hand([11, "X", "X", "wild", "skip", "TH", 104, "<b>draw two</b>", "🂡"])
        stones = [[(None, "●", "○")[x * y % 3] for x in range(19)] for y in range(19)]
        middle = [
            layout.grid(stones),
            layout.text("+--" * 26 + "+\n|  <i>a wide board</i>"),
            layout.text("🎲 " + "long" * 100 + " ".join(view["offers"]) + " 🎲"),
            layout.row([layout.pile([None] * 40, "stock"), layout.counter("die", view["dice"])]),
            layout.fields({"a_long_name" * 5: {"nested": ["word" * 30]}}),
        ]
        return layout.Layout([[hand, layout.counter("<u>chips</u>", 0)]] * 3, middle)
