import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from referee.games import find_game
from referee.match import editions, fingerprint


def test_stdout_is_put_back_when_two_threads_examine_rules_at_once(monkeypatch):
    first_has_begun = threading.Event()

    def examine_slowly(*arguments):
        """The first to begin is the first to end."""
        seconds = 0.4 if first_has_begun.is_set() else 0.2
        first_has_begun.set()
        time.sleep(seconds)
        return fingerprint.examine(*arguments)

    monkeypatch.setattr(editions, "examine", examine_slowly)
    monkeypatch.setattr(sys, "stdout", before := sys.stdout)
    battle = find_game("battle")
    question = (battle, 2, battle.read_options({}))
    with ThreadPoolExecutor() as threads:
        first = threads.submit(editions._findings, *question)
        assert first_has_begun.wait(10)
        second = threads.submit(editions._findings, *question)
    assert first.result() == second.result()
    assert sys.stdout is before
