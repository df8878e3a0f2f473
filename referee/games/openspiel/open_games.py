"""OpenSpiel's games with dice or with simultaneous moves, in which all see the same position."""

from referee.games.errors import RuleError
from referee.games.openspiel.adapter import Adapter
from referee.games.openspiel.listing import Listing, flag, one_of, whole
from referee.games.options import Options, Value


class OshiZumo(Adapter):
    @classmethod
    def parameters(cls, players: int, options: Options) -> dict[str, Value]:
        if int(options["min_bid"]) > int(options["coins"]):
            raise RuleError("The option min_bid can't be more than coins.")
        return super().parameters(players, options)


def _one_choice(summary: str, moves: str) -> Listing:
    return Listing(summary, f"Each seat makes one move: {moves}. The view says nothing of use.")


_HORIZON = {"horizon": whole("Turns before the game ends", 2, 2000)}
_RPS = "`Rock`, `Paper` or `Scissors`"

LISTINGS = {
    "backgammon": Listing(
        "Backgammon, without the doubling cube",
        """A move is a number that OpenSpiel gives it and then both halves of the roll, as in `440 -
        Bar/20 8/7`, with `*` after a hit. A double is played as two moves.""",
        {
            "hyper_backgammon": flag("Each seat has three checkers"),
            "scoring_type": one_of(
                "Whether gammons and backgammons count",
                *("winloss_scoring", "enable_gammons", "full_scoring"),
            ),
        },
    ),
    "banqi": Listing(
        "Banqi: Chinese chess with pieces that start face down",
        """A piece that is face down is `?`, and nobody knows it. `Flip(0,1)` turns one up, by row
        and column, and any other move names two squares.""",
        {"max_no_progress": whole("Moves with no flip or capture before a draw", 1, 1000)},
    ),
    "einstein_wurfelt_nicht": Listing(
        "EinStein würfelt nicht: a race in which a die picks the piece",
        "A move is a piece and a direction, as in `W1-diag`, with `*` after a capture.",
    ),
    "maedn": Listing(
        "Mensch ärgere dich nicht, a kind of Ludo",
        "A move is like `1 - brings in new piece` or `2 - moves piece on field 0`.",
        {"twoPlayersOpposite": flag("Two seats start on opposite sides")},
    ),
    "pig": Listing(
        "Pig: roll for more, or keep what you have",
        "The moves are `roll` and `stop`. Rolling a 1 loses the turn's total.",
        {
            "winscore": whole("The total that wins", 1, 1000),
            "diceoutcomes": whole("Sides of the die", 2, 100),
            "piglet": flag("Every roll but a 1 is worth one point"),
            **_HORIZON,
        },
    ),
    "yacht": Listing(
        "Yacht: five dice, three rolls and twelve ways to score",
        """`Reroll dice: 0,3` rolls the first and the fourth die again. After `Keep all (proceed to
        scoring)` or the last roll, you pick a way to score.""",
        {"rolls_per_turn": whole("Rolls in a turn", 1, 10), "sort_dice": flag("Sort the dice")},
        sizes=range(2, 11),
    ),
    "blotto": Listing(
        "Colonel Blotto: spread your coins over the fields, and win the most of them",
        "Each seat makes one move, such as `[0,1,9]`. The view says nothing of use.",
        {"coins": whole("Coins for each seat", 1, 20), "fields": whole("Fields", 2, 5)},
    ),
    "oshi_zumo": Listing(
        "Oshi-Zumo: bid coins to push a wrestler off the far edge",
        "A move is like `Bid: 4`. Both bids are spent, and the higher one pushes `W` a step.",
        {
            "coins": whole("Coins for each seat", 1, 200),
            "size": whole("Steps from the middle to an edge", 1, 100),
            "min_bid": whole("The smallest bid", 0, 200),
            "alesia": flag("The game is drawn unless the wrestler is pushed off"),
            **_HORIZON,
        },
        OshiZumo,
    ),
    "capture_the_flag": Listing(
        "Capture the flag, on a small grid",
        """The seats are `A` and `B`, and their flags are `a` and `b`. The moves are `North`,
        `East`, `South`, `West` and `Stay`.""",
        {"score_limit": whole("Captures that win", 1, 100), **_HORIZON},
    ),
    "laser_tag": Listing(
        "Laser tag, on a small grid",
        """The seats are `A` and `B`, and `*` is a wall. The moves include `left turn`, `right turn`
        and `fire`. Each tag scores a point.""",
        {"zero_sum": flag("Being tagged costs a point"), **_HORIZON},
    ),
    "markov_soccer": Listing(
        "Soccer for two, on a small grid",
        """The seats are `a` and `b`, in capitals when they have the ball, and `O` is a loose ball.
        The moves are `up`, `down`, `left`, `right` and `stand`.""",
        _HORIZON,
    ),
    "snake": Listing(
        "Snakes that race each other for fruit",
        """A snake's head is its seat's number, and `*` is the fruit, which scores a point. The
        moves are `North`, `East`, `South` and `West`.""",
        {"rows": whole("Rows", 5, 30), "columns": whole("Columns", 5, 30), **_HORIZON},
        sizes=range(2, 5, 2),
    ),
    "matching_pennies_3p": _one_choice("Matching pennies for three", "`Heads` or `Tails`"),
    "matrix_bos": _one_choice("Bach or Stravinsky", "`Bach` or `Stravinsky`"),
    "matrix_brps": _one_choice("Rock, paper, scissors with uneven stakes", _RPS),
    "matrix_cd": _one_choice("The game of chicken", "`Dare` or `Chicken`"),
    "matrix_mp": _one_choice("Matching pennies", "`Heads` or `Tails`"),
    "matrix_pd": _one_choice("The prisoner's dilemma", "`Cooperate` or `Defect`"),
    "matrix_rps": _one_choice("Rock, paper, scissors", _RPS),
    "matrix_rpsw": _one_choice("Rock, paper, scissors, water", f"`Water`, {_RPS}"),
    "matrix_sh": _one_choice("The stag hunt", "`Stag` or `Hare`"),
    "matrix_shapleys_game": _one_choice("Shapley's game, in which a loss costs nothing", _RPS),
}
