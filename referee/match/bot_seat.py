"""One bot process, on the clock."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from referee.basics.text import Log, printable, shortened
from referee.basics.units import MB
from referee.games import Event, Game, Value
from referee.match import faults, protocol
from referee.match.broken_rules import raised
from referee.match.records import Remark, SavedGame
from referee.match.replies import ReplyReader, as_json
from referee.match.rules import Rules
from referee.match.seat import Seat
from referee_sandbox.running.process import (
    ASLEEP,
    DEADLOCKED,
    ENDED,
    OVER_MEMORY,
    WANTS_INPUT,
    Process,
)

LOG_BYTES = 512 * 1024
LONGEST_NOTE = 500
_MOVE_LOG_BYTES = 2048
_LAST_WORDS_BYTES = 2000
_GOODBYE_NS = 250 * 10**6
_MOST_OUTPUT = faults.OUTPUT_MB * MB


@dataclass
class Usage:
    """What all of a bot's processes printed and used."""

    log: Log = field(default_factory=lambda: Log(LOG_BYTES))
    slowest_ns: int = 0
    peak_bytes: int = 0
    used_ns: int = 0
    """All the time that they were charged, start-up included."""
    move_log_room: int = 0
    """How many more bytes of its log are also kept beside the moves that printed them."""

    def add(self, other: "Usage") -> None:
        self.log.append(other.log)
        self.slowest_ns = max(self.slowest_ns, other.slowest_ns)
        self.peak_bytes = max(self.peak_bytes, other.peak_bytes)
        self.used_ns += other.used_ns


class BotSeat(Seat):
    """A bot's process in a seat. `start` and `end` are sent together with the next `turn`."""

    def __init__(
        self, process: Process, rules: Rules, usage: Usage, tick: Callable[[], None]
    ) -> None:
        self._process = process
        self._rules = rules
        self._usage = usage
        self._tick = tick
        self._reader = ReplyReader(self._log)
        self._unsent = self._stderr = b""
        self._move_log: Log | None = None
        self._charged_ns = self._unanswered_ns = self._printed = 0
        self._allowance_ns = rules.move_ms * 10**6
        self.is_ready = self.is_stopped = False

    def greet(self, parameters: Mapping[str, Value]) -> dict[str, Any]:
        """Returns its reply."""
        hello = protocol.hello(self._rules.game, self._rules.options, parameters)
        reply, _ = self._exchange(hello, "ready", faults.START_SECONDS * 10**9)
        self._move_log = None
        self.is_ready = True
        return reply

    def begin(self, seat: int, record: SavedGame) -> None:
        self._seat = seat
        self._record = record
        self._told = self._printed = 0
        self._set_reserve(self._rules.reserve_ms * 10**6)
        self._unsent += protocol.start(
            seat, self._rules.players, record.seeds[seat], record.edition.teams
        )

    def _set_reserve(self, reserve_ns: int) -> None:
        self._reserve_ns = reserve_ns
        self._clock = {"move_ms": self._rules.move_ms, "reserve_ms": reserve_ns // 10**6}

    def choose(self, game: Game, events: list[Event]) -> str:
        try:
            lines = self._unsent + protocol.turn(game, events[self._told :], self._clock)
        except Exception as error:  # from the game's `view`, or for what is not JSON
            raise raised(game.name, error, self._record.moves) from error
        self._unsent = b""
        self._told = len(events)
        try:
            reply, used_ns = self._exchange(lines, "move", self._allowance_ns + self._reserve_ns)
        finally:
            if self._move_log:
                self._keep_move_log(self._move_log.text())
        if used_ns > self._usage.slowest_ns:
            self._usage.slowest_ns = used_ns
        if used_ns > self._allowance_ns:
            self._set_reserve(self._reserve_ns + self._allowance_ns - used_ns)
            self._record.reserves.append([len(self._record.moves), self._clock["reserve_ms"]])
        if len(reply) > 1 and (note := reply.get("note")) is not None:
            text = printable(note if isinstance(note, str) else as_json(note))
            self._record.notes.append(self._remark(shortened(text, LONGEST_NOTE)))
        try:
            return game.legal[game.legal.index(reply["move"])]
        except ValueError:
            raise faults.illegal(reply["move"], game.legal) from None

    def _remark(self, text: str) -> Remark:
        return Remark(seat=self._seat, at=len(self._record.moves), text=text)

    def _keep_move_log(self, text: str) -> None:
        self._move_log = None
        self._usage.move_log_room -= len(text)
        self._record.logs.append(self._remark(text))

    def end(self, events: list[Event], winners: list[int]) -> None:
        self._unsent += protocol.end(events[self._told :], winners, self._record.scores)

    def _exchange(self, lines: bytes, key: str, allowed_ns: int) -> tuple[dict[str, Any], int]:
        wants_input = False
        stderr = b""
        while True:
            stdout, other, charged_ns, state = self._process.talk(lines)
            reply = self._reader.feed(stdout, key) if stdout else None
            if other:
                self._log(other)
                stderr = (stderr + other)[-_LAST_WORDS_BYTES:]
                self._stderr = (self._stderr + other)[-_LAST_WORDS_BYTES:]
            self._printed += len(stdout) + len(other)
            used_ns = self._unanswered_ns = charged_ns - self._charged_ns

            if state & OVER_MEMORY:
                raise faults.memory(self._rules.memory_mb)
            if self._printed > _MOST_OUTPUT:
                raise faults.output()
            if reply and used_ns <= allowed_ns:
                self._charged_ns = charged_ns
                self._unanswered_ns = 0
                return reply, used_ns
            wants_input = bool(state & WANTS_INPUT) or (wants_input and not (stdout or other))
            if used_ns > allowed_ns or state & DEADLOCKED:
                raise faults.silent(
                    key,
                    used_ns / 1e6,
                    allowed_ns / 1e6,
                    answered=bool(reply),
                    deadlocked=used_ns <= allowed_ns,
                    wants_input=wants_input,
                    asleep=bool(state & ASLEEP),
                    stderr=stderr,
                    last_line=self._reader.last_line,
                    unfinished=self._reader.unfinished,
                )
            if state & ENDED:
                ending = self._process.ending()
                limit_mb = self._rules.memory_mb
                raise faults.ended(ending, self._stderr, limit_mb, starting=key == "ready")
            lines = b""
            self._tick()

    def _log(self, data: bytes) -> None:
        if data:
            self._usage.log.write(data)
            if self._usage.move_log_room > 0:
                self._move_log = self._move_log or Log(_MOVE_LOG_BYTES)
                self._move_log.write(data)

    def dismiss(self) -> None:
        """Send the last `end`, and close stdin."""
        self._hear(self._unsent)
        self._process.close_stdin()

    def await_exit(self) -> None:
        """Waits a moment for it to exit, keeping what it prints. Nothing is a fault any more."""
        while self._hear(b""):
            self._tick()

    def _hear(self, lines: bytes) -> bool:
        stdout, other, charged_ns, state = self._process.talk(lines)
        self._log(stdout + other)
        self._printed += len(stdout) + len(other)
        in_time = charged_ns - self._charged_ns < _GOODBYE_NS
        return in_time and self._printed < _MOST_OUTPUT and not state & (ENDED | OVER_MEMORY)

    def stop(self) -> None:
        if not self.is_stopped:
            self.is_stopped = True
            self._usage.used_ns += self._charged_ns + self._unanswered_ns
            with self._process as process:
                self._reader.flush()
                self._usage.peak_bytes = max(self._usage.peak_bytes, process.ending().peak_bytes)
