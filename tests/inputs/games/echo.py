"""A plug-in with `imagine` and nothing else, whose moves have no verbs."""

from referee import games


class Echo(games.Game):
    name = "echo"
    summary = "Each seat says a number, three times. Whoever strays least from their card wins."
    table_sizes = range(2, 3)
    usual_size = 2

    @classmethod
    def cards(cls, players):
        return list(range(1, 21))

    def __init__(self, players, deck, options):
        self.held = list(deck[:2])
        self.said = []
        self.seat = 0
        self.legal = [str(card) for card in self.cards(players)]

    def apply(self, move):
        self.said = [*self.said, int(move)]
        self.seat = len(self.said) % 2
        if len(self.said) == 6:
            strays = [sum(abs(each - self.held[s]) for each in self.said[s::2]) for s in (0, 1)]
            self.winners = [seat for seat in (0, 1) if strays[seat] == min(strays)]
            self.legal = []

    def view(self, seat):
        return {"card": self.held if seat is None else self.held[seat], "said": self.said}

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        other = rng.choice([card for card in cls.cards(players) if card != view["card"]])
        game = cls(players, [other, view["card"]] if seat else [view["card"], other], options)
        game.said = view["said"]
        game.seat = seat
        return game


class Forgetful(Echo):
    name = "forgetful"

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        return view["no such key"]


class Blind(games.Game):
    name = "blind"
    summary = "Echo, for bots that can't look ahead."
    table_sizes = Echo.table_sizes
    usual_size = 2
    cards = Echo.cards
    __init__ = Echo.__init__
    apply = Echo.apply
    view = Echo.view
