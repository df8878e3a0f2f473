import json
import os
import signal
import subprocess
import threading
import time
import uuid
from pathlib import Path

import psutil
import pytest

from referee_sandbox.backends import cgroups
from referee_sandbox.running import procfs
from tests.support import bots, wait_for


class Remains:
    """What a referee and its bots, whose children carry a mark, have made and not yet removed."""

    def __init__(self, cli):
        self.cli, self.mark = cli, f"90.{uuid.uuid4().int % 10**12}"
        self._makers, self.finished = set(), threading.Event()
        threading.Thread(target=self._note_makers, daemon=True).start()

    def _note_makers(self):
        """Names hold their maker's process id, and other tests kill referees meanwhile."""
        while not self.finished.wait(0.02):
            self._makers |= {pid for pid, _ in procfs.threads(os.getpid())} - {os.getpid()}

    def processes(self):
        return [
            p.pid
            for p in psutil.process_iter(["cmdline"])
            if self.mark in (p.info["cmdline"] or ())
        ]

    def _things(self):
        cache = Path(self.cli.environment.get("REFEREE_CACHE") or os.environ["REFEREE_CACHE"])
        found = {str(path) for path in cache.glob("scratch/*")}
        for parent in (cgroups.find_parents() or {}).values():
            found |= {str(path) for path in parent.glob("referee-*")}
        if self.cli.environment["REFEREE_SANDBOX"] == "docker":
            for listing in (["ps", "--all", "--format={{.Names}}"], ["volume", "ls", "--quiet"]):
                command = ["docker", *listing, "--filter", "label=referee.made-at"]
                found |= set(subprocess.check_output(command, text=True).split())
        ours = {str(pid) for pid in self._makers}
        return {name for name in found if ours & set(Path(name).name.split("-")[2:3])}

    def __call__(self):
        return [*self.processes(), *self._things()]

    def bot(self, turn=""):
        setup = f"""
            import subprocess
            subprocess.run("setsid sleep {self.mark} >/dev/null 2>&1 &", shell=True)
        """
        return bots.write(self.cli.folder / "litter.py", setup=setup, turn=turn)


@pytest.fixture
def remains(any_sandbox):
    watching = Remains(any_sandbox)
    yield watching
    watching.finished.set()


def test_nothing_is_left_after_a_match(any_sandbox, remains):
    assert any_sandbox.match(remains.bot(), "random").faults == {}
    assert remains() == []


def test_nothing_is_left_after_ctrl_c(any_sandbox, remains):
    saved = any_sandbox.folder / "saved.jsonl"
    process = any_sandbox.start(
        "match", remains.bot(), "random", "--games", 10**7, "--json", "--save", saved
    )
    try:
        wait_for(lambda: remains.processes() and saved.stat().st_size, "whole deals")
    finally:
        process.send_signal(signal.SIGINT)
    summary = json.loads(process.communicate()[0])
    assert process.returncode == 130
    assert summary["games"] == len(saved.read_text().splitlines()) and summary["games"] % 2 == 0
    assert remains() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP], ids=["ctrl-c", "hang-up"])
def test_nothing_is_left_however_often_a_check_is_told_to_stop(any_sandbox, remains, number):
    process = any_sandbox.start("check", remains.bot("time.sleep(0.05)"))
    wait_for(remains.processes, "the bot's child")
    while process.poll() is None:
        process.send_signal(number)
        time.sleep(0.01)
    assert "Traceback" not in process.communicate()[1]
    assert remains() == []


def test_the_next_start_clears_up_after_a_killed_referee(any_sandbox, remains):
    process = any_sandbox.start(
        "match", remains.bot("time.sleep(30)"), "random", "--move-ms", 60_000, "--jobs", 1
    )
    wait_for(remains.processes, "the bot's child")
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
    for each in family:
        each.suspend()
    for each in family:
        each.kill()
    process.wait()
    wait_for(lambda: not any(map(psutil.pid_exists, (each.pid for each in family))), "their end")
    any_sandbox.match("random", "random")
    wait_for(lambda: not remains(), "nothing to remain", 10)


@pytest.mark.parametrize("is_stopped", [False, True], ids=["finished", "stopped"])
def test_nothing_is_left_after_a_build(any_sandbox, remains, is_stopped):
    build = f"setsid sleep {remains.mark} >/dev/null 2>&1 & sleep {30 if is_stopped else 0.1}"
    files = {"bot.toml": f'build = "{build}"\nrun = "python3 play.py"', "play.py": bots.source()}
    process = any_sandbox.start("check", bots.write_folder(any_sandbox.folder / "built", files))
    if is_stopped:
        wait_for(remains.processes, "the build's child")
        process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == (130 if is_stopped else 0)
    assert remains() == []
