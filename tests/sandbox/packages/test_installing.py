"""Packages on the command line. ujson is a small, real one with a compiled extension."""

import os
import time
import uuid

import pytest

from referee.basics.units import DAY
from referee_sandbox import cache as caching
from referee_sandbox.backends import open_sandbox
from referee_sandbox.backends.docker.volumes import SHARED, clear_abandoned_volumes
from referee_sandbox.backends.docker.yard import LABEL
from referee_sandbox.cache import Cache
from referee_sandbox.packages.folder import find_installed, install
from referee_sandbox.packages.installer import Installer
from referee_sandbox.packages.listing import Pinned
from tests.support import stand_ins
from tests.support.packages import Index, bot_that

USES_UJSON = """
import os, ujson
assert (ujson.__version__, ujson.loads("[1]")) == ("5.11.0", [1]) and ujson.__file__.endswith(".so")
"""
CANNOT_WRITE = """
try:
    open(ujson.__file__, "ab")
except OSError:
    pass
else:
    raise SystemExit("It can be written.")
"""


def test_a_real_package_is_imported_and_is_read_only(any_sandbox):
    is_confined = any_sandbox.environment["REFEREE_SANDBOX"] != "none"
    (any_sandbox.folder / "bot.py").write_text(bot_that(USES_UJSON + CANNOT_WRITE * is_confined))
    assert "passed" in any_sandbox("check", "bot.py", "--package", "UJSON==5.11.0").stdout


def test_a_missing_import_is_named_with_what_is_there(referee, tmp_path):
    index = Index(tmp_path)
    index.add_wheel("cards", "1.0")
    referee.environment |= index.environment
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/main.py").write_text(bot_that("import cards"))
    (tmp_path / "bot/requirements.txt").write_text("cards\npytest", encoding="utf-16")
    failed = referee.json("check", "bot", status=1)
    assert "`cards` is neither among the bot's files nor" in failed["reason"]
    assert "which are numpy 2." in failed["reason"]

    passed = referee.json("check", "bot", "--package", "cards")
    lacking, there = passed["making"]["notes"]
    assert lacking == "requirements.txt asks for what is not here: pytest." and "cards 1.0" in there

    (tmp_path / "bot/bot.toml").write_text(
        'build = "python3 -c \'import cards\'"\nrun = "python3 main.py"'
    )
    referee("check", "bot", "--package", "cards")

    # The same versions again, with nothing to fetch them from.
    (index.folder / "cards-1.0-py3-none-any.whl").unlink()
    played = referee("tournament", "bot", "random", "--package", "cards", "--games", 2)
    assert "not here: pytest" in played.stderr and "Installing" not in played.stderr
    assert "fault" not in played.stdout and "left out" not in played.stdout


def test_no_code_of_a_package_runs_on_the_host(referee, tmp_path):
    canary = tmp_path / "canary"
    touch = f"open({str(canary)!r}, 'w')"
    index = Index(tmp_path)
    index.add_source("unbuilt", "1.0", touch)
    index.add_wheel("hooked", "1.0", files={"hook.pth": f"import os; {touch}", "json.py": "1 / 0"})
    referee.environment |= index.environment
    (tmp_path / "bot.py").write_text(bot_that("import hooked, json"))
    refusal = referee("tournament", "bot.py", "random", "--package", "unbuilt", status=2).stderr
    assert "unbuilt" in refusal and "wheels" in refusal and "left out" not in refusal
    referee("check", "bot.py", "--package", "hooked")
    assert not canary.exists()


@pytest.mark.parametrize("name", ["docker"])
def test_a_newer_python_picks_versions_for_all_and_has_its_own_bytecode(
    name, tmp_path, monkeypatch
):
    stand_ins.sandbox_settings()
    index = Index(tmp_path).use(monkeypatch)
    package = f"cards{uuid.uuid4().hex}"
    index.add_wheel(package, "1.0")
    index.add_wheel(package, "2.0", about="Requires-Python: >=3.12\n")
    with open_sandbox(name, Cache()) as sandbox:
        installer = Installer(sandbox, tmp_path, lambda: None)
        assert installer.resolve([f"{package}>1"], {}).versions == {package: "2.0"}
        pinned = installer.resolve([package], {})
        assert pinned.versions == {package: "1.0"}
        folder = install(sandbox, pinned)
        assert [path.name for path in folder.rglob("*.pyc")] == ["__init__.cpython-313.pyc"]
        volume = sandbox._volumes.shared(folder)
    with open_sandbox(name, Cache()) as sandbox:
        assert sandbox._volumes.shared(folder) == volume, "it was copied again"
        sandbox._api.remove_volume(volume)
        again = sandbox._volumes.shared(folder)
        sign = f"referee-{folder.parent.name}"
        sandbox._api.remove_volume(sign)
        sandbox._api.create_volume(sign, labels={SHARED: again, LABEL: str(time.time() - 8 * DAY)})
        clear_abandoned_volumes(sandbox._api)
        left = {each["Name"] for each in sandbox._api.volumes()["Volumes"] or ()}
        assert again != volume and left.isdisjoint({again, sign})


def test_packages_outlast_the_caches_size_limit_but_not_its_age_limit(tmp_path, monkeypatch):
    Index(tmp_path).use(monkeypatch).add_wheel("cards", "1.0")
    monkeypatch.setattr(caching, "KEEP_MB", 0)
    pinned = Pinned(["cards"], {"cards": "1.0"})
    with open_sandbox("none", Cache(tmp_path / "cache")) as sandbox:
        entry = install(sandbox, pinned).parent
        for days, is_kept in ((2, True), (caching.KEEP_DAYS + 1, False)):
            os.utime(entry, (time.time() - days * DAY,) * 2)
            sandbox.cache.clear_old()
            assert bool(find_installed(sandbox, pinned)) == is_kept
