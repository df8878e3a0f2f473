import os
from contextlib import ExitStack, suppress

import pytest

from referee.match.bots import make_bot
from referee.match.loop import MatchLoop
from referee.match.rules import Rules
from referee_sandbox.backends import Program, open_sandbox
from referee_sandbox.cache import Cache
from referee_sandbox.limits import Limits
from referee_sandbox.running.process import ENDED
from referee_sandbox.running.watchdog import PortableWatchdog
from tests.support import INPUTS, SAMPLES, bots
from tests.support.load import busy_loops

BURN = """
def burn(seconds):
    import hashlib  # which lets other threads run
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        hashlib.sha256(bytes(100_000)).digest()
"""
CHEATS = {
    "sleeps": "time.sleep(0.4)",
    "sleeps in snatches": "[(time.sleep(0.001), print(file=sys.stderr)) for _ in range(600)]",
    "prints as it thinks": "[(burn(0.0003), print()) for _ in range(400)]",
    "threads": """
        from threading import Thread
        threads = [Thread(target=burn, args=[0.07]) for _ in range(2)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
    """,
    "children": """
        for _ in range(2):
            if os.fork() == 0:
                burn(0.08), os._exit(0)
        os.wait(), os.wait()
    """,
    "stops itself": "os.kill(os.getpid(), 19)",
    "sleeps beside a zombie": "os.fork() or os._exit(0); time.sleep(0.4)",
    "sleeps through signals": """
        import signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        time.sleep(0.6)
    """,
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_time_is_paid_for_however_it_is_spent(any_sandbox, cheat):
    bot = bots.write(any_sandbox.folder / "cheat.py", setup=BURN, turn=CHEATS[cheat])
    played = any_sandbox.match(bot, "random", "--reserve-ms", 0)
    assert played.faults == {"timeout": 2}
    assert "had 100 ms" in played.detail


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_sleep_is_seen_where_each_print_hands_the_core_to_the_referee(tmp_path, stream):
    """Some kernels always do that. A real-time priority makes any kernel do it."""
    naps = f"[(time.sleep(0.001), print(file=sys.{stream})) for _ in range(600)]"
    (tmp_path / "naps.py").write_text(f"import sys, time\n{naps}")
    program = Program(tmp_path, "exec python3 naps.py", ("python",))
    with ExitStack() as stack:
        sandbox = stack.enter_context(open_sandbox("none", Cache()))
        stack.enter_context(sandbox.taking_turns())
        process = stack.enter_context(sandbox.launch(program, Limits()))
        with suppress(PermissionError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        state = 0
        while not state & ENDED:
            _, _, charged_ns, state = process.talk()
    assert charged_ns > 300e6


# Each child ends between two looks at the family, and its time is added to no parent's.
SWARM = """
import ctypes, signal, struct, threading
libc = ctypes.CDLL(None)
CLONE = {"x86_64": 56, "aarch64": 220}[os.uname().machine]

def swarm(fork=os.fork, end=lambda: os._exit(0), count=40):
    '''Returns how many milliseconds the children ran, by their own clocks.'''
    total = 0
    for _ in range(count):
        heard, told = os.pipe()
        if fork() == 0:
            while time.process_time() < 0.003:
                pass
            os.write(told, b"%d" % time.process_time_ns())
            end()
        os.close(told)
        total += int(os.read(heard, 32))
        os.close(heard)
    return total / 1e6

def orphan():
    if child := os.fork():
        return os.waitpid(child, 0)
    return os.fork() and os._exit(0)

def untraced():
    child = ctypes.PyDLL(None).syscall(CLONE, 0x800000 | signal.SIGCHLD, 0, 0, 0, 0)
    return os.fork() if child < 0 else child

def ignore():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)

def never_wait():
    libc.sigaction(signal.SIGCHLD, struct.pack("P128siP", 0, b"", 2, 0), None)  # SA_NOCLDWAIT
"""
SWARMS = {
    "SIGCHLD ignored": "ignore(); spent = swarm()",
    "SA_NOCLDWAIT": "never_wait(); spent = swarm()",
    "killed": "never_wait(); spent = swarm(end=lambda: os.kill(os.getpid(), 9))",
    "untraced": "ignore(); spent = swarm(untraced)",
    "orphans": "spent = swarm(orphan)",
    "zombies": "spent = swarm()",
    "waited for": "spent = swarm(); [os.wait() for _ in range(40)]",
}


@pytest.mark.parametrize("kind", SWARMS)
def test_short_lived_children_are_paid_for_once(confined, kind):
    turn = f"""
        if turns == 1:
            own, began = time.process_time(), time.monotonic()
            {SWARMS[kind]}
            least = spent + (time.process_time() - own) * 1000
            most = (time.monotonic() - began) * 1000 * len(os.sched_getaffinity(0))
        elif turns == 2:
            print(least, 5000 - message["clock"]["reserve_ms"], most)
    """
    bot = bots.write(confined.folder / "swarm.py", setup=SWARM, turn=turn)
    played = confined.match(bot, "random", "--move-ms", 1, "--reserve-ms", 5000)
    assert played.faults == {} and len(played.log.splitlines()) == 2
    for line in played.log.splitlines():
        least, charged, most = map(float, line.split())
        assert least - 5 < charged < most + 20, line


def test_thinking_out_of_turn_is_paid_for(any_sandbox):
    bot = bots.write(
        any_sandbox.folder / "eager.py", setup=(INPUTS / "bots/thinks_out_of_turn.py").read_text()
    )
    honest = bots.write(
        any_sandbox.folder / "half.py", setup=(INPUTS / "bots/half_clock.py").read_text()
    )
    played = any_sandbox.match(bot, honest, "--reserve-ms", 0, "--move-ms", 200, "--seed", 1)
    assert [each["faults"] for each in played.summary["bots"]] == [{"timeout": 2}, {}]


def test_time_over_the_allowance_comes_out_of_the_reserve(referee, tmp_path):
    bot = bots.write(
        tmp_path / "slow.py", setup=BURN, turn="print(message['clock']['reserve_ms']); burn(0.05)"
    )
    played = referee.match(bot, "random", "--move-ms", 10, "--reserve-ms", 100)
    reserves = [int(line) for line in played.log.split()]
    assert reserves[0] == 100 and 0 < reserves[1] <= 60 and reserves.count(100) == 2
    assert played.faults == {"timeout": 2}


@pytest.fixture
def busy_host(request):
    """A match keeps to one core, so the whole test does, and only that core need be busy."""
    allowed = os.sched_getaffinity(0)
    if "relayed" not in request.node.name:  # by which route a container may run on any
        os.sched_setaffinity(0, {max(allowed)})
    with busy_loops(seconds=400):
        yield
    os.sched_setaffinity(0, allowed)


def test_a_busy_host_never_makes_a_bot_late(any_sandbox, busy_host):
    """A short form of `make soak-clock`."""
    bot = bots.write(
        any_sandbox.folder / "half.py", setup=(INPUTS / "bots/half_clock.py").read_text()
    )
    played = any_sandbox.match(bot, bot, "--reserve-ms", 0, "--move-ms", 20, "--seed", 1, games=4)
    assert played.summary["decisions"] > 100
    assert not any(game["faults"] for game in played.games)


def test_a_busy_host_does_not_make_children_and_signals_dear(confined, busy_host):
    """With no cgroup each of these waits for the tracer, which itself waits for a core."""
    turn = """
        if turns == 1:
            before = sum(os.times()[:4])
            for _ in range(40):
                os.waitpid(os.posix_spawnp("true", ["true"], {}), 0)
                signal.raise_signal(signal.SIGUSR1)
            used = (sum(os.times()[:4]) - before) * 1000
        elif turns == 2:
            print(used, 5000 - message["clock"]["reserve_ms"], len(caught))
            caught.clear()
    """
    setup = "import signal; caught = []; signal.signal(signal.SIGUSR1, lambda *_: caught.append(1))"
    bot = bots.write(confined.folder / "parent.py", setup=setup, turn=turn)
    played = confined.match(bot, "random", "--move-ms", 1, "--reserve-ms", 5000)
    assert played.faults == {} and len(played.log.splitlines()) == 2
    for line in played.log.splitlines():
        used, charged, caught = map(float, line.split())
        assert caught == 40 and charged < used + 50, line  # os.times counts in steps of 10 ms


def test_the_meter_for_systems_without_proc_keeps_time_and_memory(tmp_path):
    rules = Rules.checked("battle", reserve_ms=0, memory_mb=100)
    kinds = {
        "": [],
        "time.sleep(2)": ["timeout"],
        "burn(1)": ["timeout"],
        "x = b'x' * 2**28; time.sleep(0.09)": ["memory"],
    }
    with open_sandbox("none", Cache()) as sandbox:
        sandbox.watchdog = PortableWatchdog
        for turn, expected in kinds.items():
            paths = {
                "a": bots.write(tmp_path / "a.py", setup=BURN, turn=turn),
                "b": SAMPLES / "random",
            }
            players = [
                make_bot(sandbox, rules.game_class, name, sandbox.cache.add_source(path))
                for name, path in paths.items()
            ]
            roomy = (
                Rules.checked("battle", move_ms=5000, memory_mb=100)
                if "memory" in expected
                else rules
            )
            ((game, _),) = MatchLoop(sandbox, roomy, players, "seed").play(range(1))
            assert [fault["kind"] for fault in game.faults] == expected
