"""Installed outside the checkout, and run by an ordinary user."""

import shutil
import subprocess
from pathlib import Path

import pytest
import requests

from tests.support import ROOT, bots, free_port, installs, need, need_program, wait_for
from tests.support.site import PASSWORD, Api, Store


def assert_works(cli):
    assert "greedy is better" in cli("match", "random", "greedy").stdout
    cli("new", "mine", "--game", "durak")
    assert "trumps" in (cli.folder / "mine/RULES.md").read_text()
    cli.environment["REFEREE_DATA"] = str(cli.folder / "data")
    cli("admin", "add-user", "first", typed=PASSWORD)
    store = Store(cli.folder)
    store.pause_the_first_contests()
    store.database.engine.dispose()
    token, port = cli("admin", "token", "first").stdout.strip(), free_port()
    server, api = (
        cli.start("serve", "--port", port, "--workers", 1),
        Api(f"http://127.0.0.1:{port}"),
    )
    try:
        wait_for(api.is_up, "the site")
        assert (
            api.verdict(api.upload(token, "mine", bots.source("import numpy")))["status"]
            == "active"
        )
        for path in ("/", "/games/durak", "/static/site.css", "/viewer/viewer.js"):
            assert requests.get(api.url + path, timeout=30).ok
    finally:
        server.terminate()
        assert "Traceback" not in server.communicate()[1]


def test_from_a_wheel(installed, as_ordinary_user):
    assert_works(as_ordinary_user(installed))
    assert list(installed.parents[1].glob("lib/*/site-packages/referee_data/sandbox/Dockerfile"))


def test_from_a_git_url(system_python, open_folder, as_ordinary_user):
    need_program("git")
    need((ROOT / ".git").exists(), "a git checkout")
    program = installs.install(
        f"git+file://{ROOT}", system_python, open_folder / "from-git", *installs.FOR_ANOTHER_USER
    )
    assert_works(as_ordinary_user(program))


@pytest.mark.parametrize("version", ["3.12", "3.13"])
def test_on_other_pythons(wheel, tmp_path, referee, version):
    found = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python3"))
    python = need(found[-1] if found else shutil.which(f"python{version}"), f"Python {version}")
    referee.program = installs.install(wheel, python, tmp_path / "environment")
    assert version in subprocess.check_output(
        [referee.program.with_name("python"), "-V"], text=True
    )
    assert_works(referee)


@pytest.mark.parametrize("numpy", [[], ["numpy"]], ids=["numpy from PyPI", "numpy from conda"])
def test_on_condas_python(wheel, open_folder, as_ordinary_user, numpy):
    """It lacks Linux's newer calls, and keeps its libraries in a folder of its own."""
    folder = open_folder / f"conda-{len(numpy)}"
    program = installs.install_with_conda(wheel, folder, "python=3.12", *numpy)
    assert bool(list(folder.glob("conda-meta/numpy-*"))) == bool(numpy)
    cli = as_ordinary_user(program)
    setup = """
        import ctypes, lzma, numpy, sqlite3, ssl, zlib
        print(sys.prefix, numpy.linalg.det(2 * numpy.eye(3)).round())
    """
    played = cli.match(bots.write(cli.folder / "bot.py", setup=setup), "random")
    assert played.faults == {} and f"{folder} 8.0" in played.log
    assert_works(cli)
