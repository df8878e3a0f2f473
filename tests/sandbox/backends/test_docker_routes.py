"""The choice between Docker's two routes, and containers that are started ahead of need."""

import os
import select
import subprocess
from pathlib import Path

import pytest

from referee.games import find_game
from referee.match.deals import Deal
from referee_sandbox.backends import Program, open_sandbox
from referee_sandbox.backends.docker import binds, wire
from referee_sandbox.backends.docker.container import Container
from referee_sandbox.cache import Cache
from referee_sandbox.limits import Limits
from referee_sandbox.owner import owned_name
from referee_sandbox.running.process import ENDED
from tests.support import bots, stand_ins, wait_for
from tests.support.cli import Cli

pytestmark = pytest.mark.parametrize("name", ["docker"])


@pytest.fixture
def program(tmp_path):
    stand_ins.sandbox_settings()
    tmp_path.chmod(0o755)
    (tmp_path / "file").write_text("its own\n")
    return Program(tmp_path, "cat file")


def output_of(sandbox, program):
    printed, state = b"", 0
    with sandbox.launch(program, Limits()) as process:
        while not state & ENDED:
            stdout, _, _, state = process.talk()
            printed += stdout
    return printed.decode()


def our_containers():
    ours = owned_name().rpartition("-")[0]
    listing = ["docker", "ps", "--all", "--quiet", f"--filter=name={ours}-"]
    return set(subprocess.check_output(listing, text=True).split())


def test_the_direct_route_gives_a_bot_our_core_and_no_way_to_the_referee(name, program, tmp_path):
    probe = f"""
        grep Cpus_allowed_list /proc/self/status | cut -f2
        ls -A {wire.DOOR_FOLDER}; touch {wire.DOOR_FOLDER}/new new && echo wrote
        ls /proc/$$/fd; ls /proc/1/fd; ls /sys/class/net
    """
    core = max(allowed := os.sched_getaffinity(0))
    with open_sandbox(name, Cache(tmp_path / ("long" * 30))) as sandbox:
        os.sched_setaffinity(0, {core})
        try:
            seen = output_of(sandbox, program._replace(command=probe))
        finally:
            os.sched_setaffinity(0, allowed)
        assert sandbox.is_direct
    assert seen.split() == [str(core), "0", "1", "2", "lo"]


def test_quick_turns_are_timed_alike_with_few_questions_to_the_agent(name, program, monkeypatch):
    questions = []
    ask = Container.ask
    monkeypatch.setattr(Container, "ask", lambda *given: questions.append(given) or ask(*given))
    program = program._replace(command="exec cat")
    with open_sandbox(name, Cache()) as sandbox, sandbox.launch(program, Limits()) as process:
        meter = process._meter
        wait_for(lambda: (rest := meter.rest()) and rest.wants_input, "its start")
        before = meter.cpu_ns()
        questions.clear()
        for _ in range(20):
            os.write(process.pipes[0].fileno(), b"turn\n")
            select.select([process.stdout], [], [], 10)
            assert os.read(process.stdout, 100) == b"turn\n"
            _, ours = meter.reading()
        assert len(questions) < 5
        assert ours > before and ours == pytest.approx(meter.cpu_ns(), abs=10**6)


def test_a_quick_bots_orphans_do_not_use_up_its_processes(name, program):
    orphan_a_turn = "while read -r _; do (true &) || exit; echo; done"
    program = program._replace(command=orphan_a_turn)
    with open_sandbox(name, Cache()) as sandbox, sandbox.launch(program, Limits()) as process:
        for _ in range(5 * Limits().processes):
            stdout, stderr, _, state = process.talk(b"\n")
            while not (stdout or stderr or state & ENDED):
                stdout, stderr, _, state = process.talk()
            assert (stdout, stderr) == (b"\n", b"")


@pytest.mark.parametrize("trouble", ["unseen folders", "shut door"])
def test_the_engine_relays_where_the_direct_route_fails(name, program, monkeypatch, trouble):
    if trouble == "unseen folders":  # as when the engine's socket leads to another machine
        monkeypatch.setattr(binds, "engines_paths", lambda _: {Path("/"): program.folder / "none"})
    else:  # as under Docker Desktop, which shares a folder but not a socket in it
        monkeypatch.setattr(wire, "DOOR", "elsewhere")
    with open_sandbox(name, Cache()) as sandbox:
        assert output_of(sandbox, program) == "its own\n"
        assert not sandbox.is_direct
    assert not our_containers()


def test_a_container_that_was_started_early_is_idle_then_used_or_removed(name, program):
    with open_sandbox(name, Cache()) as sandbox:
        sandbox.expect([program, program], Limits())
        wait_for(lambda: len(our_containers()) == 2, "both")
        early = our_containers()
        (program.folder / "file").write_text("read late\n")
        with sandbox.launch(program, Limits()) as process:
            assert our_containers() == early
            assert wait_for(lambda: process.talk()[0], "its output") == b"read late\n"
    assert not our_containers()


@pytest.mark.parametrize("nap, launches", [(0, 2), (2.1, 6)], ids=["quick", "slow"])
def test_more_jobs_are_started_only_if_the_games_take_long(name, tmp_path, nap, launches):
    stand_ins.sandbox_settings()
    slow_once = f"if message['type'] == 'start' and message['seed'] == SEED: time.sleep({nap})"
    seed = Deal(find_game("battle"), 2, "1", 1).seeds[1]  # its own, in the first pass of deal 1
    bot = bots.write(tmp_path / "a.py", setup=f"SEED = {seed}; print('launched')", always=slow_once)
    flags = ("--seed", 1, "--move-ms", 5000)
    played = Cli(tmp_path, REFEREE_SANDBOX=name).match(bot, "random", *flags, games=16, jobs=2)
    assert played.log.count("launched") == launches
    alone = Cli(tmp_path, REFEREE_SANDBOX="none").match(bots.write(bot), "random", *flags, games=16)
    assert [each["moves"] for each in played.games] == [each["moves"] for each in alone.games]
