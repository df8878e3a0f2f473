"""OpenSpiel's games of poker."""

import re

from referee.games import Event, View, layout
from referee.games.errors import RuleError
from referee.games.openspiel.adapter import Adapter
from referee.games.openspiel.hands import WithHand
from referee.games.openspiel.listing import Listing, flag, one_of, several, whole
from referee.games.options import Options, Value

_MOST_CHIPS = 1_000_000
_MOST_BETS_TO_LIST = 20_000
_RAISES_IN_LIMIT_POKER = 4
_ENDLESS_STACK = 2**31 - 1


class KuhnPoker(Adapter):
    texts = ("information_state",)


class LeducPoker(Adapter):
    texts = ("observation", "information_state")


class RepeatedLeducPoker(LeducPoker):
    def censor(self, text: str) -> str:
        return re.sub(r"Cards \(public.*\n", "", text)  # between hands it shows even folded cards


class UniversalPoker(WithHand):
    """Its dealer ends the whole process on a bad parameter, so all of them are checked here."""

    hand_pattern = r"\[Private: (\w*)"
    texts = ("observation", "information_state")

    @classmethod
    def table_layout(cls, seat: int | None, view: View, event: Event | None) -> layout.Layout:
        table = super().table_layout(seat, view, event)
        if seat is None:
            return table
        facts = dict(
            re.findall(r"\[(\w+): ([^]]*)]", view["observation"] + view["information_state"])
        )
        board = [card.upper() for card in re.findall("..", facts["Public"])]
        stakes = [
            layout.counter("put in", int(each)) for each in facts["PlayerContribution"].split()
        ]
        return layout.Layout(
            seats=[[*parts, stake] for parts, stake in zip(table.seats, stakes, strict=True)],
            middle=[
                layout.pile(board, "Board"),
                layout.counter("Betting", facts["Sequences"] or "none"),
            ],
        )

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        rounds = int(options["numRounds"])
        blinds = _numbers(options["blind"])
        if len(blinds) > players:
            raise RuleError(f"The option blind has {len(blinds)} numbers, for {players} seats.")
        cap = _RAISES_IN_LIMIT_POKER if options["betting"] == "limit" else 255
        lists = {
            "blind": blinds + [0] * (players - len(blinds)),
            "stack": _stretched(options["stack"], players),
            "firstPlayer": _stretched(options["firstPlayer"], rounds),
            "raiseSize": _stretched(options["raiseSize"], rounds),
            "maxRaises": [each or cap for each in _stretched(options["maxRaises"], rounds)],
            "numBoardCards": _stretched(options["numBoardCards"], rounds),
        }
        _check_cards(players, options, lists["numBoardCards"])
        _check_betting(players, options, lists)
        texts = {name: " ".join(map(str, numbers)) for name, numbers in lists.items()}
        if options["betting"] == "limit" and players > 4:
            # The dealer has stacks for only four, and with a limit OpenSpiel passes on no `stack`.
            texts["raiseSize"] += "\nstack =" + f" {_ENDLESS_STACK}" * players
        return super().parameters(players, options) | texts | {"numPlayers": players}


def _numbers(option: Value) -> list[int]:
    return list(map(int, str(option).split()))


def _stretched(option: Value, length: int) -> list[int]:
    """The last number stands for all that are missing."""
    numbers = _numbers(option)
    return (numbers + numbers[-1:] * length)[:length]


def _check_cards(players: int, options: Options, board: list[int]) -> None:
    hole_cards = int(options["numHoleCards"])
    needed = players * hole_cards + sum(board)
    deck = int(options["numRanks"]) * int(options["numSuits"])
    if needed > deck:
        raise RuleError(
            f"{players} hands and the board need {needed} cards, and numRanks and numSuits make"
            f" only {deck}."
        )
    if hole_cards + sum(board) > 7:
        raise RuleError("numHoleCards and numBoardCards may add up to 7 cards at most.")


def _check_betting(players: int, options: Options, lists: dict[str, list[int]]) -> None:
    if max(lists["firstPlayer"]) > players:
        raise RuleError(f"The option firstPlayer must count seats from 1 to {players}.")
    if not any(lists["blind"]):
        raise RuleError("The option blind must make some seat put in at least one chip.")
    if options["betting"] == "limit":
        if options["bettingAbstraction"] not in ("fcpa", "fc"):
            raise RuleError("With betting=limit, bettingAbstraction must be fcpa or fc.")
    elif min(lists["stack"]) <= max(lists["blind"]):
        raise RuleError("Every stack must be larger than the largest blind.")
    elif options["bettingAbstraction"] == "fullgame" and max(lists["stack"]) > _MOST_BETS_TO_LIST:
        raise RuleError(
            "With bettingAbstraction=fullgame every size of bet is a move, so a stack may hold"
            f" {_MOST_BETS_TO_LIST} chips at most."
        )


_LEDUC_GUIDE = """
    The deck has two suits, and one rank more than there are seats. A card is a number from 0, and
    its rank is that number divided by two, rounded down. `Private` is your card, and `Public` is
    the one that is turned up for the second round. A pair beats a high card. The moves are `Fold`,
    `Call` and `Raise`, which `Round1` and `Round2` write as 0, 1 and 2. A raise is 2 chips in the
    first round and 4 in the second."""
_NO_SUITS = flag("Cards are numbered by rank alone")

LISTINGS = {
    "kuhn_poker": Listing(
        "Poker at its smallest: one card each, and one bet",
        """The deck has one card more than there are seats, numbered from 0, and the highest wins.
        Each seat puts in one chip, and a bet is one more. The moves are `Pass` and `Bet`. The text
        `2pb` says that you hold card 2, and that a pass was followed by a bet.""",
        adapter=KuhnPoker,
        unit="chips",
    ),
    "leduc_poker": Listing(
        "Small poker: one card each, one on the board, and two rounds of bets",
        _LEDUC_GUIDE,
        {"suit_isomorphism": _NO_SUITS},
        LeducPoker,
        unit="chips",
    ),
    "repeated_leduc_poker": Listing(
        "Several hands of Leduc poker as one game",
        _LEDUC_GUIDE + " Between hands each seat plays `Continue`. Nobody's card is shown.",
        {"num_hands": whole("Hands in a game", 1, 1000), "suit_isomorphism": _NO_SUITS},
        RepeatedLeducPoker,
        unit="chips",
    ),
    "universal_poker": Listing(
        "One hand of limit or no-limit poker, up to Texas hold'em, as its options describe it",
        """`Private` holds your cards and `Public` the board, written like `5dAh`. `Money` is what
        each seat has left. `Sequences` is the betting, with `c` for a call, `f` for a fold, `r` for
        a raise and `|` between rounds. The moves are `Fold`, `Call`, `Bet`, `HalfPot` and `AllIn`.
        Without a limit, `Bet` is the size of the pot. With `bettingAbstraction=fullgame`, `Bet300`
        brings all that you have put in up to 300. No cards are shown at the end.

        In an option that is a list, the last number stands for any that are missing, except that
        missing blinds are 0.""",
        {
            "betting": one_of("Whether raises have a fixed size", "nolimit", "limit"),
            "bettingAbstraction": one_of(
                "The moves: fold, call, half the pot, the pot and all in, or every size of bet",
                *("fcpa", "fc", "fchpa", "fullgame"),
            ),
            "blind": several("What each seat must put in", 0, _MOST_CHIPS),
            "stack": several("Each seat's chips, without a limit", 1, _MOST_CHIPS),
            "raiseSize": several("The size of a raise in each round, with a limit", 1, _MOST_CHIPS),
            "maxRaises": several(
                f"Raises allowed in each round; 0 is {_RAISES_IN_LIMIT_POKER} with a limit, and any"
                " number without",
                least=0,
                most=5,
                default="0",
            ),
            "firstPlayer": several("Who opens each round, counting seats from 1", 1, 10),
            "numRounds": whole("Rounds of betting", 1, 4),
            "numHoleCards": whole("Cards in a hand", 1, 3),
            "numBoardCards": several("Cards turned up before each round", 0, 5),
            "numRanks": whole("Ranks in the deck", 2, 13),
            "numSuits": whole("Suits in the deck", 1, 4),
        },
        UniversalPoker,
        unit="chips",
    ),
}
