"""Monte Carlo search: try each promising move in many imagined games, and play the best."""

from referee.kit import Game, Turn, run

CANDIDATES = 6
MOST_ROUNDS = 60
# The reserve is what saves a bot when the machine stalls, so the less of it, the less we think.
SHARE_OF_MOVE = 0.5
SHARE_OF_RESERVE = 0.05


def play_out(world: Game, move: str, turn: Turn, budget_ms: float) -> Game | None:
    """The game after that move and then greedy moves for everyone. None if time is up."""
    game = world.copy()
    game.play(move)
    while game.winners is None:
        if len(game.legal) == 1:
            game.apply(game.legal[0])
            continue
        if turn.clock.used_ms > budget_ms:  # here, since one game can outlast a short clock
            return None
        looks = list(game.move_values(game.seat, game.view(game.seat), game.legal))
        if min(looks) == max(looks):
            game.apply(turn.random.choice(game.legal))
        else:
            game.apply(game.legal[looks.index(max(looks))])
    return game


def choose(turn: Turn) -> str:
    looks = dict(zip(turn.legal, turn.values(), strict=True))
    if len(set(looks.values())) == 1:  # greedy has no opinion, so every move is a candidate
        moves = turn.random.sample(turn.legal, len(turn.legal))
        head_start = dict.fromkeys(moves, 0.0)
    else:
        moves = sorted(turn.legal, key=looks.get, reverse=True)[:CANDIDATES]
        # So that a lucky playout or two can't overrule what looks best.
        head_start = {move: 1 / place for place, move in enumerate(moves, 1)}
    budget_ms = SHARE_OF_MOVE * turn.clock.move_ms + SHARE_OF_RESERVE * turn.clock.reserve_ms
    points = dict.fromkeys(moves, 0.0)
    swing = 0.0  # the most that a move has changed in one game: a whole win, or some points

    def merit(move: str) -> float:
        return head_start[move] + points[move] / (swing or 1)

    rounds = 0
    while len(moves) > 1 and rounds < MOST_ROUNDS and turn.clock.used_ms < budget_ms:
        # Every move is tried on the same imagined cards, so luck favours none of them.
        world = turn.imagine()
        endings = [play_out(world, move, turn, budget_ms) for move in moves]
        if None in endings:
            break
        rounds += 1
        results = [turn.points(ending) for ending in endings]
        swing = max(swing, max(results) - min(results))
        for move, result in zip(moves, results, strict=True):
            points[move] += result
        # Stop spending time on moves that have fallen well behind.
        best = max(map(merit, moves))
        moves = [move for move in moves if best - merit(move) <= 2 + rounds**0.5 / 2]

    choice = max(moves, key=merit)
    if rounds:
        turn.note = f"took {points[choice] / rounds:.0%} of the points in {rounds} imagined games"
    return choice


if __name__ == "__main__":
    run(choose)
