import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress

import click
import pytest

from referee.cli import main
from referee.cli.commands import match
from referee.runner.jobs import Jobs
from referee_sandbox.backends import Sandbox
from tests.support import INPUTS, bots, wait_for


def test_the_result_can_be_read_at_a_glance(referee):
    wrong = INPUTS / "bots/wrong_move.py"
    result = referee("match", "random", "greedy", wrong, "--seed", "abc", "--jobs", 1)
    assert re.match(
        r"greedy is better than random: \+\d+ Elo \(95% interval \+\d+ to \+\d+\)", result.stdout
    )
    assert (
        "wrong_move: illegal in 201 games" in result.stdout and "attack everybody" in result.stdout
    )
    assert result.stdout.endswith("Seed: abc\n") and result.stderr == ""


def test_the_summary_agrees_with_the_saved_games(referee):
    played = referee.match("random", "greedy", "random", "--game", "durak", games=20, jobs=2)
    summary, rated = played.summary, referee.json("rate", "saved.jsonl")["bots"]
    assert [bot["name"] for bot in summary["bots"]] == ["random", "greedy", "random#2"]
    assert (summary["games"], summary["sandbox"], len(summary["seed"])) == (21, "bubblewrap", 32)
    assert summary["decisions"] == sum(len(game["moves"]) for game in played.games)
    assert sum(bot["points"] for bot in summary["bots"]) == pytest.approx(21, abs=0.001)
    assert {bot["name"]: bot["interval"] for bot in summary["bots"]} == {
        bot["name"]: bot["interval"] for bot in rated
    }


@pytest.mark.parametrize("seats", [2, 4])
def test_where_launches_are_slow_one_job_plays_alone_for_a_second_a_seat(monkeypatch, seats):
    batches = []
    play = Jobs.play

    def noting(pool, tasks, on_progress):
        batches.append(list(tasks))
        return play(pool, iter(batches[-1]), on_progress)

    monkeypatch.setattr(Jobs, "play", noting)
    monkeypatch.setattr(Sandbox, "is_slow_to_launch", True)
    arguments = f"random random --players {seats} --games 16 --jobs 2"
    match.command(arguments.split(), standalone_mode=False)
    assert [(task.deals, task.pass_seconds) for task in batches[0]] == [(range(8), seats)]


def test_a_match_under_nohup_outlasts_its_terminal(referee, tmp_path):
    saved = tmp_path / "saved.jsonl"
    process = referee.start(
        *("match", "random", "random", "--games", 10**7, "--jobs", 1, "--save", saved),
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    )
    try:
        wait_for(lambda: saved.exists() and saved.stat().st_size, "whole deals")
        process.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
    finally:
        process.terminate()
        process.communicate()


def test_a_terminal_gets_a_progress_bar(referee):
    ours, theirs = pty.openpty()
    referee.environment["TERM"] = "xterm"
    process = referee.start("match", "random", "greedy", stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    process.communicate()
    assert "━" in shown.decode() and "of 200 games" in shown.decode()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("match random", "two bots"),
        ("match random nowhere.py", "nowhere.py: There is no such file"),
        ("match random greedy --game chess", "battle, durak"),
        ("match random greedy --option colour=red", "open_cards"),
        ("match random greedy --option open_cards", "KEY=VALUE"),
        ("match random greedy --game durak --players 2", "3 to 5"),
        ("match random greedy random --players 2", "don't fit"),
        ("match random greedy --games 0", "--games"),
        ("match random greedy --save nowhere/x", "no folder"),
        ("match mine.py greedy --save mine.py", "overwritten"),
        ("match random greedy --contest nonsense://x", "not a web address"),
        ("login http://[::1:8000 --token x", "not a web address"),
        ("compare random greedy --elo0 5 --elo1 5", "above"),
        ("compare random greedy --elo1 nan", "not a number"),
        ("tournament random greedy --games 1", "--games 2"),
        ("rate nowhere", "does not exist"),
        ("new mine.py", "exists"),
        ("frobnicate", "No such command"),
    ],
)
def test_a_wrong_call_gets_one_sentence(referee, tmp_path, arguments, words):
    bots.write(tmp_path / "mine.py")
    result = referee(*arguments.split(), status=2)
    assert words in result.stderr and result.stderr.count("\n") == 1 and result.stdout == ""
    assert (tmp_path / "mine.py").read_text() == bots.source()


def test_every_commands_help_has_an_example():
    def commands(command):
        yield command
        context = click.Context(command)
        for name in command.list_commands(context) if isinstance(command, click.Group) else ():
            yield from commands(command.get_command(context, name))

    found = list(commands(main))
    assert len(found) > 20 and all(re.search(r"Example:\n.*referee ", each.help) for each in found)


def test_help_loads_nothing_heavy():
    code = (
        "import sys, referee.cli\ntry: referee.cli.main(['--help'])\nfinally: print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tournament" in loaded and not {"numpy", "rich", "sqlalchemy", "flask", "docker"} & set(
        loaded
    )


def test_files_that_are_newer_than_their_installation_say_to_install_again(referee, tmp_path):
    (older := tmp_path / "older/referee-0.1.0.dist-info").mkdir(parents=True)
    (older / "METADATA").write_text("Name: referee\nVersion: 0.1.0\n")
    referee.environment["PYTHONPATH"] = str(older.parent)
    said = referee("serve", status=2).stderr
    assert "`serve` is missing" in said and "make install" in said


def test_a_missing_dependency_is_named(referee, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['sqlalchemy'] = None")
    referee.environment["PYTHONPATH"] = str(tmp_path)
    said = referee("admin", "migrate", status=2).stderr
    assert "sqlalchemy" in said and "make install" in said


def test_numpy_starts_no_threads(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    code = (
        "import os, sys, referee.cli\ntry: referee.cli.main(['rate', '--help'])\n"
        "finally: print('numpy' in sys.modules, len(os.listdir('/proc/self/task')))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("True 1\n")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tour", "tournament"),
        ("match gre", "greedy"),
        ("match a b --game d", "durak"),
        ("new x --language r", "rust"),
    ],
)
def test_shell_completion(referee, typed, offered):
    script = f"""
        eval "$(_REFEREE_COMPLETE=bash_source referee)"
        COMP_WORDS=(referee {typed}); COMP_CWORD={len(typed.split())}
        _referee_completion referee; echo "${{COMPREPLY[@]}}"
    """
    path = {"PATH": f"{referee.program.parent}:{os.environ['PATH']}"}
    assert subprocess.check_output(
        ["bash", "-c", script], env=path, cwd=referee.folder, text=True
    ).split() == [offered]
