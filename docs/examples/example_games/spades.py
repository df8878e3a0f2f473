"""A game of points, with partners."""

from itertools import chain

from example_games.tricks import TrickGame, best_play, rank, suit
from referee.games import layout


def partner(seat):
    return (seat + 2) % 4


class Spades(TrickGame):
    """One hand of Spades. Seats 0 and 2 are partners against seats 1 and 3.

    Each seat gets 13 cards. A card is a rank from `23456789TJQKA`, lowest first, and a suit from
    `CDSH`. Starting with seat 0, each seat bids the number of tricks that it expects to take.
    Partners may not bid more than 13 between them.

    Seat 0 leads to the first trick. You must follow suit if you can. The highest spade takes the
    trick, or else the highest card of the suit that was led, and its player leads to the next.
    Unless you have nothing else, you may not lead a spade before one has been played.

    Partners add up their bids. If they take that many tricks, they score 10 for each trick bid
    and 1 for each trick more. Otherwise they lose 10 for each trick bid. A bid of 0 is *nil*, and
    stands alone: it scores 100 if that seat takes no trick and -100 if it does, and its tricks
    don't help the partner. Both partners get the team's score.

    ## Moves

    | move | meaning |
    | --- | --- |
    | `bid 3` | Bid three tricks. Its event has `seat` and `move` |
    | `play QS` | Play a card. Its event also has `taker` if it ends a trick |

    ## The view

    | key | meaning |
    | --- | --- |
    | `hand` | Your cards |
    | `hand_sizes` | How many cards each seat holds |
    | `bids` | The bids so far, from seat 0 on |
    | `tricks` | How many tricks each seat has taken |
    | `trick` | The trick so far, as a list of `[seat, card]` |
    | `played` | Every card played so far, in the same form |
    """

    name = "spades"
    summary = "Bid with a partner, and take the tricks that you bid. Spades are trumps."
    trumps = "S"
    held_back = "S"

    @classmethod
    def teams(cls, players):
        return [[0, 2], [1, 3]]

    @classmethod
    def score_range(cls, players, options):
        return -230, 230  # a nil and a bid of 13, both lost or both made

    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        self.bids = []
        self.ask_for_bid(0)

    def ask_for_bid(self, seat):
        most = 13 if seat < 2 else 13 - self.bids[partner(seat)]
        self.seat = seat
        self.legal = [f"bid {tricks}" for tricks in range(most + 1)]

    def apply(self, move):
        verb, what = move.split()
        if verb == "play":
            return self.play_card(what)
        event = {"seat": self.seat, "move": move}
        self.bids = [*self.bids, int(what)]  # a new list, since copies share the old one
        if len(self.bids) < 4:
            self.ask_for_bid(self.seat + 1)
        else:
            self.ask_for_card(0)
        return event

    def tricks(self):
        return [len(cards) // 4 for cards in self.taken]

    def team_score(self, team):
        tricks = self.tricks()
        nils = sum(-100 if tricks[seat] else 100 for seat in team if self.bids[seat] == 0)
        bid = sum(self.bids[seat] for seat in team)
        made = sum(tricks[seat] for seat in team if self.bids[seat] > 0)
        return nils + (10 * bid + made - bid if made >= bid else -10 * bid)

    def final_scores(self):
        return [self.team_score([seat, partner(seat)]) for seat in range(4)]

    def view(self, seat):
        return super().view(seat) | {"bids": self.bids, "tricks": self.tricks()}

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        game = cls(players, list(chain(*cls.guess_hands(seat, view, rng))), options)
        for bid in view["bids"]:
            game.apply(f"bid {bid}")
        for _, card in view["played"]:
            game.play_card(card)
        return game

    @classmethod
    def move_values(cls, seat, view, legal):
        """Bid the aces, kings and long spades. Take a trick cheaply, unless the partner has it."""
        hand = view["hand"]
        if len(view["bids"]) < 4:
            spades = sum(suit(card) == "S" for card in hand)
            likely = max(1, sum(card[0] in "AK" for card in hand) + max(0, spades - 3))
            return [-abs(int(move.split()[1]) - likely) for move in legal]
        trick = view["trick"]
        is_ours = bool(trick) and best_play(trick, "S")[0] == partner(seat)
        values = []
        for move in legal:
            card = move.split()[1]
            cost = rank(card) + 13 * (suit(card) == "S")
            takes = best_play([*trick, [seat, card]], "S")[0] == seat if trick else card[0] == "A"
            values.append(100 - cost if takes and not is_ours else -cost)
        return values

    @classmethod
    def beside_hand(cls, owner, watcher, view):
        if owner >= len(view["bids"]):
            return []
        bid = layout.counter("bid", view["bids"][owner] or "nil")
        return [bid, layout.counter("tricks", view["tricks"][owner])]
