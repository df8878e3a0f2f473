"""The protocol, from the bot's side."""

import json
import sys
from collections.abc import Callable
from functools import partial

from referee.kit.turn import Chooser, Clock, Seating, Turn, rules_named

instead_of_running: Callable[[Chooser], None] | None = None
"""Set while `import_bot` loads a program, which is how it gets hold of the bot."""


def run(bot: Chooser) -> None:
    """Answer the referee with `bot`'s moves until the match is over."""
    if instead_of_running:
        instead_of_running(bot)
    # Whatever the bot prints goes to its log, where it can't run into a reply.
    replies = sys.stdout
    sys.stdout = sys.stderr

    def reply(**fields: object) -> None:
        replies.write(json.dumps(fields) + "\n")
        replies.flush()

    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            game = message["game"]
            rules = rules_named(game)
            options = message["options"]
            if parameters := message.get("parameters"):
                bot = _given(bot, parameters)
                reply(ready=True, parameters=list(parameters))
            else:
                reply(ready=True)
        elif message["type"] == "start":
            teams = message.get("teams") or [[seat] for seat in range(message["players"])]
            seating = Seating(game, rules, options, teams, message["seat"], message["seed"])
        elif message["type"] == "turn":
            clock = Clock(message["clock"]["move_ms"], message["clock"]["reserve_ms"])
            turn = Turn(seating, message["events"], message["view"], message["legal"], clock)
            move = bot(turn)
            if turn.note is None:
                reply(move=move)
            else:
                reply(move=move, note=str(turn.note))


def _given(bot: Chooser, parameters: dict[str, object]) -> Chooser:
    from referee.kit.parameters import BadParameter, checked_parameters  # slow to import

    try:
        return partial(bot, **checked_parameters(bot, parameters))
    except BadParameter as error:
        sys.exit(str(error))
