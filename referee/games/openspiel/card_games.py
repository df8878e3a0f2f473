"""OpenSpiel's card games, other than poker."""

import re

import pyspiel

from referee.games.base import View
from referee.games.errors import RuleError
from referee.games.openspiel.adapter import Adapter
from referee.games.openspiel.hands import WithHand, WithHandBySuit
from referee.games.openspiel.listing import Listing, flag, one_of, whole
from referee.games.options import Options, Value


class Hearts(WithHandBySuit):
    card_form = "{rank}{suit}"
    texts = ("information_state",)
    public_ending = "Tricks:"

    def is_public(self, move: str) -> bool:
        history = self.state.history()
        direction_and_deal, cards_passed = 1 + 52, 4 * 3
        is_passing_round = history[0] != 0
        return not is_passing_round or len(history) >= direction_and_deal + cards_passed


class Spades(WithHandBySuit):
    has_partners = True


class Euchre(WithHandBySuit):
    has_partners = True
    public_ending = "Tricks:"

    def is_public(self, move: str) -> bool:
        return bool(self.state.current_phase() != pyspiel.euchre.Phase.DISCARD)


class Bridge(WithHandBySuit):
    has_partners = True
    public_ending = "Trick 1."


class TinyBridge(Adapter):
    has_partners = True
    texts = ("information_state",)


class OhHell(WithHandBySuit):
    texts = ("information_state",)

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        tricks = int(options["num_tricks_fixed"])
        if tricks == 0:
            raise RuleError("The option num_tricks_fixed can't be 0.")
        deck = int(options["num_suits"]) * int(options["num_cards_per_suit"])
        _check_deck(players * abs(tricks) + 1, deck, players)
        return super().parameters(players, options)


class Skat(WithHand):
    hand_pattern = r"Hand:(.*)"

    def is_public(self, move: str) -> bool:
        return "Phase:discarding" not in self.state.observation_string(self.seat)

    def censor(self, text: str) -> str:
        return text.translate(_SKAT_CARDS).replace("|", "\n")

    def view(self, seat: int | None) -> View:
        view = super().view(seat)
        if seat is None:
            view["state"] = view["state"].translate(_SKAT_CARDS)
        return view


_SKAT_CARDS = {  # from Unicode's pictures of cards to their names as moves
    0x1F0A0 + 16 * row + column: suit + rank
    for row, suit in enumerate("SHDC")
    for rank, column in zip("A789TJQK", (1, 7, 8, 9, 10, 11, 13, 14), strict=True)
}


class Tarok(Adapter):
    texts = ("information_state",)

    def is_public(self, move: str) -> bool:
        return not self._is_exchanging() or move.startswith("Talon set")

    def view(self, seat: int | None) -> View:
        """OpenSpiel's texts give cards as numbers, and show the talon only after the choice."""
        state = self.state
        view = super().view(seat)
        if seat is None:
            view["hands"] = [self._cards(state.player_cards(each)) for each in range(self.players)]
            view["talon"] = self._cards(state.talon())
        else:
            view["hand"] = self._cards(state.player_cards(seat))
            if self._is_exchanging() and len(state.talon()) == 6:
                view["talon_sets"] = list(map(self._cards, state.talon_sets()))
        return view | {"trick": self._cards(state.trick_cards())}

    def _is_exchanging(self) -> bool:
        return bool(self.state.current_game_phase().name == "TALON_EXCHANGE")

    def _cards(self, actions: list[int]) -> list[str]:
        return list(map(self.state.card_action_to_string, actions))


class Cribbage(WithHand):
    has_partners = True
    hand_pattern = r"Hand:(.*)"

    def is_public(self, move: str) -> bool:
        return "Phase: Play" in self.state.observation_string(self.seat)

    @classmethod
    def score_range(cls, players: int, options: Options) -> tuple[float, float]:
        """OpenSpiel's forgets that the last card, two hands and a crib can be scored from 120."""
        bonus = float(options["winner_bonus_reward"])
        return -bonus, bonus + 120 + 16 + 3 * 29

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        bonus = float(options["winner_bonus_reward"])
        return super().parameters(players, options) | {"winner_bonus_reward": bonus}


class CrazyEights(Adapter):
    @classmethod
    def score_range(cls, players: int, options: Options) -> tuple[float, float]:
        """A whole deck costs more than OpenSpiel declares."""
        decks = 2 if players > 5 else 1
        return -952 * decks, 0


class GinRummy(WithHand):
    hand_pattern = r"\|(.*)\|"  # the other seat's grid is empty

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        deck = int(options["num_suits"]) * int(options["num_ranks"])
        _check_deck(2 * int(options["hand_size"]) + 4, deck, players)
        return super().parameters(players, options)

    @classmethod
    def score_range(cls, players: int, options: Options) -> tuple[float, float]:
        """OpenSpiel's leaves out the undercut, and a seat that declines to lay its melds."""
        bonus = max(int(options["gin_bonus"]), int(options["undercut_bonus"]))
        most = 10 * int(options["hand_size"]) + bonus
        return -most, most


class GoFish(Adapter):
    most_moves = 2000  # two seats can ask each other for ever, while a third holds the cards

    def censor(self, text: str) -> str:
        """OpenSpiel writes a draw as an ask of seat -3, and so gives away the card's rank."""
        return re.sub(r"asked -3 for \d+ recieved 1", "drew a card", text)


class Goofspiel(Adapter):
    def is_public(self, move: str) -> bool:
        return not self.options["imp_info"]

    @classmethod
    def needs_openings(cls) -> bool:
        return True  # when the prizes come in a fixed order

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        cards = int(options["num_cards"])
        if options["num_turns"] not in (-1, cards, *range(1, cards - 1)):
            raise RuleError(  # OpenSpiel plays a last card by itself, and then misses the end
                "The option num_turns must be -1, or from 1 to num_cards, and OpenSpiel can't play"
                " exactly one turn fewer than there are cards."
            )
        return super().parameters(players, options)

    @classmethod
    def score_range(cls, players: int, options: Options) -> tuple[float, float]:
        low, high = super().score_range(players, options)
        if options["returns_type"] == "point_difference":
            return low - 1, high  # OpenSpiel rounds the lowest towards 0
        return low, high


def _check_deck(needed: int, deck: int, players: int) -> None:
    if needed > deck:
        raise RuleError(
            f"With these options {players} seats need {needed} cards, and the deck has only {deck}."
        )


_COMPASS = "N, E, S and W are seats 0 to 3."

LISTINGS = {
    "hearts": Listing(
        "One deal of Hearts: take no hearts, and not the queen of spades",
        f"""{_COMPASS} A move is a card, such as `QS` or `TH`. In three deals of four, each seat
        first passes three cards, one a move, and these are not announced. Your score is 26 less the
        points that you took.""",
        {
            "pass_cards": flag("Cards are passed before play"),
            "no_pts_on_first_trick": flag("No points may be played to the first trick"),
            "can_lead_any_club": flag("Any club may open, and not just the two"),
            "jd_bonus": flag("The jack of diamonds takes 10 points off"),
            "avoid_all_tricks_bonus": flag("Taking no trick takes 5 points off"),
            "must_break_hearts": flag("Hearts can't be led until one has been played"),
            "qs_breaks_hearts": flag("The queen of spades breaks hearts"),
            "can_lead_hearts_instead_of_qs": flag("With only hearts and that queen, lead either"),
        },
        Hearts,
    ),
    "spades": Listing(
        "One deal of Spades: bid your tricks with a partner, and spades are trumps",
        f"""{_COMPASS} A bid is `Nil` or a number from `1` to `13`. A card is written with its suit
        first, as in `HT`.""",
        adapter=Spades,
    ),
    "euchre": Listing(
        "One deal of Euchre: five tricks with a partner, and the jacks are high",
        f"""{_COMPASS} A bid is `Pass` or a suit such as `Clubs`, and then `Alone` or `Partner`. A
        card is written with its suit first, as in `CT`. The dealer's discard is not announced.""",
        {
            "allow_lone_defender": flag("A defender may go alone"),
            "stick_the_dealer": flag("The dealer must name trumps if nobody else does"),
        },
        Euchre,
    ),
    "bridge": Listing(
        "One deal of contract bridge, with duplicate scoring",
        """North, East, South and West are seats 0 to 3. Calls and cards are written as the view
        writes them, such as `Pass`, `Dbl`, `RDbl`, `1♣`, `3NT` and `♠K`. The declarer also plays
        dummy's cards.""",
        {
            "dealer": whole("The seat that deals", 0, 3),
            "dealer_vul": flag("The dealer's side is vulnerable"),
            "non_dealer_vul": flag("The other side is vulnerable"),
            "use_double_dummy_result": flag(
                "The bots only bid, and a slow solver plays the cards", default=False
            ),
        },
        Bridge,
    ),
    "tiny_bridge_4p": Listing(
        "The bidding of bridge, with eight cards",
        """The deck is the ace, king, queen and jack of hearts and of spades. The text starts with
        your two cards, as in `SKHK`, and ends with the calls so far. The calls are `Pass`, `Dbl`
        and `1H` to `2NT`. The cards are then played perfectly for you.""",
        adapter=TinyBridge,
    ),
    "oh_hell": Listing(
        "One deal of Oh Hell: take exactly the tricks that you bid",
        """A bid is a number such as `2`, and a card is written with its suit first, as in `H4`.
        Making your bid exactly scores 10 more.""",
        {
            "num_suits": whole("Suits in the deck", 1, 4),
            "num_cards_per_suit": whole("Cards in a suit", 2, 13),
            "num_tricks_fixed": whole("Cards in a hand; with -1 the deal decides", -1, 17),
            "off_bid_penalty": flag("Each trick over or under the bid costs points"),
            "points_per_trick": whole("What a trick is worth", 0, 100),
        },
        OhHell,
    ),
    "skat": Listing(
        "One deal of Skat with simple bidding: one seat plays against the other two",
        """The first seat to name a game, such as `spades`, `grand` or `null`, plays alone. The move
        to pass is `unknown/pass`. That seat takes the skat and discards two cards, which are not
        announced. A card is written with its suit first, as in `DQ`. The sides change from deal to
        deal, so each seat is rated alone.""",
        adapter=Skat,
    ),
    "tarok": Listing(
        "One deal of Slovenian Tarok",
        """The view also has your `hand` and the `trick` so far, by the names that are the cards'
        moves, such as `Pagat`, `XIV` and `King of Hearts`. A bid is `Pass` or a contract such as
        `Two`. The declarer picks from `talon_sets` with a move such as `Talon set 1`, and then
        makes discards, which are not announced. The sides change from deal to deal, so each seat is
        rated alone.""",
        adapter=Tarok,
    ),
    "dou_dizhu": Listing(
        "Dou Dizhu: shed your cards first, as the landlord or against them",
        """Suits don't matter, and the jokers are `(BWJ)` and `(CJ)`. A bid is `Pass` or `Bid 1` to
        `Bid 3`. A play is its cards, as in `33344`. The view doesn't show the play to beat, so
        follow the events. The sides change from deal to deal, so each seat is rated alone.""",
    ),
    "crazy_eights": Listing(
        "Crazy Eights: match the suit or the rank, and shed your cards",
        """The moves are `Play H5`, `Draw`, `Pass` and, after an eight, `Nominate suit H`. The
        counts of cards start with your own. You lose points for the cards that you are left with:
        50 for an eight, and 10 for a jack, queen, king or ace. OpenSpiel charges the others by
        their place in the deck, from 2 for the two of clubs to 37 for the ten of spades.""",
        {
            "max_draw_cards": whole("Cards that a seat may draw in a turn", 1, 52),
            "max_turns": whole("The game ends once so many cards have been played", 1, 1000),
            "use_special_cards": flag("Queens skip, aces reverse, and twos make a seat draw"),
            "reshuffle": flag("Played cards become the stock when it runs out"),
        },
        CrazyEights,
    ),
    "cribbage": Listing(
        "Cribbage, to 121 points",
        """You give cards to the crib with a move such as `Choose 9D TD`, which is not announced. In
        the play, a move is `Choose 6S` or `Pass`. Hands are scored for you. Your score is your
        pegs, plus the bonus if you win, or less your share of it if you lose.""",
        {"winner_bonus_reward": whole("The winner's bonus", 0, 10_000, default=1000)},
        Cribbage,
    ),
    "gin_rummy": Listing(
        "One deal of gin rummy",
        """A card is written like `Td`. The moves are `Draw upcard`, `Draw stock`, `Pass`, `Knock`,
        a card to discard or to lay off, and a meld such as `7s8s9s`.""",
        {
            "oklahoma": flag("The first upcard sets the deadwood needed to knock"),
            "knock_card": whole("The most deadwood with which a seat may knock", 0, 10),
            "gin_bonus": whole("The bonus for gin", 0, 1000),
            "undercut_bonus": whole("The bonus for an undercut", 0, 1000),
            "hand_size": whole("Cards in a hand", 3, 10),
            "num_ranks": whole("Ranks in the deck", 3, 13),
            "num_suits": whole("Suits in the deck", 1, 4),
        },
        GinRummy,
    ),
    "go_fish": Listing(
        "Go Fish: ask for ranks, and collect books",
        """Ranks are letters from `a`, so `g2` among your cards is two of rank g. The move `1c` asks
        seat 1 for rank c. The text ends with what has happened since your last turn, newest first,
        and there the ranks are numbers from 0. A game is drawn after 2,000 moves.""",
        {
            "most_books_wins": flag("The most books win, and not the first seat out"),
            "end_on_first_out": flag("The game ends when a hand is empty"),
            "ask_after_empty_draw": flag("A seat that draws to an empty hand may then ask"),
        },
        GoFish,
        sizes=range(2, 7),  # books are replaced during the deal, so more hands can empty the deck
    ),
    "goofspiel": Listing(
        "Goofspiel: bid your cards, all at once, for a row of prizes",
        """The move `Bid: 7` bids your 7 for the `Current point card`. The highest bid takes it, and
        in a tie nobody does. The last cards are played for you. With `imp_info`, no bid is ever
        announced, and the view says only who won each prize.""",
        {
            "num_cards": whole("Cards in a hand", 2, 100),
            "num_turns": whole("Prizes to bid for; -1 is one for each card", -1, 100),
            "imp_info": flag("The bids stay secret, even afterwards"),
            "points_order": one_of("The order of the prizes", "random", "descending", "ascending"),
            "returns_type": one_of(
                "What is scored", "win_loss", "point_difference", "total_points"
            ),
        },
        Goofspiel,
    ),
}
