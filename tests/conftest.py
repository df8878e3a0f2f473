import fcntl
import gc
import os
import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from referee_sandbox.backends import Unavailable, open_sandbox
from referee_sandbox.cache import Cache
from tests.support import installs, need, stand_ins
from tests.support.cli import Cli
from tests.support.thorough import is_thorough

pytest.register_assert_rewrite("tests.support.site")


def pytest_configure(config):
    # As the `referee` command does, and before any test imports numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    if not hasattr(config, "workerinput"):  # xdist's workers inherit it
        folder = os.environ["TESTS_SHARED_FOLDER"] = tempfile.mkdtemp(prefix="referee-tests-")
        Path(folder).chmod(0o755)
        config.add_cleanup(lambda: shutil.rmtree(folder))


def _made_once(name, make):
    """The path that `make` returns, given a new folder. One worker makes it for all."""
    folder = Path(os.environ["TESTS_SHARED_FOLDER"], name)
    link = folder.with_suffix(".made")
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not link.exists():
            shutil.rmtree(folder, ignore_errors=True)  # what a failed attempt left
            link.symlink_to(make(folder))
    return link.readlink()


def pytest_collection_finish():
    gc.freeze()  # the tests and their imports stay, and need not be searched for cycles again


def pytest_addoption(parser):
    parser.addoption("--histories", type=int, default=10, help="contests for test_any_history")


@pytest.fixture(scope="session")
def open_folder():
    """One that an ordinary user can get into, which pytest's own is not."""
    folder = Path(tempfile.mkdtemp(prefix="referee-tests-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session", autouse=True)
def own_environment(open_folder):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("REFEREE_")]:
            patch.delenv(name)
        patch.setenv("REFEREE_CACHE", str(open_folder / "cache"))
        patch.setenv("XDG_CONFIG_HOME", str(open_folder / "config"))
        for name, value in stand_ins.BUILD_SETTINGS.items():  # so that no test asks a registry
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def wheel():
    return _made_once("dist", installs.build_wheel)


@pytest.fixture(scope="session")
def system_python():
    is_recent = "import sys; sys.exit(sys.version_info < (3, 11))"
    works = subprocess.run(["sh", "-c", f"/usr/bin/python3 -c '{is_recent}'"], check=False)
    need(works.returncode == 0, "Python 3.11 or later at /usr/bin/python3")
    return "/usr/bin/python3"


@pytest.fixture(scope="session")
def installed(wheel, system_python):
    def install(folder):
        return installs.install(wheel, system_python, folder, *installs.FOR_ANOTHER_USER)

    return _made_once("installed", install)


@pytest.fixture
def referee(tmp_path):
    return Cli(tmp_path)


@pytest.fixture
def as_ordinary_user(open_folder):
    """Takes a `referee` program, and runs it in a home of its own."""

    def make(program, **environment):
        home = Path(tempfile.mkdtemp(dir=open_folder))
        user = installs.NOBODY if os.geteuid() == 0 else None
        if user:
            os.chown(home, user, user)
        environment |= {"HOME": home, "REFEREE_CACHE": home / ".cache", "PATH": "/usr/bin:/bin"}
        return Cli(home, program, user, **environment)

    return make


def _runner(request, tmp_path, name):
    if name == "bubblewrap-as-user":
        program = request.getfixturevalue("installed")
        return request.getfixturevalue("as_ordinary_user")(program, REFEREE_SANDBOX="bubblewrap")
    if name in ("docker", "docker-relayed"):
        stand_ins.sandbox_settings()
    if name == "docker-relayed":
        return Cli(tmp_path, REFEREE_SANDBOX="docker", REFEREE_DOCKER_RELAY=1)
    return Cli(tmp_path, REFEREE_SANDBOX=name)


CONFINED = ["bubblewrap", "bubblewrap-as-user", "docker", "docker-relayed"]


@pytest.fixture(params=CONFINED)
def confined(request, tmp_path):
    return _runner(request, tmp_path, request.param)


@pytest.fixture(params=[*CONFINED, "none"])
def any_sandbox(request, tmp_path):
    return _runner(request, tmp_path, request.param)


@pytest.fixture(params=["bubblewrap", "docker"])
def each_back_end(request, tmp_path):
    return _runner(request, tmp_path, request.param)


SHARE_A_SERVER = ("test_faults", "test_journeys", "test_who_sees_what", "test_viewer")
PURE = (
    "coach/",
    "games/",
    "similar/",
    "tournament/",
    "viewer/",
    "release/test_names.py",
    "sandbox/intake/test_choice.py",
    "sandbox/intake/test_unpacking.py",
    "sandbox/packages/test_listing.py",
)
"""These start no bot."""
QUICK = (
    *PURE,
    "cli/commands/test_match.py",
    "cli/files/test_saved_games.py",
    "match/test_any_output.py",
    "match/test_passes.py",
    "match/test_protocol.py",
    "server/contests/test_scripting.py",
    "server/entries/test_deadlines.py",
    "server/stages/test_final.py",
)


def _is_in(item, places):
    return item.nodeid.removeprefix("tests/").startswith(places)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _is_in(item, QUICK) and not re.search("docker|postgres|as-user", item.name):
            item.add_marker(pytest.mark.quick)
        if is_thorough(item):
            item.add_marker(pytest.mark.thorough)
        if (
            item.path.stem == "test_starters"
            or item.name == "test_doctor_runs_a_bot_in_each_language"
        ):
            item.add_marker(pytest.mark.xdist_group("starters"))  # whose builds are then shared
        if item.path.stem in SHARE_A_SERVER:
            item.add_marker(
                pytest.mark.xdist_group(item.path.stem + "-pg" * ("postgres" in item.name))
            )

    def turn(item):
        """The long groups first. Docker's tests last, by when CI has built their images."""
        needs_docker = "docker" in item.nodeid or "compose" in item.nodeid
        is_long = item.get_closest_marker("xdist_group") or item.path.stem == "test_compose"
        return needs_docker, not is_long

    items.sort(key=turn)


@cache
def _bubblewraps_trouble():
    with tempfile.TemporaryDirectory() as folder:
        try:
            open_sandbox("bubblewrap", Cache(Path(folder))).close()
        except Unavailable as error:
            return str(error).rstrip(".")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Tests run bots under bubblewrap, but for the pure ones and those that name another."""
    if not (_is_in(item, PURE) or re.search(r"[\[-](docker|none)\b", item.name)):
        need(not _bubblewraps_trouble(), f"bubblewrap: {_bubblewraps_trouble()}")
