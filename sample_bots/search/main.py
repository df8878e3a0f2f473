"""Monte Carlo search: try each promising move in many imagined games, and play the best."""

from referee.kit import Game, Turn, run
from referee.kit.greedy import values

CANDIDATES = 6
MOST_ROUNDS = 60
# The reserve is what saves a bot when the machine stalls, so the less of it, the less we think.
SHARE_OF_MOVE = 0.5
SHARE_OF_RESERVE = 0.05


def play_out(world: Game, move: str, turn: Turn, budget_ms: float) -> float | None:
    """Our share of the win after that move and greedy moves for everyone. None if time is up."""
    game = world.copy()
    game.play(move)
    while game.winners is None:
        if len(game.legal) == 1:
            game.apply(game.legal[0])
            continue
        if turn.clock.used_ms > budget_ms:  # here, since one game can outlast a short clock
            return None
        looks = values(game.name, game.seat, game.view(game.seat), game.legal)
        if min(looks) == max(looks):
            game.apply(turn.random.choice(game.legal))
        else:
            game.apply(game.legal[looks.index(max(looks))])
    return 1 / len(game.winners) if turn.seat in game.winners else 0


def choose(turn: Turn) -> str:
    looks = dict(zip(turn.legal, values(turn.game, turn.seat, turn.view, turn.legal), strict=True))
    moves = sorted(turn.legal, key=looks.get, reverse=True)[:CANDIDATES]
    # A head start for what looks best, so that a lucky playout or two can't overrule it.
    wins = {move: 1 / place for place, move in enumerate(moves, 1)}
    budget_ms = SHARE_OF_MOVE * turn.clock.move_ms + SHARE_OF_RESERVE * turn.clock.reserve_ms

    rounds = 0
    while len(moves) > 1 and rounds < MOST_ROUNDS:
        # Every move is tried on the same imagined cards, so luck favours none of them.
        world = turn.imagine()
        results = {move: play_out(world, move, turn, budget_ms) for move in moves}
        if None in results.values():
            break
        rounds += 1
        for move, result in results.items():
            wins[move] += result
        # Stop spending time on moves that have fallen well behind.
        best = max(wins[move] for move in moves)
        moves = [move for move in moves if best - wins[move] <= 2 + rounds**0.5 / 2]

    choice = max(moves, key=wins.get)
    if rounds:
        turn.note = f"won about {min(1, wins[choice] / rounds):.0%} of {rounds} imagined games"
    return choice


if __name__ == "__main__":
    run(choose)
