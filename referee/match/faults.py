"""Faults, each with what its author needs in order to mend it."""

import re
from collections.abc import Sequence
from enum import StrEnum

import orjson

from referee.basics.text import printable, shortened
from referee.match.replies import as_json
from referee_sandbox.intake.advice import advice_on
from referee_sandbox.running.process import Ending

START_SECONDS = 10
OUTPUT_MB = 16
"""For start-up, and again for each game."""

# How runtimes say that an allocation was refused. Java keeps its own heap under the limit.
_NO_MEMORY = re.compile(
    r"^[\w.]*MemoryError\b|java\.lang\.OutOfMemoryError: (?:Java heap|GC)|std::bad_alloc"
    r"|heap out of memory|runtime: out of memory|memory allocation of \d+ bytes failed"
    r"|Cannot allocate memory",
    re.MULTILINE,
)
# Java and Node print the error first, and then so many frames that it would be cut off.
_DEEP_FRAMES = re.compile(r"^((?:[ \t]+at .*\n){3})(?:[ \t]+at .*\n)+", re.MULTILINE)


class FaultKind(StrEnum):
    START = "start"
    CRASH = "crash"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    MEMORY = "memory"
    OUTPUT = "output"


class Fault(Exception):
    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail


def _quoted(text: bytes) -> str:
    return f"`{shortened(printable(text[:1000]).strip(), 200)}`"


def memory(limit_mb: int, last_words: str = "") -> Fault:
    return Fault(
        FaultKind.MEMORY, f"It passed the memory limit of {limit_mb} MB.\n{last_words}".strip()
    )


def output() -> Fault:
    return Fault(FaultKind.OUTPUT, f"It printed more than the limit of {OUTPUT_MB} MB in one game.")


def illegal(move: object, legal: Sequence[str]) -> Fault:
    played = shortened(printable(as_json(move)[:1000]), 200)
    choices = ", ".join(f'"{each}"' for each in legal[:40])
    more = f" and {len(legal) - 40} more" if len(legal) > 40 else ""
    return Fault(
        FaultKind.ILLEGAL, f"It played {played}, but the legal moves were {choices}{more}."
    )


def ended(ending: Ending, stderr: bytes, limit_mb: int, *, starting: bool) -> Fault:
    without_deep_frames = _DEEP_FRAMES.sub(r"\1", printable(stderr))
    last_words = "\n".join(without_deep_frames.strip().split("\n")[-15:])
    if _NO_MEMORY.search(last_words):
        return memory(limit_mb, last_words)
    detail = f"It {ending.in_words()} before answering {'hello' if starting else 'a turn'}."
    if ending.status == 0 and not starting:
        detail += " One process plays many games: keep reading until stdin closes."
    elif ending.status == 0:
        detail += (
            " Check that something starts it: with the kit, a Python bot must end with"
            " `run(choose)`, and a function such as `main` must be called."
        )
    detail = " ".join([detail, *advice_on(last_words)])
    return Fault(
        FaultKind.START if starting else FaultKind.CRASH, f"{detail}\n{last_words}".strip()
    )


def silent(
    key: str,
    used_ms: float,
    allowed_ms: float,
    *,
    answered: bool,
    deadlocked: bool,
    wants_input: bool,
    asleep: bool,
    last_line: bytes,
    unfinished: bytes,
    stderr: bytes,
) -> Fault:
    """The fault for a reply that did not come in time. `key` is what the reply should have held."""
    starting = key == "ready"
    asked, example = ("hello", '{"ready": true}') if starting else ("a turn", '{"move": "…"}')
    if deadlocked:
        words = [
            f"It did not answer {asked}: after {used_ms:,.0f} ms of its {allowed_ms:,.0f},"
            " nothing but input could wake it."
        ]
    else:
        words = [f"It used {used_ms:,.0f} ms on {asked}, and had {allowed_ms:,.0f} ms."]
    misplaced = None if answered else _misplaced(last_line, key)
    if misplaced:
        words.append(misplaced)
        words.append(f"A reply looks like {example}, on a line of its own.")
    elif unfinished.strip():
        words.append(f"It printed {_quoted(unfinished)} without ending the line.")
    elif answered:
        pass
    elif last_line:
        words.append(f"Its last line was {_quoted(last_line)}, which {_why_not(last_line, key)}.")
        words.append(f"A reply looks like {example}, on a line of its own.")
    elif f'"{key}"'.encode() in stderr:
        words.append("Its reply seems to have gone to stderr; replies go to stdout.")
    may_need_a_flush = wants_input and not (answered or misplaced)
    if may_need_a_flush and (unfinished or not last_line):
        words.append(f"It was waiting for input: print {example} and a newline, then flush stdout.")
    elif may_need_a_flush:
        words.append("If it did print one, it must also flush stdout.")
    elif asleep and not (answered or misplaced):
        words.append("It was asleep or waiting for input. After a reply, it must flush stdout.")
    return Fault(FaultKind.START if starting else FaultKind.TIMEOUT, " ".join(words))


def _misplaced(line: bytes, key: str) -> str | None:
    """What is wrong with a reply that is there, but does not have one line to itself."""
    if line.strip() == b"}":
        return "It printed JSON over several lines, but a reply must be on one line."
    found = re.search(rb'\{\s*"%b"\s*:.*\}' % key.encode(), line[:10_000])
    if not found:
        return None
    if line[: found.start()].strip() and not line.lstrip().startswith(b"{"):
        return (
            f"Other text came before the reply on its line: {_quoted(line)}. A prompt, such as"
            ' that of input("> "), does this, and so does printing with no newline.'
        )
    if line[found.end() :].strip():
        return f"Other text came after the reply on its line: {_quoted(line)}."
    return None


def _why_not(line: bytes, key: str) -> str:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return "is not JSON" + (" (JSON needs double quotes)" if b"{'" in line else "")
    return f'has no key "{key}"' if isinstance(value, dict) else "is not a JSON object"
