"""A Referee bot. Start from choose(), at the end. referee.kit talks to the referee."""

from referee.kit import Turn, run


def pile_size(turn: Turn, seat: int, number: int) -> int:
    front = turn.view["seats"][seat]["front"]
    return next(len(pile["cards"]) for pile in front if pile["pile"] == number)


def best_attack(turn: Turn) -> str | None:
    """Battle: attack where we have the most cards to spare, and add two together if we may."""

    def advantage(move: str) -> int:
        pile, enemy, target = map(int, move.split()[1:4])  # such as "attack 0 1 3 7+5"
        return pile_size(turn, turn.seat, pile) - pile_size(turn, enemy, target) + ("+" in move)

    return max(turn.moves("attack"), key=advantage, default=None)


def weakest_card(turn: Turn) -> str | None:
    """Durak: play the weakest card that we may. The hand is listed weakest first."""
    for card in turn.view["hand"]:
        for move in turn.legal:
            if move.endswith(card):  # such as "beat 9S"
                return move
    return None


def choose(turn: Turn) -> str:
    """Return one of turn.legal, a list of moves such as "attack 4D" or "end".

    turn.view       the position as you see it; the game's rules list its keys
    turn.seat       your seat, from 0
    turn.events     what was announced since your last turn
    turn.moves(v)   the legal moves that start with the word v
    turn.imagine()  a whole game that agrees with your view, to copy() and play() forward
    turn.clock      left_ms says how much of this move's time is left
    turn.memory     a dict of your own, emptied between games

    Whatever you print goes to your log, and turn.note is shown in the replay.
    """
    move = None
    if turn.game == "battle":
        move = best_attack(turn)
    elif turn.game == "durak":
        move = weakest_card(turn)
    return move or turn.random.choice(turn.legal)


if __name__ == "__main__":
    run(choose)
