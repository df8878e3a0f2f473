from typing import ClassVar

from referee.games import Game, Option

RANKS = "JQK"


class Kuhn(Game):
    """Harold Kuhn's three-card poker, played for chips over several hands.

    Each hand has its own jack, queen and king. Both players pay one chip and get one card. The
    players take turns to open. With no bet to face, a player may `check`, or `bet` one more chip;
    facing one, they `call` or `fold`. After two checks or a call, the higher card takes the pot.
    Whoever has more chips after the last hand wins.
    """

    name = "kuhn"
    summary = "Three-card poker: one card each, and one round of betting."
    table_sizes = range(2, 3)
    usual_size = 2
    known_options: ClassVar = {"hands": Option(5, "How many hands are played", range(1, 6))}

    def __init__(self, players, deck, options):
        self.options = options
        # The order in which a hand's three cards come up in the deck is that hand's deal.
        self.deals = [[card for card in deck if card[1] == hand] for hand in "01234"]
        self.shown, self.chips = [], [0, 0]
        self._open(0)

    @classmethod
    def cards(cls, players):
        return [rank + hand for hand in "01234" for rank in RANKS]

    def _open(self, hand, bets=()):
        self.hand, self.bets = hand, list(bets)
        self.seat = (hand + len(bets)) % 2
        self.legal = ["call", "fold"] if "bet" in bets else ["check", "bet"]

    def apply(self, move):
        event, bets = {"seat": self.seat, "move": move}, [*self.bets, move]
        if move == "bet" or bets == ["check"]:
            self._open(self.hand, bets)
            return event
        winner, held = 1 - self.seat, self.deals[self.hand][:2]
        if move != "fold":
            winner = max((0, 1), key=lambda seat: RANKS.index(held[seat][0]))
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
        played = self.deals[: self.hand + 1]
        cards = [deal[:2] if seat is None else deal[seat] for deal in played]
        return {"cards": cards, "bets": self.bets, "shown": self.shown, "chips": self.chips}

    def places(self, seat):
        seen = {*self.view(seat)["cards"], *self.shown}
        deck = [card for deal in self.deals for card in deal]
        return [card for card in deck if card in seen], [card for card in deck if card not in seen]

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        deck = cls.cards(players)
        rng.shuffle(deck)
        game = cls(players, deck, options)
        for card in view["shown"] + view["cards"]:
            deal, place = game.deals[int(card[1])], seat if card in view["cards"] else 1 - seat
            other = deal.index(card)
            deal[place], deal[other] = deal[other], deal[place]
        game.shown, game.chips = view["shown"], view["chips"]
        game._open(len(view["cards"]) - 1, view["bets"])
        return game
