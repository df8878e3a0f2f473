import re

import pytest

from referee.basics.errors import BuildFailed
from referee_sandbox.backends import cgroups, open_sandbox
from referee_sandbox.backends.self_check import breaches
from referee_sandbox.build import prepare
from referee_sandbox.cache import Cache
from referee_sandbox.limits import Limits
from tests.support import bots, need, need_program

CHILDREN = """
    for _ in range(4):
        if os.fork() == 0:
            hoard = [b"x" * 2**20 for _ in range(50)]
            time.sleep(5)
            os._exit(0)
    time.sleep(3)
"""
HIDDEN_MEMORY = """
    kept = os.memfd_create("kept")
    for _ in range(300):
        os.write(kept, bytes(2**20))
"""
SHARED_MEMORY = """
    import mmap
    kept = mmap.mmap(-1, 300 * 2**20)
    for start in range(0, len(kept), 2**20):
        kept[start : start + 2**20] = bytes(2**20)
        kept.madvise(mmap.MADV_DONTNEED, start, 2**20)
"""


@pytest.mark.parametrize(
    "hog", [CHILDREN, HIDDEN_MEMORY, SHARED_MEMORY], ids=["children", "memfd", "shared"]
)
def test_memory_is_for_all_processes_together(confined, hog):
    played = confined.match(
        bots.write(confined.folder / "hog.py", setup=hog), "random", "--memory-mb", 128
    )
    assert played.faults == {"memory": 2}
    assert "128 MB" in played.detail


def test_the_peak_is_counted_as_the_limit_is(each_back_end):
    hog = bots.write(each_back_end.folder / "hog.py", setup="kept = b'x' * 200 * 2**20")
    checked = each_back_end.json("check", hog, "--memory-mb", 128, status=1)
    assert checked["peak_memory_mb"] == pytest.approx(128, abs=3)


# A thread that waits to change the memory map keeps everyone else from reading it.
ONE_GULP = r"""
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

void *fidget(void *unused) {
    while (!usleep(500)) munmap(mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, fidget, 0);
    mmap(0, 2L << 30, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    sleep(3);
}
"""


def test_a_hog_is_stopped_in_the_middle_of_one_huge_request(as_ordinary_user, installed):
    need_program("gcc")
    cli = as_ordinary_user(installed)
    (cli.folder / "hog.c").write_text(ONE_GULP)
    checked = cli.json("check", "hog.c", "--memory-mb", 128, status=1)
    assert "memory limit of 128 MB" in checked["reason"] and checked["peak_memory_mb"] < 1024


def test_shared_pages_count_once(confined):
    setup = """
        weights = b"x" * (70 * 2**20)
        for _ in range(3):
            if os.fork() == 0:
                time.sleep(10)
                os._exit(0)
        time.sleep(0.2)
    """
    bot = bots.write(confined.folder / "sharer.py", setup=setup)
    assert confined.match(bot, "random", "--memory-mb", 128).faults == {}


GREED = """
def count(action, most):
    for done in range(most):
        try:
            action()
        except OSError:
            return done
    return most

def megabytes(folder, most):
    try:
        with open(f"{folder}/filler", "wb", buffering=0) as file:
            return count(lambda: file.write(bytes(2**20)), most)
    except OSError:
        return 0

spawned = count(lambda: os.posix_spawnp("sleep", ["sleep", "10"], {}), 300)
print("processes", spawned, file=sys.stderr)
for folder in ("/tmp", "/dev/shm", "/dev", "/"):
    print(folder, megabytes(folder, MOST), file=sys.stderr)
    os.path.exists(f"{folder}/filler") and os.remove(f"{folder}/filler")
"""


def reached(text):
    return {name: int(number) for name, number in re.findall(r"(?m)^(\S+) (\d+)$", text)}


def test_processes_and_scratch_space_are_capped(confined):
    played = confined.match(
        bots.write(confined.folder / "greedy.py", setup=f"MOST = 100\n{GREED}"), "random"
    )
    assert reached(played.log) == {"processes": 63, "/tmp": 64, "/dev/shm": 16, "/dev": 0, "/": 0}


def building(cli, command, **files):
    files |= {"bot.toml": f"build = '{command}'\nrun = 'python3 play.py'", "play.py": bots.source()}
    return bots.write_folder(cli.folder / "built", files)


def test_a_builds_processes_and_scratch_space_are_capped(confined):
    folder = building(confined, "exec python3 probe", probe=f"import os, sys\nMOST = 1100\n{GREED}")
    found = reached(confined.json("check", folder)["build_output"])
    assert 250 <= found["processes"] < 256 and 1020 <= found["/tmp"] <= 1024


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ('python3 -c "x = [bytes([1]) * 2**20 for _ in range(2400)]"', "2048 MB of memory"),
        ("yes | head -c 40000000", "16 MB of output"),
        ("seq 10100 | xargs touch", "too many files"),
    ],
    ids=["memory", "output", "files"],
)
def test_a_build_that_passes_a_limit_is_told_which(confined, command, limit):
    assert limit in confined.json("check", building(confined, command), status=1)["reason"]


def test_a_build_that_sleeps_runs_out_of_time(each_back_end, tmp_path):
    with open_sandbox(each_back_end.environment["REFEREE_SANDBOX"], Cache()) as sandbox:
        source = sandbox.cache.add_source(building(each_back_end, "sleep 30"))
        with pytest.raises(BuildFailed, match="limit of 1 seconds"):
            prepare(sandbox, source, seconds=1)


def test_the_self_check_sees_when_nothing_confines():
    with open_sandbox("none", Cache()) as sandbox:
        found = " ".join(breaches(sandbox))
    assert "host's files" in found and "network" in found and "processes" in found


def test_a_bots_cgroup_is_as_nice_as_its_referee(monkeypatch):
    parents = need(cgroups.find_parents(), "a cgroup of its own")
    monkeypatch.setattr(cgroups.os, "nice", lambda _: 5)
    (cgroup := cgroups.Cgroup(parents)).create(Limits(), 0)
    files = (parents["cpu"] / cgroup.cpu.name / name for name in ("cpu.shares", "cpu.weight"))
    weights = [int(path.read_text()) for path in files if path.exists()]
    cgroup.remove()
    assert need(weights, "the cpu controller") in ([336], [33])
