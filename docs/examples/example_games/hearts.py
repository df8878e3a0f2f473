"""A game of points, with sealed moves."""

from itertools import chain

from example_games.tricks import SEATS, TrickGame, best_play, in_order, rank, suit
from referee.games import layout


def penalty(card):
    return 13 if card == "QS" else int(suit(card) == "H")


class Hearts(TrickGame):
    """One hand of Hearts, for four players. Avoid taking hearts and the queen of spades.

    Each seat gets 13 cards. A card is a rank from `23456789TJQKA`, lowest first, and a suit from
    `CDSH`. Each seat secretly chooses three cards, which then go to the next seat.

    The two of clubs is led to the first trick. You must follow suit if you can. The highest card
    of the suit that was led takes the trick, and its player leads to the next. Unless you have
    nothing else, you may not play a heart or the queen of spades to the first trick, nor lead a
    heart before one has been played.

    Each heart that you take scores -1, and the queen of spades scores -13. If you take them all
    you have *shot the moon*: you score 0, and everyone else scores -26. Higher is better.

    ## Moves

    | move | meaning |
    | --- | --- |
    | `pass QS` | Choose one of your three cards to pass. Nobody is told |
    | `play QS` | Play a card. Its event has `seat`, `move` and, if it ends a trick, `taker` |

    ## The view

    | key | meaning |
    | --- | --- |
    | `hand` | Your cards. Those that you pass stay in it until everyone has chosen |
    | `hand_sizes` | How many cards each seat holds |
    | `passed`, `received` | The cards that you chose to pass, and those that you were passed |
    | `trick` | The trick so far, as a list of `[seat, card]` |
    | `played` | Every card played so far, in the same form |
    | `penalties` | How many penalty points each seat has taken, from 0 to 26 |
    """

    name = "hearts"
    summary = "Take tricks without taking hearts or the queen of spades."
    held_back = "H"

    @classmethod
    def score_range(cls, players, options):
        return -26, 0

    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        self.passed = [[] for _ in SEATS]
        self.ask_for_pass(0)

    @property
    def is_passing(self):
        return len(self.passed[3]) < 3

    @property
    def move_is_sealed(self):
        return self.is_passing

    def ask_for_pass(self, seat):
        self.seat = seat
        self.legal = [f"pass {card}" for card in self.hands[seat] if card not in self.passed[seat]]

    def ask_for_first_card(self):
        self.ask_for_card(next(seat for seat in SEATS if "2C" in self.hands[seat]))

    def apply(self, move):
        verb, card = move.split()
        if verb == "play":
            return self.play_card(card)
        self.passed[self.seat].append(card)
        if self.is_passing:
            self.ask_for_pass(next(seat for seat in SEATS if len(self.passed[seat]) < 3))
            return None
        for seat in SEATS:
            kept = [card for card in self.hands[seat] if card not in self.passed[seat]]
            self.hands[seat] = in_order(kept + self.passed[seat - 1])
        self.ask_for_first_card()
        return None

    @classmethod
    def playable(cls, hand, played):
        if not played:
            return ["2C"]
        cards = super().playable(hand, played)
        if len(played) < 4:
            return [card for card in cards if not penalty(card)] or cards
        return cards

    def penalties(self):
        return [sum(map(penalty, cards)) for cards in self.taken]

    def final_scores(self):
        penalties = self.penalties()
        if 26 in penalties:
            return [points - 26 for points in penalties]
        return [-points for points in penalties]

    def view(self, seat):
        view = super().view(seat) | {"penalties": self.penalties()}
        if seat is None:
            return view | {"passed": self.passed}
        received = [] if self.is_passing else in_order(self.passed[seat - 1])
        return view | {"passed": self.passed[seat], "received": received}

    def places(self, seat):
        seen, unseen = super().places(seat)
        seen += [card for card in unseen if card in self.passed[seat]]
        return seen, [card for card in unseen if card not in self.passed[seat]]

    def copy(self):
        twin = super().copy()
        twin.passed = [list(cards) for cards in self.passed]
        return twin

    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        given = [((seat + 1) % 4, card) for card in view["passed"]] if view["received"] else []
        hands = cls.guess_hands(seat, view, rng, known=given)
        game = cls(players, list(chain(*hands)), options)
        game.passed[seat] = list(view["passed"])
        if not view["received"]:
            for earlier in range(seat):
                game.passed[earlier] = rng.sample(hands[earlier], 3)
            game.ask_for_pass(seat)
            return game
        game.passed[seat - 1] = list(view["received"])
        for other in ((seat + 1) % 4, (seat + 2) % 4):
            game.passed[other] = rng.sample(hands[(other + 1) % 4], 3)
        game.ask_for_first_card()
        for _, card in view["played"]:
            game.play_card(card)
        return game

    @classmethod
    def move_values(cls, seat, view, legal):
        """Get rid of dangerous cards when that is safe, and otherwise play low."""
        values = []
        for move in legal:
            verb, card = move.split()
            trick = [*view["trick"], [seat, card]]
            is_safe = verb == "pass" or best_play(trick)[0] != seat
            danger = rank(card) + 2 * penalty(card) + 10 * (card in ("KS", "AS"))
            values.append(danger if is_safe else -danger)
        return values

    @classmethod
    def beside_hand(cls, owner, watcher, view):
        parts = [layout.counter("penalty", view["penalties"][owner])]
        if watcher in (None, owner) and not view["played"]:
            passed = view["passed"][owner] if watcher is None else view["passed"]
            parts.append(layout.pile(passed, "passes"))
        return parts
