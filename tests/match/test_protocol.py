import json

import pytest

from referee.match.replies import LONGEST_LINE, ReplyReader
from tests.support import bots

ECHO = "print(line, end='', file=sys.stderr)"


def test_the_dialogue(referee, tmp_path):
    bot = bots.write(tmp_path / "echo.py", always=ECHO)
    flags = ("--game", "durak", "--option", "pass_on=rank", "--move-ms", 70, "--seed", "SECRET")
    played = referee.match(bot, "random", "greedy", *flags, games=3)
    told = [json.loads(line) for line in played.log.splitlines()]
    options = {"pass_on": "rank", "max_turns": 200}
    assert told[0] == {"type": "hello", "protocol": 1, "game": "durak", "options": options}
    assert not any(word in played.log for word in ("SECRET", "greedy", "random"))

    game = played.games[0]
    start, *turns, end = told[1 : [each["type"] for each in told].index("end") + 1]
    seat = game["seats"].index("echo")
    assert start == {"type": "start", "seat": seat, "players": 3, "seed": game["seeds"][seat]}
    assert all(turn.keys() == {"type", "events", "view", "legal", "clock"} for turn in turns)
    assert turns[0]["clock"] == {"move_ms": 70, "reserve_ms": 2000}
    heard = [event["move"] for message in (*turns, end) for event in message["events"]]
    assert heard == [move for move in game["moves"] if move != "hold"]
    assert end["winners"] == game["winners"]


@pytest.mark.parametrize(
    ("chunks", "move", "log"),
    [
        ([b' {"move": "a", "x": 1} \r\n'], "a", b""),
        ([b'{"move": "a", "score": -Infinity, "note": "\\ud83d"}\n'], "a", b""),
        ([b'{"mo', b've": "a"}', b"\n"], "a", b""),
        ([b'\xef\xbb\xbf{"move": "a"}\n'], "a", b""),
        (
            [b'hi\n{"ready": true}\n\xff\n{"move": "a"}\n{"move": "b"}\nbye'],
            "a",
            b'hi\n{"ready": true}\n\xff\n{"move": "b"}\nbye',
        ),
        (
            [b'["move"]\n', b'say {"move": "b"}\n', b'{"move": "a"}\n'],
            "a",
            b'["move"]\nsay {"move": "b"}\n',
        ),
    ],
)
def test_only_the_reply_stays_out_of_the_log(chunks, move, log):
    logged = []
    reader = ReplyReader(logged.append)
    *nothing, reply = [reader.feed(chunk, "move") for chunk in chunks]
    assert (any(nothing), reply["move"], b"".join(logged)) == (False, move, log)


def test_the_end_of_an_overlong_line_is_no_reply():
    reader = ReplyReader(lambda _: None)
    assert reader.feed(b"x" * (LONGEST_LINE + 1), "move") is None and not reader.unfinished
    assert reader.feed(b'{"move": "b"}\n{"move": "a"}\n', "move") == {"move": "a"}


@pytest.mark.parametrize(
    ("turn", "kind", "words"),
    [
        ("os.kill(os.getpid(), 11)", "crash", "SIGSEGV"),
        ("os.close(1); time.sleep(60)", "crash", "closed its stdout"),
        ("os.fork() and os._exit(3); time.sleep(60)", "crash", "status 3"),
        ("reply = {'move': 0}", "illegal", "played 0"),
        ("reply = {'move': ['end']}", "illegal", '["end"]'),
        ("print(reply); continue", "timeout", "double quotes"),
        (
            "print(json.dumps(reply), end='', flush=True); continue",
            "timeout",
            "without ending the line",
        ),
        ("print(json.dumps(reply), file=sys.stderr); continue", "timeout", "gone to stderr"),
        ("reply = {'action': 1}", "timeout", 'no key "move"'),
    ],
)
def test_a_faults_detail_says_what_to_mend(referee, tmp_path, turn, kind, words):
    clock = 60_000 if kind == "crash" else 100
    bot = bots.write(tmp_path / "bad.py", turn=turn)
    played = referee.match(bot, "random", "--move-ms", clock, "--reserve-ms", 0)
    assert played.faults == {kind: 2} and words in played.detail


def test_a_bot_that_never_reads_cannot_block_the_referee(referee, tmp_path):
    setup = "print('{\"ready\": true}')\nimport fcntl\nfcntl.fcntl(0, 1031, 4096)\ntime.sleep(60)"
    played = referee.match(
        bots.write(tmp_path / "deaf.py", setup=setup), "random", "--players", 12, "--reserve-ms", 0
    )
    assert played.faults == {"timeout": 2}


def test_notes_are_saved_and_a_terminal_gets_only_text(referee, tmp_path):
    turn = "reply['note'] = '\\x1b[2J[bold]' + 'x' * 900\n"
    turn += "if turns == 3: sys.exit('\\x1b]0;title\\x07')"
    played = referee.match(bots.write(tmp_path / "\x1b[31mred.py", turn=turn), "random")
    note = played.games[0]["notes"][0]
    assert (note["at"], note["seat"], len(note["text"])) == (0, 0, 500)
    shown = referee("replay", "saved.jsonl").stdout + played.log
    assert "\x1b" not in shown and "\\x1b[2J[bold]" in shown and "\\x1b]0;title" in shown


def nested(depth, key):
    """A turn's code, which replies with arrays that deep under the key."""
    head = "'{\"move\": '" if key == "move" else "json.dumps(reply)[:-1] + ', \"note\": '"
    return f"print({head} + '[' * {depth} + ']' * {depth} + '}}', flush=True); continue"


@pytest.mark.parametrize("depth", [300, 1010])
def test_a_deeply_nested_move_is_illegal_and_such_a_note_is_harmless(referee, tmp_path, depth):
    played = referee.match(bots.write(tmp_path / "a.py", turn=nested(depth, "move")), "random")
    assert played.faults == {"illegal": 2} and "nested too deeply" in played.detail
    assert "is illegal" in referee("debug", "a.py", "saved.jsonl").stdout
    played = referee.match(bots.write(tmp_path / "a.py", turn=nested(depth, "note")), "random")
    assert played.faults == {} and "nested too deeply" in played.games[0]["notes"][0]["text"]
