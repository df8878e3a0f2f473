"""A checkout made with the settings that Git has on Windows."""

import shutil
import subprocess

import pytest

from tests.support import ROOT, need, need_program

ODD_FILES = {
    "tests/inputs/bots/saved_on_windows.py": b"one\r\ntwo\r\n",
    "tests/server/released/9999/games.jsonl": b"{}\r\n{}\n",
}


def git(folder, *arguments):
    settings = ["-c", "core.autocrlf=true", "-c", "user.name=test", "-c", "user.email=test@invalid"]
    return subprocess.check_output([need_program("git"), "-C", folder, *settings, *arguments])


@pytest.fixture
def origin(tmp_path):
    """This tree as it is now, with two files that have odd line ends on purpose."""
    need((ROOT / ".git").exists(), "a git checkout")
    folder = tmp_path / "origin"
    for name in git(ROOT, "ls-files", "-z").decode().split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for name, content in ODD_FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--no-gpg-sign", "--message", "All of it")
    return folder


def test_autocrlf_changes_no_file(origin, tmp_path):
    git(tmp_path, "clone", "--quiet", origin, "clone")
    clone = tmp_path / "clone"
    names = git(clone, "ls-files", "-z").decode().split("\0")[:-1]
    assert {"Makefile", "sandbox/Dockerfile", ".ci/run", *ODD_FILES} <= set(names)
    changed = [
        name for name in names if (clone / name).read_bytes() != (origin / name).read_bytes()
    ]
    assert changed == []
