"""A bubblewrap with no --size keeps the same promises, and a broken one is named as such."""

import subprocess
from pathlib import Path

import pytest

from tests.sandbox.backends import test_confinement
from tests.sandbox.running import test_limits
from tests.support import bots, old_bubblewrap
from tests.support.cli import Cli

listener = test_confinement.listener


@pytest.fixture(scope="session")
def old_folder(open_folder):
    folder = old_bubblewrap.fetch(open_folder / "old-bubblewrap")
    assert "0.4.1" in subprocess.check_output([folder / "bwrap", "--version"], text=True)
    return folder


@pytest.fixture(params=["as-ourselves", "as-user"])
def confined(request, old_folder, tmp_path, as_ordinary_user):
    cli = Cli(tmp_path)
    if request.param == "as-user":
        cli = as_ordinary_user(request.getfixturevalue("installed"))
    cli.environment |= {"REFEREE_SANDBOX": "bubblewrap", "PATH": f"{old_folder}:/usr/bin:/bin"}
    return cli


test_scratch_space = test_limits.test_processes_and_scratch_space_are_capped
test_a_builds_scratch_space = test_limits.test_a_builds_processes_and_scratch_space_are_capped
test_the_host = test_confinement.test_a_bot_reaches_nothing_of_the_hosts
test_other_seats = test_confinement.test_seats_cannot_talk_and_nothing_is_kept
test_the_meter = test_confinement.test_a_bot_cannot_stop_what_measures_it


def test_a_bot_has_no_privilege_and_the_host_is_left_no_mount(confined):
    setup = "print(open('/proc/self/status').read())"
    played = confined.match(bots.write(confined.folder / "bot.py", setup=setup), "random")
    for line in ("CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"):
        assert line in played.log
    assert "/scratch/referee-" not in Path("/proc/self/mounts").read_text()


@pytest.mark.parametrize(
    ("complaint", "is_about_namespaces"),
    [
        ("Unknown option --cap-drop", False),
        ("Can't find source path /opt/tools: Permission denied", False),
        ("execvp setpriv: No such file or directory", False),
        ("Creating new namespace failed: Operation not permitted", True),
        ("setting up uid map: Permission denied", True),
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", True),
    ],
)
def test_namespaces_are_blamed_only_when_they_are_denied(tmp_path, complaint, is_about_namespaces):
    broken = tmp_path / "bwrap"
    broken.write_text(f'#!/bin/sh\n[ "$1" = --help ] && echo --size || echo "{complaint}" >&2')
    broken.chmod(0o755)
    cli = Cli(tmp_path, REFEREE_SANDBOX="bubblewrap", PATH=f"{tmp_path}:/usr/bin:/bin")
    said = " ".join(cli("match", "random", "greedy", status=None).stderr.split())
    assert complaint in said
    assert ("user namespaces" in said or "AppArmor" in said) == is_about_namespaces
