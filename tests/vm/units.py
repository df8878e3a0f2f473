"""Referee under a real systemd. These change the system, so only `make test-vm` runs them."""

import json
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.support import INPUTS, ROOT, bots, free_port, need, wait_for
from tests.support.site import Api, Store

REFEREE = ROOT / ".venv/bin/referee"
HOG = INPUTS / "bots/eats_memory.py"
STUDENTS_SYSTEMD = "--user --machine=student@"


def run(command):
    result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def kills_by_the_kernel():
    """A cgroup's limit adds to these, and the watchdog doesn't."""
    return int(run("grep '^oom_kill ' /proc/vmstat").split()[1])


@pytest.fixture(scope="module", autouse=True)
def virtual_machine():
    need("guest@units" in Path("/proc/cmdline").read_text(), "the machine of `make test-vm`")
    run("loginctl enable-linger student && systemctl start user@$(id -u student)")


class Service(Api):
    def __init__(self, unit, systemd=""):
        port = free_port()
        super().__init__(f"http://127.0.0.1:{port}")
        self.options = f"--port {port} --workers 1"
        self._unit, self._systemd = unit, systemd

    def prepare(self, data, owner):
        """A site with an entrant, and no ladder to keep its worker busy."""
        folder = data.with_name(uuid.uuid4().hex)
        store = Store(folder)
        store.make_quick()
        for slug in ("battle", "durak"):
            store.set_contest(slug, is_paused=True)
        self._token = store.user("first")
        store.database.engine.dispose()
        run(f"mv {folder}/data {data} && chown -R {owner}: {data}")

    def systemctl(self, verb):
        return run(f"systemctl {self._systemd} {verb} {self._unit}")

    def show(self, name):
        return self.systemctl(f"show --value --property={name}")

    def wait_for_the_site(self):
        wait_for(lambda: self.is_up() or self.show("ActiveState") == "failed", "the site")
        assert self.show("Result") == "success"

    def assert_outlives_a_hog(self, *, by_cgroup):
        self.wait_for_the_site()
        process, kills = self.show("MainPID"), kills_by_the_kernel()
        hog = self.verdict(self.upload(self._token, "mine", HOG.read_bytes()), self._token)
        assert "Fault (memory)" in hog["reason"]
        assert (kills_by_the_kernel() > kills) == by_cgroup
        assert self.verdict(self.upload(self._token, "mine", bots.source()))["status"] == "active"
        assert (self.show("ActiveState"), self.show("MainPID")) == ("active", process)


def test_the_shipped_unit_serves_comes_back_and_stops():
    service = Service("referee")
    run("useradd --system referee")
    service.prepare(Path("/var/lib/referee"), "referee")
    Path("/etc/referee.env").write_text(f"SERVE_OPTIONS={service.options}\nREFEREE_TABLES=0\n")
    run(f"cp {ROOT}/server/referee.service /etc/systemd/system/")
    service.systemctl("enable --now")
    try:
        service.assert_outlives_a_hog(by_cgroup=True)
        kills = kills_by_the_kernel()
        service.systemctl("kill --kill-whom=main --signal=KILL")
        wait_for(lambda: service.show("NRestarts") == "1", "a restart")
        service.wait_for_the_site()
        assert kills_by_the_kernel() > kills, "its probe got no cgroup this time"
    finally:
        service.systemctl("stop")
    assert service.show("Result") == "success"
    assert "Traceback" not in run("journalctl --unit referee")


@pytest.mark.parametrize(
    ("owner", "systemd", "flags"),
    [("root", "", ""), ("student", "", "--uid=student"), ("student", STUDENTS_SYSTEMD, "")],
    ids=["root", "ordinary-user", "user-unit"],
)
def test_a_server_with_no_delegation_outlives_a_hog(open_folder, owner, systemd, flags):
    unit = f"test-{uuid.uuid4().hex}"
    service, data = Service(unit, systemd), open_folder / unit
    service.prepare(data, owner)
    serve = f"{REFEREE} serve --data {data} {service.options}"
    run(f"systemd-run {systemd} {flags} --unit={unit} --setenv=REFEREE_TABLES=0 {serve}")
    try:
        service.assert_outlives_a_hog(by_cgroup=False)
    finally:
        service.systemctl("stop")


IN_A_SESSION = "systemd-run --wait --pipe --uid=student --property=PAMName=login"
STARTS = {
    "root-scope": ("systemd-run --scope", True),
    "user-scope": (f"{IN_A_SESSION} systemd-run --user --scope", True),
    "login-session": (IN_A_SESSION, True),
    "delegated-root-unit": ("systemd-run --wait --pipe -p Delegate=yes", True),
    "delegated-user-unit": (f"systemd-run {STUDENTS_SYSTEMD} --wait --pipe -p Delegate=yes", True),
    "delegated-but-stops": ("systemd-run --wait --pipe -p Delegate=yes -p OOMPolicy=stop", False),
    "goes-on-but-not-delegated": ("systemd-run --wait --pipe -p OOMPolicy=continue", False),
}


@pytest.mark.parametrize(("start", "by_cgroup"), STARTS.values(), ids=STARTS)
def test_a_match_outlives_a_hog(start, by_cgroup):
    kills = kills_by_the_kernel()
    match = f"{REFEREE} match {HOG} random --games 2 --jobs 1 --memory-mb 64 --json"
    played = json.loads(run(f"{start} {match}"))
    assert [bot["faults"] for bot in played["bots"]] == [{"memory": 2}, {}]
    assert (kills_by_the_kernel() > kills) == by_cgroup
