"""Bots are built, timed, held to their memory and cleared away, on Windows' Python."""

import signal

import pytest

from tests.support import bots, wait_for

pytestmark = pytest.mark.xdist_group("wine")

CLOCK = ("--move-ms", 100, "--reserve-ms", 400)
LEAVE_A_CHILD = """
    import subprocess
    orphan = "import subprocess, sys; subprocess.Popen(sys.argv[1:], creationflags=0x208)"
    child = [sys.executable, "-c", "import time; time.sleep(300)"]
    subprocess.run([sys.executable, "-c", orphan, *child], check=True)
"""
IN_A_CHILD = "import subprocess; subprocess.run([sys.executable, '-c', {!r}])"


def failure(windows, *flags, **code):
    bots.write(windows.folder / "bot.py", **code)
    return windows.json("check", "bot.py", *flags, status=1)["reason"]


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("while time.process_time() < 20: pass", ["(timeout)", "and had 500 ms"]),
        ("time.sleep(20)", ["(timeout)", "asleep", "flush"]),
        ("import ctypes; ctypes.windll.kernel32.ExitProcess(-0x3FFFFF03)", ["stack overflow"]),
    ],
    ids=["busy", "asleep", "crashed"],
)
def test_a_bot_that_does_not_answer(windows, turn, words):
    reason = failure(windows, *CLOCK, turn=turn)
    assert all(word in reason for word in words), reason


def test_a_childs_time_and_memory_count(windows):
    busy = IN_A_CHILD.format("import time\nwhile time.process_time() < 20: pass")
    assert "(timeout)" in failure(windows, *CLOCK, turn=busy)
    hoard = IN_A_CHILD.format("import time; hoard = b'x' * (200 << 20); time.sleep(20)")
    assert "memory limit of 128 MB" in failure(windows, "--memory-mb", 128, setup=hoard)


def test_a_left_child_is_ended(windows, wine):
    bots.write(windows.folder / "bot.py", setup=LEAVE_A_CHILD)
    assert windows.match("bot.py", "random").faults == {}
    wait_for(lambda: not wine.pythons(), "the child's end", 10)
    assert not list((wine.cache / "scratch").iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_a_stopped_referee_leaves_nothing(windows, wine, number):
    bots.write(windows.folder / "bot.py", setup=LEAVE_A_CHILD, turn="time.sleep(0.02)")
    flags = ("--games", 10_000, "--jobs", 1, "--save", "games.jsonl")
    # Without the launchers, whose own job objects would end everything for us.
    windows.use_bare_python()
    match = windows.start("match", "bot.py", "random", *flags)
    try:
        wait_for(lambda: any("time.sleep(300)" in str(p.cmdline()) for p in wine.pythons()), "play")
        if number == signal.SIGINT:
            said = windows("match", "random", "random", *flags, status=2).stderr
            assert "Another referee is already writing" in said
    finally:
        match.send_signal(number)  # Wine turns SIGINT into Ctrl-C
    stdout, stderr = match.communicate()
    assert "Traceback" not in stderr
    wait_for(lambda: not wine.pythons(), "the end of every process", 20)
    if number == signal.SIGINT:
        assert match.returncode == 130 and "Stopped early" in stdout
    else:
        windows.json("check", bots.write(windows.folder / "bot.py", setup="1 / 0").name, status=1)
    assert not list((wine.cache / "scratch").iterdir())


# pip's launcher stands in for a compiler: it makes a real Windows program.
COMPILER = """
import sys
from pip._vendor.distlib.scripts import ScriptMaker
print("compiling", *sys.argv[1:])
maker = ScriptMaker(None, "out")
maker.variants = {""}
maker.script_template = open(sys.argv[1]).read().replace("%", "%%")
maker.make("player = unused:unused")
"""


def test_a_bot_is_built_and_run_with_no_shell(windows):
    settings = """
        build = "mkdir -p out && python3 compiler.py src/*.py 'two words' ${REFEREE_MEMORY_MB}"
        run = "exec ./out/player --depth 3"
    """
    source = bots.source(setup="assert sys.argv[1:] == ['--depth', '3']")
    files = {"bot.toml": settings, "compiler.py": COMPILER, "src/player.py": source}
    bots.write_folder(windows.folder / "bot", files)
    report = windows.json("check", "bot")
    assert report["build_output"] == "compiling src/player.py two words 2048\n"


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ('build = "python3 a.py > b.py"\nrun = "python3 b.py"', "Install Git for Windows"),
        ('run = "./player"', "a program for Linux"),
    ],
    ids=["a real shell", "a Linux program"],
)
def test_what_windows_cannot_run_is_named(windows, settings, why):
    files = {"bot.toml": settings, "a.py": "", "player": b"\x7fELF\0"}
    bots.write_folder(windows.folder / "bot", files)
    assert why in windows.json("check", "bot", status=1)["reason"]
