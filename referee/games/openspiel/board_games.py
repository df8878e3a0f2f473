"""OpenSpiel's board games that have no luck and no secrets."""

from referee.games.errors import RuleError
from referee.games.openspiel.adapter import Adapter
from referee.games.openspiel.listing import Listing, flag, number, several, whole
from referee.games.options import Option, Options, Value


def _side(least: int, most: int) -> dict[str, Option]:
    return {"board_size": whole("The board's side", least, most)}


def _rectangle(least: int, most: int) -> dict[str, Option]:
    return {"rows": whole("Rows", least, most), "columns": whole("Columns", least, most)}


HEX_SIZE = {
    **_side(2, 19),
    "num_rows": whole("Rows; 0 is board_size", 0, 19, default=0),
    "num_cols": whole("Columns; 0 is board_size", 0, 19, default=0),
}


def hex_parameters(parameters: dict[str, Value]) -> dict[str, Value]:
    sides = {
        name: parameters[name] or parameters["board_size"] for name in ("num_rows", "num_cols")
    }
    if 1 in sides.values():
        raise RuleError("The options num_rows and num_cols can't be 1.")
    return parameters | sides


class Hex(Adapter):
    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        return hex_parameters(super().parameters(players, options))


class Nim(Adapter):
    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        piles = str(options["pile_sizes"]).replace(" ", ";")
        return super().parameters(players, options) | {"pile_sizes": piles}


class Oware(Adapter):
    most_moves = 1000  # OpenSpiel fails on the next


class Twixt(Adapter):
    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        return super().parameters(players, options) | {"ansi_color_output": False}


_CHESS = "The position is in FEN, with seat 0 as Black and seat 1 as White. Moves are like `Nf3`."
_CHESS960 = flag("The back rows are shuffled")
_SWAP = flag("The second seat may take over the first move")
_KOMI = number("White's bonus", -50, 50)
_MARK = "A move is your mark with its row and column, as in `x(0,2)`."
_IN_A_ROW = "Marks in a row that win"

LISTINGS = {
    "amazons": Listing(
        "Amazons: move a queen, shoot an arrow, and be the last who can move",
        """A turn is three moves, each with a row and a column: the piece, as in `X From (1, 4)`,
        where it goes, and where it shoots.""",
    ),
    "antichess": Listing("Chess in which you must capture, and win by losing every piece", _CHESS),
    "breakthrough": Listing(
        "Breakthrough: race your pawns to the far row",
        "A move is two squares, as in `d7e6`, with `*` after a capture.",
        _rectangle(4, 20),
    ),
    "checkers": Listing(
        "Checkers",
        "A move is two squares, as in `d4f6`. Each jump of a chain is a move of its own.",
    ),
    "chess": Listing("Chess", _CHESS, {"chess960": _CHESS960}),
    "chinese_checkers": Listing(
        "Chinese checkers: cross the star first",
        """Holes are numbered from 0, row by row. A step is `18->31` and a hop is `0=>5`. Each hop
        of a chain is a move of its own.""",
        {"max_moves": whole("Turns before the game is drawn", 1, 10_000)},
        sizes=range(2, 5),
    ),
    "clobber": Listing(
        "Clobber: capture a neighbour, and be the last who can",
        "A move is two squares, as in `a5a4`.",
        _rectangle(2, 20),
    ),
    "connect_four": Listing(
        "Connect Four",
        "The top row comes first. A move is your mark and a column from 0, as in `x3` or `o3`.",
        {**_rectangle(2, 20), "x_in_row": whole(_IN_A_ROW, 2, 20)},
    ),
    "crazyhouse": Listing(
        "Chess in which captured pieces change sides and can be put back",
        f"{_CHESS} A piece is put back with a move like `N@f3`.",
        {"chess960": _CHESS960, "king_of_hill": flag("A king that reaches the centre wins")},
    ),
    "cursor_go": Listing(
        "Go, played by steering a cursor",
        "The moves are `Up`, `Down`, `Left`, `Right`, `Place Stone` and `Pass`.",
        {**_side(3, 19), "komi": _KOMI},
    ),
    "dots_and_boxes": Listing(
        "Dots and Boxes",
        "`P1(h,0,1)` draws the horizontal line at row 0 and column 1, and `v` is vertical.",
        {
            "num_rows": whole("Rows of boxes", 1, 12),
            "num_cols": whole("Columns of boxes", 1, 12),
            "utility_margin": flag("The score is the lead in boxes"),
        },
    ),
    "go": Listing(
        "Go, with area scoring",
        "A move is your colour and a point, as in `B d4`, or `B PASS`.",
        {**_side(3, 19), "komi": _KOMI},
    ),
    "gomoku": Listing(
        "Gomoku: five in a row",
        "A move is a row and a column, as in `7,7`.",
        {
            "size": whole("The board's side", 3, 19),
            "connect": whole(_IN_A_ROW, 2, 19),
            "anti": flag("Making the row loses"),
            "wrap": flag("The board's edges join up"),
        },
    ),
    "havannah": Listing(
        "Havannah: make a ring, or join two corners or three edges",
        "A move is a cell, such as `b3`.",
        {**_side(2, 10), "swap": _SWAP},
    ),
    "hex": Listing(
        "Hex: join your two sides of the board",
        "Seat 0 is `x` and joins the top to the bottom. A move is a cell, such as `b3`.",
        {**HEX_SIZE, "swap": _SWAP},
        Hex,
    ),
    "hive": Listing(
        "Hive: surround the other queen bee",
        "A move is a piece and the one that it comes to lie beside, as in `wQ wG2-`.",
        {
            "uses_ladybug": flag("Play with the ladybug"),
            "uses_mosquito": flag("Play with the mosquito"),
            "uses_pillbug": flag("Play with the pillbug"),
        },
    ),
    "lines_of_action": Listing(
        "Lines of Action: bring all your pieces together",
        "A move is two squares, as in `b1-b3`, with `x` in place of the dash for a capture.",
    ),
    "mancala": Listing(
        "Mancala, by the rules of Kalah",
        "A move is a pit: `1` to `6` for seat 0, and `8` to `13` for seat 1.",
    ),
    "mnk": Listing(
        "Tic-tac-toe on a board of any size",
        _MARK,
        {"m": whole("Columns", 2, 19), "n": whole("Rows", 2, 19), "k": whole(_IN_A_ROW, 2, 19)},
    ),
    "nim": Listing(
        "Nim: take from one pile at a time",
        "The text lists the piles. A move is like `pile:2, take:1;`, with piles counted from 1.",
        {
            "pile_sizes": several("The size of each pile", 1, 100, default="1 3 5 7"),
            "is_misere": flag("Taking the last one loses"),
        },
        Nim,
    ),
    "nine_mens_morris": Listing(
        "Nine men's morris",
        """Points are numbered from 0, row by row. `Point 5` places a man or takes one, and `Move 5
        -> 13` moves one.""",
    ),
    "othello": Listing("Othello", "A move is a square, such as `d3`, or `pass`."),
    "oware": Listing(
        "Oware: sow seeds, and capture the most",
        "A move is a house, in capitals for seat 0, as in `A`, and in small letters for seat 1.",
        {
            "num_houses_per_player": whole("Houses for each seat", 2, 8),
            "num_seeds_per_house": whole("Seeds in a house at the start", 1, 8),
        },
        Oware,
    ),
    "pentago": Listing(
        "Pentago: five in a row, on a board whose quarters turn",
        "A move is a square and the letter of a turn, as the text draws them, such as `b1s`.",
    ),
    "shogi": Listing("Shogi", "The position is in SFEN. Moves are like `7g7f` and `P*5e`."),
    "tic_tac_toe": Listing("Tic-tac-toe", _MARK),
    "twixt": Listing(
        "TwixT: link your two sides with knight's moves",
        "A move is your mark and a hole, as in `xb7`.",
        _side(5, 24),
        Twixt,
    ),
    "ultimate_tic_tac_toe": Listing(
        "Tic-tac-toe on nine boards, where your move picks the other seat's board",
        "A move is like `Choose local board 4` or `Local board 4: x(0,2)`.",
    ),
    "xiangqi": Listing(
        "Xiangqi, or Chinese chess",
        "A move is a piece and two squares, by row and column, as in `S(6,0)-(5,0)`.",
    ),
    "y": Listing(
        "Y: join all three sides of a triangle", "A move is a cell, such as `b3`.", _side(2, 26)
    ),
}
