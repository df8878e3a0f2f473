"""Games with one planted flaw each. FLAWED has the check that must find it, and what it says."""

import random
from copy import copy

from referee.games import layout, suite
from tests.games.suite import small_games as small
from tests.support.examples import Hearts, Spades

FLAWED = []


def found_by(check, message):
    def register(game):
        FLAWED.append((game, check, message))
        return game

    return register


def leaks(message):
    return found_by(suite.unseen_cards_stay_unseen, message)


def breaks_the_seal(message):
    return found_by(suite.sealed_moves_stay_secret, message)


@leaks(r"view\['queen'\] is \d in one and \d in the other")
class HeartsSayingWhoHasTheQueen(Hearts):
    def view(self, seat):
        holders = [each for each, hand in enumerate(self.hands) if "QS" in hand]
        return super().view(seat) | {"queen": holders[0] if holders and self.played else None}


@leaks(r"view\['partner'\]")
class SpadesShowingThePartnerLate(Spades):
    def view(self, seat):
        is_late = seat is not None and len(self.played) > 30
        return super().view(seat) | {"partner": self.hands[seat - 2] if is_late else []}


@leaks(r"event\['spades_left'\]")
class SpadesCountingTrumpsAloud(Spades):
    def apply(self, move):
        left = sum(card[1] == "S" for card in self.hands[self.seat])
        return super().apply(move) | {"spades_left": left}


@leaks("legal is")
class SpadesOrderingMovesByAnotherHand(Spades):
    def ask_for_card(self, seat):
        super().ask_for_card(seat)
        self.legal.sort(reverse="AS" in self.hands[seat - 1])


@leaks(r"event\['drawn'\]")
class EightsAnnouncingTheDraw(small.Eights):
    def apply(self, move):
        drawn = self.stock[:1] if move == "draw" else []
        return super().apply(move) | {"drawn": drawn}


@leaks(r"in a reshuffle. Yet view\['next'\]")
class EightsShowingTheNewOrder(small.Eights):
    is_reshuffled = False

    def reshuffle(self, cards):
        super().reshuffle(cards)
        self.is_reshuffled = True

    def view(self, seat):
        return super().view(seat) | {"next": self.stock[:1] * self.is_reshuffled}


@leaks(r"view\['next'\]")
class EightsWithRemadeCardsShowingTheNext(small.EightsWithRemadeCards):
    def view(self, seat):
        return super().view(seat) | {"next": self.stock[:1]}


@leaks(r"view\['next'\]")
class EightsSeededByTheDeckShowingTheNext(small.EightsSeededByTheDeck):
    def view(self, seat):
        return super().view(seat) | {"next": self.stock[:1]}


@leaks(r"view\['hand'\]")
class EightsShowingEveryoneTheMoversHand(small.Eights):
    def view(self, seat):
        return super().view(self.seat)


@leaks(r"view\['pairs'\]")
class GoFishCountingTheRanksOfOthers(small.GoFish):
    def view(self, seat):
        return super().view(seat) | {"pairs": [len({c[0] for c in hand}) for hand in self.hands]}


@leaks(r"view\['fives'\]")
class SevensShowingTheFives(small.Sevens):
    def view(self, seat):
        return super().view(seat) | {"fives": [sum(c[0] == "5" for c in h) for h in self.hands]}


@leaks(r"in a reshuffle. Yet view\['best'\]")
class PokerShowingTheBestOfLaterHands(small.Poker):
    def view(self, seat):
        return super().view(seat) | {"best": max(self.hands) if self.hands_left < 4 else None}


@leaks(r"event\['is_higher'\]")
class HigherOrLowerWithoutSayingSo(small.HigherOrLower):
    announced_facts = ()


@leaks(r"view\['prizes'\]")
class GoofspielShowingThePrizes(small.Goofspiel):
    def view(self, seat):
        return super().view(seat) | {"prizes": self.prizes}


@breaks_the_seal(r"move 1, where seat 0 sealed 'bid \d' or 'bid \d'.* apply\(move\)")
class GoofspielAnnouncingTheBid(small.Goofspiel):
    def apply(self, move):
        event = {"seat": self.seat, "move": move}
        return super().apply(move) or event


@breaks_the_seal(r"seat 1's view\['left'\]")
class GoofspielTakingTheBidFromTheHand(small.GoofspielSealingEveryBid):
    def view(self, seat):
        left = [[c for c in left if c != self.bids.get(s)] for s, left in enumerate(self.left)]
        return super().view(seat) | {"left": left}


@breaks_the_seal("seat 1's legal")
class GoofspielForbiddingTheSameBid(small.Goofspiel):
    def ask(self, seat):
        super().ask(seat)
        taken = [f"bid {bid}" for bid in self.bids.values()]
        self.legal = [move for move in self.legal if move not in taken] or self.legal


@breaks_the_seal(r"seat 2's view\['second'\]")
class GoofspielShowingOnlyTheSecondBid(small.Goofspiel):
    table_sizes = range(3, 4)

    def view(self, seat):
        return super().view(seat) | {"second": self.bids.get(1) if seat == 2 else None}


@breaks_the_seal(r"view\['received'\]")
class HeartsShowingThePassEarly(Hearts):
    def view(self, seat):
        is_whole = seat is not None and len(self.passed[seat - 1]) == 3
        return super().view(seat) | {"received": self.passed[seat - 1] if is_whole else []}


@found_by(suite.games_repeat, "two different games")
class EightsShuffledByTheModule(small.Eights):
    def reshuffle(self, cards):
        random.shuffle(cards)


@found_by(suite.games_repeat, "two different games")
class PigWithUnseededDice(small.Pig):
    def roll(self):
        return random.SystemRandom().randint(1, 6)


@found_by(suite.games_repeat, "drew from the `random` module")
class PigWithARareAccident(small.Pig):
    def roll(self):
        return super().roll() if random.random() > 1e-12 else 1


@found_by(suite.copies_are_independent, "drew from the game's own chance")
class PigSharingItsDice(small.Pig):
    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        self.dice = self.chance

    def roll(self):
        return self.dice.randint(1, 6)

    def copy(self):
        twin = copy(self)
        twin.banked = list(self.banked)
        return twin


@found_by(suite.copies_are_independent, r"changed the game.*\['banked'\]")
class PigSharingItsBank(small.Pig):
    def copy(self):
        return copy(self)


@found_by(suite.chance_stays_secret, "holds the key")
class PigShowingItsKey(small.Pig):
    def view(self, seat):
        return super().view(seat) | {"state": self.chance.getstate()}


@found_by(suite.imagined_games_agree, "the same luck")
class PigImaginingFixedDice(small.Pig):
    @classmethod
    def imagine(cls, *arguments):
        game = super().imagine(*arguments)
        game.chance = random.Random(0)
        return game


@found_by(suite.imagined_games_agree, "never varies")
class LiarsDiceImaginingOneThrow(small.LiarsDice):
    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        return super().imagine(players, options, seat, view, events, random.Random(0))


@found_by(suite.imagined_games_agree, r"view\['risked'\]")
class PigImaginingNoRisk(small.Pig):
    @classmethod
    def imagine(cls, players, options, seat, view, events, rng):
        return super().imagine(players, options, seat, view | {"risked": 0}, events, rng)


@found_by(suite.views_are_json, r"view\(None\)\['bids'\] has the key 0")
class GoofspielWithNumbersAsKeys(small.Goofspiel):
    def view(self, seat):
        return super().view(seat) | {"bids": self.bids if seat is None else {}}


@found_by(suite.views_are_json, r"event\['faces'\] is .* no set")
class PigAnnouncingASet(small.Pig):
    def apply(self, move):
        return super().apply(move) | {"faces": {1, 2}}


@found_by(suite.scores_are_in_range, r"scored -\d+, but `score_range` is \(-13, 0\)")
class HeartsForgettingTheMoon(Hearts):
    @classmethod
    def score_range(cls, players, options):
        return -13, 0


@found_by(suite.scores_are_in_range, "a number for each seat")
class SpadesScoringTeams(Spades):
    def apply(self, move):
        event = super().apply(move)
        if self.winners:
            self.scores = self.scores[:2]
        return event


@found_by(suite.partners_win_together, "splits the team")
class SpadesWithOtherPartners(Spades):
    @classmethod
    def teams(cls, players):
        return [[0, 1], [2, 3]]


@found_by(suite.partners_win_together, "must divide the seats")
class SpadesWithOneTeam(Spades):
    @classmethod
    def teams(cls, players):
        return [[0, 2]]


@found_by(suite.moves_have_values, "one number for each")
class HeartsValuingTheHand(Hearts):
    @classmethod
    def move_values(cls, seat, view, legal):
        return [0] * len(view["hand"])


@found_by(suite.tables_can_be_drawn, "not a part of a table")
class PigDrawingBareNumbers(small.Pig):
    @classmethod
    def table_layout(cls, seat, view, event):
        return layout.Layout([[banked] for banked in view["banked"]])


@found_by(suite.tables_can_be_drawn, "a list of keys")
class PigClickingAString(small.Pig):
    @classmethod
    def gesture(cls, seat, move):
        return layout.Gesture("die", move)


@found_by(suite.tables_can_be_drawn, "`layout.Preview`")
class PigWithBareWords(small.Pig):
    @classmethod
    def preview(cls, seat, view, move):
        return "You will lose."


@found_by(suite.games_end, "no legal move")
class PigWithNoWinner(small.Pig):
    def end(self, merits):
        self.legal = []
