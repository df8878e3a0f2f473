"""Whatever a bot prints, it gets a move or a fault, and its game can be saved."""

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.basics.text import printable
from referee.match.bot_seat import BotSeat, Usage
from referee.match.deals import Deal
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.match.rules import Rules
from referee.match.table import Table, new_record
from referee_sandbox.running.process import ENDED, Ending, Process

RULES = Rules.checked("battle")


class Printer(Process):
    """Prints its pieces, each on stdout or on stderr, and then runs out of time or exits."""

    def __init__(self, pieces, exits):
        self._pieces, self._exits = list(pieces), exits

    def talk(self, data=b""):
        if not self._pieces:
            return (b"", b"", 0, ENDED) if self._exits else (b"", b"", 10**12, 0)
        piece, is_stderr = self._pieces.pop(0)
        return (b"", piece, 0, 0) if is_stderr else (piece, b"", 0, 0)

    def ending(self):
        return Ending(1, 0)

    def close_stdin(self): ...

    def close(self): ...


def play(pieces, exits):
    deal = Deal(RULES.game_class, 2, "seed", 0)
    record, usage = new_record(RULES, deal, ["a", "b"]), Usage(move_log_room=10_000)
    seat = BotSeat(Printer(pieces, exits), RULES, usage, lambda: None)
    Table(RULES.game_class, deal, record, {0: seat}).play()
    assert record.winners == [1] and len(record.faults) == 1
    saved = SavedGame.from_json(orjson.loads(record.as_line()))
    Replay(saved).check()
    texts = [each["text"] for each in saved.notes + saved.logs]
    for text in (saved.faults[0]["detail"], usage.log.text(), *texts):
        assert printable(text) == text


def nest(depth, brackets):
    return brackets[0] * depth + b"1" + brackets[1] * depth


values = st.one_of(
    st.sampled_from(
        [b'"deploy 0"', b"null", b"1e999", b"9" * 400, b'"\\ud800"', b'"\\u0000\\u001b"']
    ),
    st.builds(nest, st.integers(200, 1100), st.sampled_from([(b"[", b"]"), (b'{"a":', b"}")])),
    st.text().map(lambda text: b'"%s"' % text.encode()),
    st.binary(max_size=20),
)
replies = st.builds(lambda move, note: b'{"move":%s,"note":%s}\n' % (move, note), values, values)
pieces = st.tuples(
    st.one_of(replies, values, st.just(b"\n")), st.sampled_from([False] * 4 + [True])
)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(pieces, max_size=6), st.booleans())
def test_nothing_that_a_bot_prints_stops_the_referee(pieces, exits):
    play(pieces, exits)
