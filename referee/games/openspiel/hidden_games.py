"""OpenSpiel's games of hidden information that have no cards."""

import re

from referee.games.errors import RuleError
from referee.games.openspiel.adapter import Adapter, SecretMoves
from referee.games.openspiel.board_games import HEX_SIZE, hex_parameters
from referee.games.openspiel.listing import Listing, flag, number, one_of, several, whole
from referee.games.options import Options, Value


class OpenBids(Adapter):
    texts = ("information_state",)


class SecretBids(SecretMoves):
    texts = ("information_state",)


class Kriegspiel(SecretMoves):
    texts = ("observation", "information_state")

    def censor(self, text: str) -> str:
        return "".join(text.splitlines(keepends=True)[-200:])  # it gains a line with every try


class DarkChess(SecretMoves):
    def censor(self, text: str) -> str:
        """The count for the fifty-move rule would give away whether an unseen move was a pawn's."""
        return re.sub(r"\d+( \d+)$", r"0\1", text)


class BlindChess(SecretMoves):
    def censor(self, text: str) -> str:
        """OpenSpiel reports an illegal move to the seat that did not make it."""
        return re.sub(r" i$", " -", text)


class DarkHex(SecretMoves):
    """Its information state is left out, since that counts the other seat's failed tries."""

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        return hex_parameters(super().parameters(players, options))


class Battleship(Adapter):
    def is_public(self, move: str) -> bool:
        return move.startswith("shoot")

    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        ships = str(options["ship_sizes"]).split()
        sides = int(options["board_width"]), int(options["board_height"])
        if max(map(int, ships)) > min(sides) or len(ships) > min(sides):
            raise RuleError(
                "Neither the length of a ship in ship_sizes nor their number may be more than"
                f" the board's shorter side, which is {min(sides)}."
            )
        if len(ships) > 5:  # OpenSpiel tries every way to place them
            raise RuleError("The option ship_sizes may have five ships at most.")
        if not options["allow_repeated_shots"] and int(options["num_shots"]) > sides[0] * sides[1]:
            raise RuleError("Without repeated shots, num_shots can't be more than the squares.")
        fleet = {"ship_sizes": ships, "ship_values": ["1.0"] * len(ships)}
        texts = {name: f"[{';'.join(items)}]" for name, items in fleet.items()}
        return super().parameters(players, options) | texts


class ColoredTrails(SecretMoves):
    @classmethod
    def score_range(cls, players: int, options: Options) -> tuple[float, float]:
        """A score is a gain, of up to six steps and sixteen chips. OpenSpiel's omits the steps."""
        most = 6 * 25 + 16 * 10
        return -most, most


class SocialDeduction(Adapter):
    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        if 2 * int(options["imposters"]) >= players:
            raise RuleError(f"The imposters must be fewer than half of the {players} seats.")
        return super().parameters(players, options)


_OBSTYPE = one_of("Whether the view counts all tries", "reveal-nothing", "reveal-numturns")
_LIARS_DICE = Listing(
    "Liar's Dice: bid on everyone's dice, or call the last bid a lie",
    """The text is your dice, and then the bids so far. The move `2-5` claims that at least two dice
    show a 5, and the highest face is wild. The move `Liar` ends the game.""",
    {
        "numdice": whole("Dice for each seat", 1, 10),
        "dice_sides": whole("Sides of a die", 2, 9),
        "bidding_rule": one_of(
            "What may go down when the other half of a bid goes up", "reset-face", "reset-quantity"
        ),
    },
    OpenBids,
)
_PHANTOM_TTT = Listing(
    "Tic-tac-toe in which you can't see the other seat's marks",
    """A move is your mark with its row and column, as in `x(0,2)`. If the square is taken, you see
    that and try again.""",
    {
        "obstype": _OBSTYPE,
        "gameversion": one_of("In the abrupt game a failed try ends a turn", "classical", "abrupt"),
    },
    SecretMoves,
)
_DARK_HEX = Listing(
    "Hex in which you can't see the other seat's stones",
    """Seat 0 is `x` and joins the top to the bottom. A move is a cell, such as `b3`. If the cell is
    taken, you see that and try again.""",
    {
        **HEX_SIZE,
        "obstype": _OBSTYPE,
        "gameversion": one_of("In adh a failed try ends a turn", "cdh", "adh"),
    },
    DarkHex,
)
_FORGETFUL = ", with a view that forgets the past"
_CHESS_VIEW = "The board is in FEN, with seat 0 as Black and seat 1 as White."

LISTINGS = {
    "liars_dice": _LIARS_DICE,
    "liars_dice_ir": _LIARS_DICE._replace(summary="Liar's Dice" + _FORGETFUL),
    "phantom_ttt": _PHANTOM_TTT,
    "phantom_ttt_ir": _PHANTOM_TTT._replace(
        summary="Phantom tic-tac-toe" + _FORGETFUL, adapter=SecretBids
    ),
    "dark_hex": _DARK_HEX,
    "dark_hex_ir": _DARK_HEX._replace(summary="Dark Hex" + _FORGETFUL),
    "latent_ttt": Listing(
        "Tic-tac-toe in which you see the other seat's move only after your own",
        """A move is your mark with its row and column, as in `x(0,2)`. If the square turns out to
        be taken, your turn is lost.""",
        adapter=SecretMoves,
    ),
    "phantom_go": Listing(
        "Go in which you can't see the other seat's stones",
        """A move is your colour and a point, as in `B a1`, or `B PASS`. If the point can't be
        played, you see why and try again.""",
        {"board_size": whole("The board's side", 3, 19), "komi": number("White's bonus", -50, 50)},
        SecretMoves,
    ),
    "dark_chess": Listing(
        "Chess in which you see only the squares that you can move to, and win by taking the king",
        f"{_CHESS_VIEW} A square that you can't see is `?`. Moves are written like `Nf3`.",
        adapter=DarkChess,
    ),
    "kriegspiel": Listing(
        "Chess in which you see only your own pieces, and hear an umpire",
        f"""{_CHESS_VIEW} Moves are written like `g1f3`. If the umpire calls one illegal, you try
        again. The information state has the last 200 tries, with `?` for the other seat's, and what
        the umpire said to each.""",
        adapter=Kriegspiel,
    ),
    "rbc": Listing(
        "Reconnaissance Blind Chess: look at a few squares, and then move",
        f"""{_CHESS_VIEW} A digit counts squares that you can't see, and a space is an empty one. A
        turn is a look, such as `Sense b2`, and then a move such as `g1f3` or `pass`. After the
        board come your castling rights, `s` or `m` for the half of the turn, `c` after a capture,
        and whose turn it is. An illegal move leaves your pieces where they were.""",
        {"sense_size": whole("The side of the square that you look at", 1, 7)},
        BlindChess,
    ),
    "battleship": Listing(
        "Battleship: hide your ships, and sink the other fleet",
        """The seats take turns to place their ships, with moves such as `place ship horizontally
        with top-left corner in (0, 0)`, which are not announced. A shot is `shoot at (3, 4)`, by
        row and column. Among your shots, `@` is a miss and `#` a hit. You gain a point for each
        ship that you sink, and lose one for each of your own.""",
        {
            "board_width": whole("Columns", 2, 10),
            "board_height": whole("Rows", 2, 10),
            "ship_sizes": several("The length of each ship", 1, 10, default="2 3 3 4 5"),
            "num_shots": whole("Shots for each seat", 1, 200),
            "allow_repeated_shots": flag("A square may be shot at again"),
            "loss_multiplier": number("What losing a ship costs", 0, 10),
        },
        Battleship,
    ),
    "coordinated_mp": Listing(
        "Matching pennies, with a private signal that changes nothing",
        "The moves are `Heads` and `Tails`. Seat 0 wins if the two are the same.",
        adapter=SecretMoves,
    ),
    "first_sealed_auction": Listing(
        "A sealed auction in which the highest bidder pays their bid",
        """The text `p1 val 6` says that the prize is worth 6 to you. A move is a lower bid, such as
        `bid: 3`. The winner scores the difference, and a tie is settled by chance.""",
        {"max_value": whole("The most that the prize can be worth", 2, 1000)},
        SecretBids,
    ),
    "sheriff": Listing(
        "A smuggler offers bribes, and a sheriff decides whether to inspect",
        """Seat 0 secretly loads its cargo, with a move such as `PlaceIllegalItems(num=2)`. In each
        round it offers a `Bribe(amount=1)`, and the sheriff answers with
        `InspectionFeedback(will_inspect=True)` or `False`. Only the last round counts.""",
        {
            "item_penalty": number("The fine for each item that is found", 0, 100),
            "item_value": number("The worth of each item that gets through", 0, 100),
            "sheriff_penalty": number("The fine for inspecting a clean cargo", 0, 100),
            "max_bribe": whole("The largest bribe", 1, 100),
            "max_items": whole("The largest cargo", 1, 100),
            "num_rounds": whole("Rounds of offers", 1, 100),
        },
        SecretBids,
    ),
    "bargaining": Listing(
        "Divide books, hats and basketballs, each worth a secret amount to each seat",
        """A move asks for your share, as in `Offer: Book: 1, Hat: 0, Basketball: 2`, or is `Agree`.
        With no agreement, both seats score 0.""",
        {
            "max_turns": whole("Offers before the talks fail", 2, 100),
            "discount": number("What each late turn multiplies the scores by", 0.01, 1),
            "prob_end": number("The chance that the talks fail after each late turn", 0, 1),
        },
        OpenBids,
    ),
    "negotiation": Listing(
        "Divide a pool of items, each worth a secret amount to each seat",
        """`util vec` is what each item is worth to you. A move asks for your share, as in
        `Proposal: [2, 3, 0]`, or is `Proposal: Agreement reached!`. After a proposal you make an
        utterance, which means whatever you like. With no agreement, both seats score 0.""",
        {"enable_utterances": flag("Each proposal is followed by an utterance")},
    ),
    "colored_trails": Listing(
        "Two seats offer a third a trade of the coloured chips that pay for steps to a flag",
        """`Pos` gives the square of each seat, and then that of the flag, counted row by row from
        0. Seats 0 and 1 each make an offer, such as `A for CC` or `Pass trade.`, which only seat 2
        sees. It answers with a move such as `Deal: trade with proposer 0` or `No Deal!`. Your score
        is what the trade gains you.""",
        adapter=ColoredTrails,
    ),
    "social_deduction": Listing(
        "Find the imposters, by talk and by votes",
        """Each round brings a public signal, which may be false. Each seat then says something,
        such as `ACCUSE_PLAYER_3`, and votes, as in `VOTE_PLAYER_3`. The sides are secret and change
        from deal to deal, so each seat is rated alone.""",
        {
            "imposters": whole("Imposters", 1, 4),
            "max_rounds": whole("Rounds before the game ends", 1, 100),
            "observation_noise": number("The chance that a signal is false", 0, 1),
        },
        SocialDeduction,
    ),
}
