"""With no cgroup a bot is traced, which must change nothing that it does."""

import pytest

from referee_sandbox.intake.languages import LANGUAGES
from tests.support import bots, need_program

FAMILIES = {
    "shell": ("bash", "bash -c 'for n in 1 2 3; do (echo $n | cat) & done; wait' | wc -l"),
    "make": ("make", "make -s -j3 | wc -l"),
    "node": ("node", "node children.js"),
    "exec from a thread": ("python3", "python3 replaced.py"),
    "stop and go on": ("bash", "sleep 0.2 & kill -STOP $!; kill -CONT $!; wait $! && echo 3"),
}
FILES = {
    "Makefile": "all: a b c\na b c:\n\techo $@\n",
    "children.js": "require('child_process').exec('exit 3', error => console.log(error.code))",
    "replaced.py": "import os, threading, time\n"
    "threading.Thread(target=os.execlp, args=['echo', 'echo', '3']).start()\n"
    "time.sleep(20)",
}


@pytest.fixture
def user(as_ordinary_user, installed):
    return as_ordinary_user(installed, REFEREE_SANDBOX="bubblewrap")


@pytest.mark.parametrize("family", FAMILIES)
def test_children_threads_and_signals_work(user, family):
    program, command = FAMILIES[family]
    need_program(program)
    files = FILES | {
        "start": f"({command}) >&2\nexec python3 play.py",
        "play.py": bots.source(),
        "bot.toml": "run = 'sh start'",
    }
    played = user.match(bots.write_folder(user.folder / "family", files), "random")
    assert played.faults == {} and played.log.split() == ["3", "3"]


@pytest.mark.parametrize("language", ["go", "java"])
def test_runtimes_that_signal_themselves_build_and_play(user, language):
    need_program(LANGUAGES[language].tools[0])
    assert user.match(language, "random").faults == {}
