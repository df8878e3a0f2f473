"""A Python bot's files as an opponent."""

import os
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from referee.basics.errors import BadBot
from referee.games import Game
from referee.games.registry import is_plug_in
from referee.kit import Turn
from referee.match import protocol
from referee.match.game_package import address_of
from referee.match.replies import ReplyReader


class BotProcess:
    """A process of its own keeps its modules apart from the trainer's. It has no sandbox."""

    def __init__(self, program: Path, rules: type[Game]) -> None:
        self._program = program
        self._rules = rules
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, turn: Turn) -> str:
        if self._process is None:
            self._start()
            self._ask(protocol.hello(turn.game, turn.options), "ready")
        lines = b""
        if not turn.memory:  # it is empty in each new game
            turn.memory["has_started"] = True
            teams = turn.teams if len(turn.teams) < turn.players else []
            lines = protocol.start(turn.seat, turn.players, turn.random.getrandbits(31), teams)
        clock = {"move_ms": turn.clock.move_ms, "reserve_ms": turn.clock.reserve_ms}
        message = {"events": turn.events, "view": turn.view, "legal": turn.legal, "clock": clock}
        lines += orjson.dumps({"type": "turn", **message}, option=orjson.OPT_APPEND_NEWLINE)
        move: str = self._ask(lines, "move")
        return move

    def _start(self) -> None:
        environment = dict(os.environ)
        if is_plug_in(self._rules) and self._rules.__module__ != "__main__":
            environment["REFEREE_RULES"] = address_of(self._rules)
            environment["PYTHONPATH"] = os.pathsep.join(str(Path(p).resolve()) for p in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-u", self._program],
            cwd=self._program.parent,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._end = weakref.finalize(self, _end, self._process)
        self._reader = ReplyReader(lambda stray: None)

    def _ask(self, lines: bytes, key: str) -> Any:
        process = self._process
        assert process and process.stdin and process.stdout
        with suppress(OSError):  # it has ended, as the reading will show
            process.stdin.write(lines)
            process.stdin.flush()
        for line in process.stdout:
            if reply := self._reader.feed(line, key):
                return reply[key]
        self.stop()
        raise BadBot(f"The opponent {self._program} ended without an answer. Its errors are above.")

    def stop(self) -> None:
        if self._process:
            self._end()
            self._process = None


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
