"""What Hearts and Spades share: four hands of thirteen cards, played out in tricks."""

from copy import copy

from referee.games import Game, layout

RANKS = "23456789TJQKA"
DECK = [rank + suit for suit in "CDSH" for rank in RANKS]
SIGNS = {"C": "♣", "D": "♦", "S": "♠", "H": "♥"}
SEATS = range(4)


def rank(card):
    return RANKS.index(card[0])


def suit(card):
    return card[1]


def in_order(cards):
    return sorted(cards, key=DECK.index)


def trick_in(played):
    """The plays of the trick that is under way. A play is a seat and its card."""
    return played[len(played) // 4 * 4 :]


def best_play(trick, trumps=None):
    """The play that takes the trick as it stands."""
    led = suit(trick[0][1])

    def strength(play):
        card = play[1]
        return suit(card) == trumps, suit(card) == led, rank(card)

    return max(trick, key=strength)


class TrickGame(Game):
    table_sizes = range(4, 5)
    usual_size = 4
    trumps = None
    held_back: str
    """The suit that can't be led until one of its cards has been played."""

    @classmethod
    def cards(cls, players):
        return list(DECK)

    def __init__(self, players, deck, options):
        self.hands = [in_order(deck[13 * seat : 13 * seat + 13]) for seat in SEATS]
        self.played = []
        self.taken = [[] for _ in SEATS]

    @classmethod
    def playable(cls, hand, played):
        """The cards of `hand` that may come next."""
        if trick := trick_in(played):
            led = suit(trick[0][1])
            return [card for card in hand if suit(card) == led] or hand
        if any(suit(card) == cls.held_back for _, card in played):
            return hand
        return [card for card in hand if suit(card) != cls.held_back] or hand

    def ask_for_card(self, seat):
        self.seat = seat
        self.legal = [f"play {card}" for card in self.playable(self.hands[seat], self.played)]

    def play_card(self, card):
        event = {"seat": self.seat, "move": f"play {card}"}
        self.hands[self.seat].remove(card)
        self.played.append([self.seat, card])
        if trick_in(self.played):
            self.ask_for_card((self.seat + 1) % 4)
            return event
        taker = best_play(self.played[-4:], self.trumps)[0]
        self.taken[taker] += [card for _, card in self.played[-4:]]
        self.ask_for_card(taker)
        if not self.legal:
            self.scores = self.final_scores()
            self.winners = [seat for seat in SEATS if self.scores[seat] == max(self.scores)]
        return event | {"taker": taker}

    def final_scores(self):
        raise NotImplementedError

    def view(self, seat):
        cards = {"hands": self.hands} if seat is None else {"hand": self.hands[seat]}
        sizes = [len(hand) for hand in self.hands]
        return cards | {"hand_sizes": sizes, "trick": trick_in(self.played), "played": self.played}

    def places(self, seat):
        seen = self.hands[seat] + [card for _, card in self.played]
        return seen, [card for other in SEATS if other != seat for card in self.hands[other]]

    def copy(self):
        twin = copy(self)
        twin.hands = [list(hand) for hand in self.hands]
        twin.taken = [list(cards) for cards in self.taken]
        twin.played = list(self.played)
        return twin

    @classmethod
    def guess_hands(cls, seat, view, rng, known=()):
        """Four hands as they may have been before the first trick.

        `known` has a seat and a card for each further card whose place this seat knows.
        """
        played = view["played"]
        hands = [set(view["hand"] if each == seat else ()) for each in SEATS]
        for holder, card in [*played, *known]:
            hands[holder].add(card)
        placed = set().union(*hands)
        unseen = [card for card in DECK if card not in placed]

        # A seat can't hold a card that it would have had to play earlier, as in following suit.
        may_hold = [set(unseen) for _ in SEATS]
        for number, (holder, card) in enumerate(played):
            while card not in (due := cls.playable([card, *may_hold[holder]], played[:number])):
                may_hold[holder].difference_update(due)

        # Deal at random, and then trade away each card that lies where it can't.
        holders = [each for each in SEATS for _ in range(13 - len(hands[each]))]
        rng.shuffle(holders)
        holder_of = dict(zip(unseen, holders, strict=True))
        while misplaced := [card for card in unseen if card not in may_hold[holder_of[card]]]:
            card = rng.choice(misplaced)
            other = rng.choice(sorted(may_hold[holder_of[card]]))
            holder_of[card], holder_of[other] = holder_of[other], holder_of[card]
        for card, holder in holder_of.items():
            hands[holder].add(card)
        return [in_order(hand) for hand in hands]

    @classmethod
    def describe(cls, event, names):
        verb, what = event["move"].split()
        verbs = {"play": "plays", "pass": "passes", "bid": "bids"}
        if what in DECK:
            what = what[0].replace("T", "10") + SIGNS[suit(what)]
        sentence = f"{names[event['seat']]} {verbs[verb]} {what}."
        if "taker" in event:
            sentence += f" {names[event['taker']]} takes the trick."
        return sentence

    @classmethod
    def table_layout(cls, seat, view, event):
        seats = []
        for each in SEATS:
            if seat is None:
                hand = layout.hand(view["hands"][each])
            elif seat == each:
                hand = layout.hand(view["hand"])
            else:
                hand = layout.hand([], hidden=view["hand_sizes"][each])
            seats.append([hand, *cls.beside_hand(each, seat, view)])
        # A finished trick stays on the table until the next card is led.
        return layout.Layout(seats, middle=[layout.trick(view["trick"] or view["played"][-4:])])

    @classmethod
    def beside_hand(cls, owner, watcher, view):
        """What else `watcher` sees in front of the seat `owner`."""
        raise NotImplementedError
