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
    if name == "docker":
        stand_ins.sandbox_settings()
    return Cli(tmp_path, REFEREE_SANDBOX=name)


CONFINED = ["bubblewrap", "bubblewrap-as-user", "docker"]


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
THOROUGH = re.compile(
    r"""
      test_from_a_git_url | test_on_other_pythons | test_on_condas_python\[numpy.from.PyPI
    | test_compose_keeps_the_database_in_its_volume\[postgres\]
    | test_each_gets_its_verdict\[(bubblewrap-as-user|docker-(?!bots/(eats|endless)))
    | test_time_is_paid_for_however_it_is_spent\[(docker|none)-(?!sleeps\]|sleeps.in|children)
    | test_short_lived_children_are_paid_for_once\[(docker|bubblewrap-(?!as-user|orphans|SIGCHLD))
    | test_a_build_that_passes_a_limit_is_told_which\[(docker|bubblewrap-as-user-(?!memory))
    | test_memory_is_for_all_processes_together\[docker-(?!children)
    | test_shared_pages_count_once\[docker | test_every_thread_that_is_allowed_can_start\[docker
    | test_endless_recursion_is_a_crash_under_an_endless_stack\[(docker|none)
    | test_nothing_is_left_after_a_build\[docker-finished
    | test_numpy_and_the_kit_can_be_imported\[docker | test_a_crate_that_is_neither_\w+\[docker
    | test_a_builds_scratch_space\[as-ourselves | test_(other_seats|the_meter)\[as-ourselves
    | test_a_busy_host_does_not_make_children_and_signals_dear\[bubblewrap\]
    | test_search_keeps_to_the_clock_with_no_reserve\[durak | test_the_suite_passes\[yacht
    | test_what_new_says_to_run_next_works\[C
    | test_a_vendored_library_needs_no_network\[docker-(?!crates\])
    | test_each_project_gets_its_verdict_as_an_upload\[.*-the.rest
    | test_a_new_game_passes_its_checks$ | test_a_stopped_referee_leaves_nothing\[killed
    | test_hearts$ | test_it_plays_and_replays_with_openspiels_result\[yacht
    | test_doctor_tries_each_language_in_an_image_that_is_there
    | test_a_busy_host_\w+\[docker | test_deep_recursion_passes_under_a_small_stack\[docker
    | test_each_starter_beats_random_in_both_games\[shell
    | test_data_from_each_release_opens_whole\[postgres-000[23]
    | test_a_part_is_killed\[postgres | test_things_change_while_a_bots_match_is_running\[postgres
    | test_the_disk_fills_up\[postgres | test_a_worker_is_killed_mid_build\[postgres
    | test_messages_come_twice_and_two_schedulers_run\[sqlite
    | test_compose_installs_games_from_the_package_index
    | test_data_from_each_release_opens_whole\[postgres-0004
    | test_the_final_from_deadline_to_grade_sheet\[postgres
    | test_a_game_of_points_from_the_ladder_to_the_grade_sheet\[postgres
    | test_a_match_that_keeps_failing_is_set_aside_and_can_be_retried\[postgres
    | test_(a_disqualified_bots_games|a_package_that_fails|download_roll_back)\w+\[postgres
    | test_(a_change_says_whom|an_organiser_runs_the_final_now|a_row_is_attached)\w+\[postgres
    | test_(adding_someone_again|results_under_different_rules)\w+\[postgres
    | test_everything_is_killed_at_once\[sqlite | test_a_service_fails\[postgres-redis.is.flushed
    | test_suite\[battle-(5|6|7|8|9|10|11)-
    | test_the_offline_viewer_draws_the_cards_\w+\[battle-(3|5|7|8|9|10|11)\]
    | test_every_eligible_entrant_is_graded_in_full_and_nobody_else\[[4-9]\]
    | test_last_years_contest_outlasts_its_plug_in\[change1
    | test_changed_rules_get_a_ladder_of_their_own\[ones-(self.total|\s+pass)
    | test_a_damaged_database_is_restored_over_and_kept\[(emptied|cut.short|table.lost)
    | test_a_backup_with_a_damaged_part_is_taken_only_when_asked\[DELETE
    | test_what_is_damaged_is_made_again\[cut.short | test_(the_host|scratch_space)\[as-ourselves
    | test_stopped_and_started_again_it_goes_on_where_it_was\[2
    | test_a_budget_in_games_is_kept_and_shared_evenly\[durak
    | test_a_busy_host_never_makes_a_bot_late\[none
    """,
    re.VERBOSE,
)
"""Each repeats, in another setting, what a test that `make test` runs has shown."""


def _is_in(item, places):
    return item.nodeid.removeprefix("tests/").startswith(places)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _is_in(item, QUICK) and not re.search("docker|postgres|as-user", item.name):
            item.add_marker(pytest.mark.quick)
        is_repeat = item.path.stem in ("test_slips", "test_sharing") and "postgres" in item.name
        if is_repeat or THOROUGH.match(item.name):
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
