"""The parts of Windows' back end that any system can run."""

import subprocess

import pytest

from referee_sandbox.backends.windows import shell
from referee_sandbox.running.windows.coarse_clock import STEP_NS, CoarseClock

MS = 10**6


@pytest.mark.parametrize(
    "words",
    [
        "-o ./.built main.c -lm",
        """'a b' "c $NAME ${NAME}d" e\\ f '' 'it'"'"'s' "\\$ \\n" '$NAME' """,
        "-Xmx${NAME}m $MISSING '.built;lib/*' 'a && b' é#",
        "*.c ./*.c src/?.c [ab].c '*.c' *.none",
    ],
)
def test_words_mean_what_they_do_to_sh(tmp_path, words):
    (tmp_path / "src").mkdir()
    for name in ("a.c", "b.c", "src/c.c"):
        (tmp_path / name).touch()
    variables = {"NAME": "value"}
    printed = subprocess.check_output(
        ["/bin/sh", "-c", f"printf '%s\\n' {words}"], cwd=tmp_path, env=variables, text=True
    )
    first, second = shell.steps_of(f"exec first&& second {words}")
    assert first == ["first"]
    assert shell.expanded(second[1:], variables, tmp_path) == printed.splitlines()


@pytest.mark.parametrize(
    "command",
    [
        "a | b",
        "a; b",
        "a\nb",
        "a > b",
        "a &",
        "a $(b)",
        'a "`b`"',
        "A=1 b",
        "a # b",
        "a 'b",
        "a &&",
    ],
)
def test_more_is_left_to_a_real_shell(command):
    assert shell.steps_of(command) is None


class Machine:
    """Counts time as Windows does: each step goes whole to whoever is running at its end."""

    def __init__(self):
        self.now = self.cpu = self.idle = 0
        self.clock = CoarseClock(lambda: self.now, lambda: self.cpu, lambda: self.idle)

    def spend(self, ms, *, threads, idle_cores=0):
        for _ in range(ms):
            steps = (self.now + MS) // STEP_NS - self.now // STEP_NS
            self.now += MS
            self.cpu += steps * STEP_NS * threads
            self.idle += steps * STEP_NS * idle_cores
            self.clock.look()

    def move(self, *spells):
        """The milliseconds that a move is charged."""
        before = self.clock.charged_ns()
        self.clock.begin()
        for ms, threads, idle_cores in spells:
            self.spend(ms, threads=threads, idle_cores=idle_cores)
        return (self.clock.charged_ns() - before) / MS


def test_a_quick_move_is_never_charged_a_whole_step():
    machine = Machine()
    assert max(machine.move((1, 1, 3)) for _ in range(100)) == 1


@pytest.mark.parametrize(
    ("spells", "least", "most"),
    [
        ([(90, 1, 3)], 74, 90),
        ([(100, 4, 0)], 330, 440),
        ([(700, 0, 0), (20, 1, 0)] * 3, 45, 95),
        ([(150, 0, 3)], 110, 150),
        ([(2000, 0, 0)], 950, 2000),
    ],
    ids=["thinking", "four threads", "waiting for a core", "asleep", "asleep on a busy machine"],
)
def test_what_a_move_is_charged(spells, least, most):
    machine = Machine()
    assert all(least <= machine.move(*spells) <= most for _ in range(20))


def test_time_out_of_turn_is_charged_to_the_next_move():
    machine = Machine()
    machine.move((1, 1, 0))
    machine.spend(500, threads=1)
    machine.clock.begin()
    assert machine.clock.charged_ns() > 470 * MS
