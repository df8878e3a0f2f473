import os
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from referee.match.bots import make_bot
from referee.match.loop import MatchLoop
from referee.match.rules import Rules
from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache
from referee_sandbox.running import cores
from tests.support import bots, need


@pytest.fixture
def allowed(monkeypatch):
    monkeypatch.setattr(cores, "_LOCK", uuid.uuid4().hex)  # other tests hold the real ones
    need(len(os.sched_getaffinity(0)) > 1, "two cores")
    return os.sched_getaffinity(0)


def test_a_tables_processes_share_one_core_until_the_match_is_over(allowed, tmp_path):
    path = bots.write(tmp_path / "a.py", turn="reply['note'] = sorted(os.sched_getaffinity(0))")
    rules = Rules.checked("battle")
    with open_sandbox("auto", Cache()) as sandbox:
        source = sandbox.cache.add_source(path)
        players = [make_bot(sandbox, rules.game_class, name, source) for name in "ab"]
        (games,) = MatchLoop(sandbox, rules, players, "seed").play(range(1))
    (seen,) = {note["text"] for game in games for note in game.notes}
    assert seen in {f"[{core}]" for core in allowed} and os.sched_getaffinity(0) == allowed


@pytest.mark.parametrize("shared", ["network", "cache"])
def test_no_two_tables_are_kept_on_the_same_core(allowed, tmp_path, monkeypatch, shared):
    """Two users share only the first, and two of Compose's workers only the second."""
    if shared == "cache":
        monkeypatch.setattr(socket.socket, "bind", lambda *_: None)
    tables = len(allowed) + 1
    all_playing = Barrier(tables, timeout=30)

    def play(table):
        cache = Cache(tmp_path if shared == "cache" else tmp_path / str(table))
        with cores.own_core(cache.locks):
            all_playing.wait()
            return sorted(os.sched_getaffinity(0))

    with ThreadPoolExecutor(tables) as pool:
        found = sorted(pool.map(play, range(tables)))
    assert found == sorted([sorted(allowed), *([core] for core in allowed)])
