"""The protocol, from the bot's side."""

import json
import os
import sys

from referee.games import find_game, load_game
from referee.kit.turn import Chooser, Clock, Seating, Turn


def run(bot: Chooser) -> None:
    """Answer the referee with `bot`'s moves until the match is over."""
    # Whatever the bot prints goes to its log, where it can't run into a reply.
    replies = sys.stdout
    sys.stdout = sys.stderr

    def reply(**fields: object) -> None:
        replies.write(json.dumps(fields) + "\n")
        replies.flush()

    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            # A sandbox holds the game's code but no record of what is installed.
            address = os.environ.get("REFEREE_RULES")
            rules = load_game(address) if address else find_game(message["game"])
            options = message["options"]
            reply(ready=True)
        elif message["type"] == "start":
            seating = Seating(rules, options, message["players"], message["seat"], message["seed"])
        elif message["type"] == "turn":
            clock = Clock(message["clock"]["move_ms"], message["clock"]["reserve_ms"])
            turn = Turn(seating, message["events"], message["view"], message["legal"], clock)
            move = bot(turn)
            if turn.note is None:
                reply(move=move)
            else:
                reply(move=move, note=str(turn.note))
