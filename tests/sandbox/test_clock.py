import pytest

from referee.match.bots import make_bot
from referee.match.loop import Match
from referee.match.rules import Rules
from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache
from referee_sandbox.watchdog import PortableWatchdog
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
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_time_is_paid_for_however_it_is_spent(any_sandbox, cheat):
    bot = bots.write(any_sandbox.folder / "cheat.py", setup=BURN, turn=CHEATS[cheat])
    played = any_sandbox.match(bot, "random", "--reserve-ms", 0)
    assert played.faults == {"timeout": 2}
    assert "had 100 ms" in played.detail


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
def busy_host():
    with busy_loops(seconds=400):
        yield


def test_a_busy_host_never_makes_a_bot_late(any_sandbox, busy_host):
    """A short form of `make soak-clock`."""
    bot = bots.write(
        any_sandbox.folder / "half.py", setup=(INPUTS / "bots/half_clock.py").read_text()
    )
    played = any_sandbox.match(bot, bot, "--reserve-ms", 0, "--move-ms", 20, "--seed", 1, games=4)
    assert played.summary["decisions"] > 100
    assert not any(game["faults"] for game in played.games)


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
            ((game, _),) = Match(sandbox, roomy, players, "seed").play(range(1))
            assert [fault["kind"] for fault in game.faults] == expected
