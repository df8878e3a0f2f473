"""The part of a ladder's match that goes on starting its bots, at each size of field."""

import sys

from benchmarks.measuring import timed
from referee.match.bots import make_bot
from referee.match.loop import MatchLoop
from referee.match.rules import Rules
from referee.tournament.stages import Entry, Ladder
from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache
from tests.support import SAMPLES

FIELDS = (30, 150, 1500)
THINKING_MS = (0, 5)
"""For each move. It is added to the time of bots that answer at once."""
DEALS = 48


def measure(sandbox, game):
    rules = Rules.checked(game)
    source = sandbox.cache.add_source(SAMPLES / "random")
    players = [make_bot(sandbox, rules.game_class, str(n), source) for n in range(rules.sides)]

    def play(deals):
        return list(MatchLoop(sandbox, rules, players, "length").play_block(range(deals), 600))

    moves = sum(len(each.moves) for deal in play(DEALS) for each in deal) / DEALS
    shortest = timed(lambda: play(1), 3)
    each_deal = (timed(lambda: play(1 + DEALS), 3) - shortest) / DEALS
    starting = shortest - each_deal
    print(f"{sandbox.name}, {game}: starting takes {starting:.2f} s")
    for size in FIELDS:
        entries = [Entry(str(bot)) for bot in range(size)]
        deals = Ladder(entries=entries, seats=rules.sides).share.match_deals
        parts = (
            f"{starting / (starting + deals * (each_deal + moves * ms / 1000)):.0%} at {ms} ms"
            for ms in THINKING_MS
        )
        print(f"  {size:,} bots, {deals} deals: {', '.join(parts)}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("bubblewrap", "docker"):
        with open_sandbox(name, Cache()) as opened:
            for slug in ("battle", "durak"):
                measure(opened, slug)
