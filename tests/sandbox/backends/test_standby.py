"""The order in which containers are started ahead of need."""

import signal
import threading
import time
from contextlib import closing

import pytest

from referee_sandbox.backends.docker.standby import Standby
from tests.support import wait_for


class HeldStarts:
    """Each start lasts until it is let go."""

    def __init__(self):
        self.gates = {name: threading.Event() for name in "abcde"}
        self.begun = []
        self.closed = []

    def __call__(self, name):
        self.begun.append(name)
        self.gates[name].wait(10)
        return HeldContainer(name, self.closed)

    def let_go(self, names):
        for name in names:
            self.gates[name].set()

    def settle_at(self, names):
        wait_for(lambda: len(self.begun) >= len(names), "the starts")
        time.sleep(0.05)  # for any that should not begin
        assert sorted(self.begun) == list(names)


class HeldContainer:
    def __init__(self, name, closed):
        self.name = name
        self.close = lambda: closed.append(name)


def test_later_ones_start_last_and_one_by_one_until_they_are_needed():
    starts = HeldStarts()
    with closing(Standby(starts)) as standby:
        standby.expect("ab", later="cde")
        starts.settle_at("ab")
        starts.let_go("ab")
        assert [standby.take(name).name for name in "ab"] == ["a", "b"]
        starts.settle_at("abc")
        standby.expect("cde")
        starts.settle_at("abcde")
        starts.let_go("cde")
        assert standby.take("c").name == "c"
    assert sorted(starts.closed) == ["d", "e"]


def test_those_that_have_not_begun_are_dropped_at_the_end():
    starts = HeldStarts()
    with closing(Standby(starts)) as standby:
        standby.expect("", later="abc")
        starts.settle_at("a")
        standby.expect("")
        starts.let_go("abc")
    assert starts.begun == starts.closed == ["a"]


def test_ctrl_c_does_not_cut_a_start_short_and_lose_its_container():
    closed = []

    def start(name):
        time.sleep(0.05)  # until it is waited for
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.05)
        return HeldContainer(name, closed)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), closing(Standby(start)) as standby:
            standby.take("a")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert closed == ["a"]
