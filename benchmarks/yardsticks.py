"""What the referee's speed is held against. Each gives decisions a second."""

import importlib.util
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import orjson

from referee.match import protocol
from referee.match.deals import Deal
from referee.match.rules import Rules

SECONDS = 2
_BAREST_C = r"""
#include <unistd.h>
int main(void) {
    char line[4096];
    while (read(0, line, sizeof line) > 0 && write(1, "{\"move\": \"take\"}\n", 17) > 0) {}
}
"""
_KAGGLE = f"""
import time, kaggle_environments
game, decisions, started = kaggle_environments.make("connectx"), 0, time.perf_counter()
while time.perf_counter() - started < {SECONDS}:
    decisions += len(game.run(["random", "random"])) - 1
print(decisions / (time.perf_counter() - started))
"""


def barest_c_bot(folder):
    build = ["gcc", "-O2", "-x", "c", "-", "-o", folder / "barest"]
    subprocess.run(build, input=_BAREST_C, text=True, check=True)
    return [folder / "barest"]


def _turn_of_800_bytes():
    """A real turn of durak's shape, padded with discards."""
    view = {
        "hand": ["4D", "9H", "KS", "5C", "7D", "JH", "2S"],
        "hand_sizes": [7, 6, 8, 7],
        "known": [[], [], ["7D", "JH"], []],
        "trump_card": "8C",
        "stock": 12,
        "table": [["6H", "9S"], ["6D", None]],
        "discard": [],
        "attacker": 2,
        "defender": 0,
    }
    events = [{"seat": seat, "move": "beat 9S"} for seat in range(4)]
    turn = {"type": "turn", "events": events, "view": view, "legal": ["beat 9H", "beat KS", "take"]}
    while len(line := json.dumps(turn, separators=(",", ":"))) < 795:
        view["discard"].append("3H")
    return line.ljust(799).encode() + b"\n"


@contextmanager
def _started(command, count):
    """The two pipes of each bot, once it is answering."""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    # With no PYTHONUNBUFFERED of ours, so that a reply comes in one piece.
    bots = [subprocess.Popen(command, env={}, **pipes) for _ in range(count)]
    ends = [(bot.stdin.fileno(), bot.stdout.fileno()) for bot in bots]
    for into, out_of in ends:
        os.write(into, _turn_of_800_bytes())
        assert os.read(out_of, 4096).endswith(b"}\n")
    yield ends
    for bot in bots:
        bot.communicate()


def floor(command):
    """A loop that only writes a fixed line to two bots in turn, and reads each reply."""
    line = _turn_of_800_bytes()
    decisions = 0
    with _started(command, 2) as ends:
        turns = ends * 500
        started = time.perf_counter()
        while (seconds := time.perf_counter() - started) < SECONDS:
            for into, out_of in turns:
                os.write(into, line)
                os.read(out_of, 4096)
            decisions += len(turns)
    return decisions / seconds


def bare_loop(command, game):
    """Our rules and messages, with no sandbox, clock, log, check, start-up or saving."""
    rules = Rules.checked(game)
    clock = {"move_ms": 100, "reserve_ms": 2000}
    decisions = 0
    with _started(command, rules.players) as ends:
        started = time.perf_counter()
        while (seconds := time.perf_counter() - started) < SECONDS:
            deck = Deal(rules.game_class, rules.players, "bare", decisions).deck
            state = rules.game_class(rules.players, deck, rules.options)
            events = []
            told = [0] * rules.players
            while state.winners is None:
                into, out_of = ends[state.seat]
                os.write(into, protocol.turn(state, events[told[state.seat] :], clock))
                told[state.seat] = len(events)
                decisions = decisions + 1
                if event := state.apply(orjson.loads(os.read(out_of, 4096))["move"]):
                    events.append(event)
    return decisions / seconds


def kaggle():
    """None if kaggle-environments is neither here nor in the Python that KAGGLE_PYTHON names."""
    is_here = importlib.util.find_spec("kaggle_environments")
    if python := os.environ.get("KAGGLE_PYTHON") or (is_here and sys.executable):
        printed = subprocess.check_output([python, "-c", _KAGGLE], stderr=subprocess.DEVNULL)
        return float(printed.split()[-1])
    return None
