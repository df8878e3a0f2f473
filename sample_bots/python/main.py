"""A Referee bot. It plays every game, at random until you teach it better."""

from referee.kit import Turn, run


def choose(turn: Turn) -> str:
    """Return one of turn.legal, a list of moves such as "attack 4D" or "end".

    turn.view       the position as you see it; the game's page lists its keys
    turn.seat       your seat, from 0
    turn.moves(v)   the legal moves that start with the word v
    turn.imagine()  a whole game that agrees with your view, to copy() and play() forward
    turn.clock      left_ms says how much of this move's time is left
    turn.memory     a dict of your own, emptied between games

    Whatever you print goes to your log, and turn.note is shown in the replay.
    """
    return turn.random.choice(turn.legal)


if __name__ == "__main__":
    run(choose)
