from typing import ClassVar

from referee.games import Game, Option


class Kuhn(Game):
    """Harold Kuhn's one-card poker, played over several hands from one deck, numbered 1 to 13.

    For each hand, both players pay one chip and get one card. They take turns to
    open. With no bet to face, a player may `check`, or `bet` one more chip;
    facing one, they `call` or `fold`. After two checks or a call, the higher card takes the pot.
    Whoever has more chips after the last hand wins.
    """

    name = "kuhn"
    summary = "Poker with one card each, and one round of betting."
    table_sizes = range(2, 3)
    usual_size = 2
    known_options: ClassVar = {"hands": Option(5, "How many hands are played", range(1, 6))}

    def __init__(self, players, deck, options):
        self.options = options
        self.deck = list(deck)
        self.shown, self.chips = [], [0, 0]
        self._open(0)

    @classmethod
    def cards(cls, players):
        return list(range(1, 14))

    def _open(self, hand, bets=()):
        self.hand, self.bets = hand, list(bets)
        self.seat = (hand + len(bets)) % 2
        self.legal = ["call", "fold"] if "bet" in bets else ["check", "bet"]

    def apply(self, move):
        event, bets = {"seat": self.seat, "move": move}, [*self.bets, move]
        if move == "bet" or bets == ["check"]:
            self._open(self.hand, bets)
            return event
        winner, held = 1 - self.seat, self.deck[2 * self.hand : 2 * self.hand + 2]
        if move != "fold":
            winner = held.index(max(held))
            event["shown"], self.shown = held, self.shown + held
        stake = 2 if move == "call" else 1
        self.chips = [
            chips + (stake if seat == winner else -stake) for seat, chips in enumerate(self.chips)
        ]
        if self.hand + 1 < self.options["hands"]:
            self._open(self.hand + 1)
        else:
            self.winners, self.legal = [s for s in (0, 1) if self.chips[s] == max(self.chips)], []
        return event

    def view(self, seat):
        dealt = self.deck[: 2 * self.hand + 2]
        cards = dealt if seat is None else dealt[seat::2]
        return {"cards": cards, "bets": self.bets, "shown": self.shown, "chips": self.chips}

    def places(self, seat):
        seen = {*self.view(seat)["cards"], *self.shown}
        return sorted(seen), [card for card in self.deck if card not in seen]

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        known = {2 * hand + seat: card for hand, card in enumerate(view["cards"])}
        for pair in zip(view["shown"][::2], view["shown"][1::2], strict=True):
            known[2 * view["cards"].index(pair[seat]) + 1 - seat] = pair[1 - seat]
        rest = [card for card in cls.cards(players) if card not in known.values()]
        rng.shuffle(rest)
        game = cls(players, [known.get(place) or rest.pop() for place in range(13)], options)
        game.shown, game.chips = view["shown"], view["chips"]
        game._open(len(view["cards"]) - 1, view["bets"])
        return game
