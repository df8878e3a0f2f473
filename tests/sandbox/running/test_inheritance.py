"""How the referee was started makes no difference to a bot."""

import json
import os
import resource
import signal
from functools import partial

import pytest

from referee.basics.units import MB
from tests.support import bots, need, need_program

RECURSION = r"""
#include <stdio.h>
#include <pthread.h>
#include <unistd.h>

long dive(long depth) {
    volatile char frame[1024];
    frame[0] = 1;
    return depth ? dive(depth - 1) + frame[0] : 0;
}

void *run(void *unused) { return (void *)dive(DEPTH); }

int main(void) {
    pthread_t thread;
    run(NULL);
    if (pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL)) return 1;
    execlp("python3", "python3", "play.py", NULL);
}
"""


def recursing(cli, depth):
    """A bot that goes that many kilobytes deep, in its first thread and in another."""
    need_program("gcc")
    files = {
        "dive.c": RECURSION,
        "play.py": bots.source(),
        "bot.toml": f"build = 'gcc -pthread -DDEPTH={depth} -o dive dive.c'\nrun = './dive'",
    }
    return bots.write_folder(cli.folder / "diver", files)


def start_under(cli, set_up):
    cli.start = partial(cli.start, preexec_fn=set_up)


def set_soft(kind, value):
    resource.setrlimit(kind, (value, resource.getrlimit(kind)[1]))


@pytest.fixture(autouse=True)
def no_hard_limit():
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    need(hard == resource.RLIM_INFINITY, "no hard limit on the stack")


def test_deep_recursion_passes_under_a_small_stack(any_sandbox):
    start_under(any_sandbox, lambda: set_soft(resource.RLIMIT_STACK, MB))
    assert any_sandbox.match(recursing(any_sandbox, 150_000), "random").faults == {}


def test_endless_recursion_is_a_crash_under_an_endless_stack(any_sandbox):
    start_under(any_sandbox, lambda: set_soft(resource.RLIMIT_STACK, resource.RLIM_INFINITY))
    played = any_sandbox.match(recursing(any_sandbox, 900_000), "random")
    assert "SIGSEGV" in played.detail and "memory" not in played.faults


def test_every_thread_that_is_allowed_can_start(any_sandbox):
    setup = """
        from threading import Thread
        for _ in range(63):
            Thread(target=time.sleep, args=[20], daemon=True).start()
    """
    bot = bots.write(any_sandbox.folder / "threads.py", setup=setup)
    assert any_sandbox.match(bot, "random", "--memory-mb", 200).faults == {}


def oddly():
    for kind, value in {
        resource.RLIMIT_STACK: 2 * MB,
        resource.RLIMIT_CPU: 500,
        resource.RLIMIT_FSIZE: 2**32,
        resource.RLIMIT_DATA: 2**33,
        resource.RLIMIT_AS: 2**34,
        resource.RLIMIT_NOFILE: 200,
        resource.RLIMIT_MEMLOCK: 0,
        resource.RLIMIT_SIGPENDING: 0,
    }.items():
        set_soft(kind, value)
    os.umask(0o077)
    for number in (signal.SIGQUIT, signal.SIGUSR1, signal.SIGCHLD):
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])


def test_a_bot_and_its_build_inherit_nothing(any_sandbox):
    files = {
        "look": "cat /proc/self/limits; grep -E '^(Umask|SigBlk|SigIgn)' /proc/self/status",
        "bot.toml": "build = 'sh look >built'\nrun = 'cat built >&2; sh look >&2; exit 7'",
    }
    seen = []
    for name in ("usual", "odd"):  # which differ, so that each is built
        folder = bots.write_folder(any_sandbox.folder / name, files | {name: ""})
        played = any_sandbox.match(folder, "random")
        assert "status 7" in played.detail
        seen.append(played.logs[name].split())
        start_under(any_sandbox, oddly)
    assert seen[0] == seen[1]
    assert " ".join(seen[1]).count(f"stack size {256 * MB} {256 * MB}") == 4


@pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])
def test_a_low_hard_limit_is_named_and_no_bot_is_blamed(as_ordinary_user, installed, sandbox):
    cli = as_ordinary_user(installed, REFEREE_SANDBOX=sandbox)
    start_under(cli, lambda: resource.setrlimit(resource.RLIMIT_STACK, (8 * MB, 8 * MB)))
    stopped = cli("match", recursing(cli, 50_000), "random", status=4)
    assert "may not be its fault" in " ".join(stopped.stderr.split())

    broken = bots.write(cli.folder / "broken.py", turn="1 / 0")
    played = cli("match", broken, "random", "--games", 2, "--json", status=None)
    assert "a stack of 256 MB (ulimit -s)" in " ".join(played.stderr.split())
    assert [each["faults"] for each in json.loads(played.stdout)["bots"]] == [{"crash": 2}, {}]
