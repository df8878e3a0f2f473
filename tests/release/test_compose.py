import json
import os
import re
import shutil
import subprocess
import uuid

import pytest

from tests.support import ROOT, SAMPLES, bots, free_port, need, stand_ins, wait_for
from tests.support.site import PASSWORD, Api, assert_ratings_are_those_of


class Stack(Api):
    def __init__(self, **settings):
        plugin = subprocess.run(["docker", "compose", "version"], capture_output=True, check=False)
        program = (
            ["docker", "compose"]
            if plugin.returncode == 0
            else [need(shutil.which("docker-compose"), "Compose")]
        )
        self.project = f"referee-test-{uuid.uuid4().hex[:8]}"
        self._command = [
            *program,
            "--project-name",
            self.project,
            "--env-file",
            ROOT / "tests/release/empty.env",
            "-f",
            ROOT / "docker-compose.yml",
        ]
        self.settings = {f"REFEREE_{name}": str(value) for name, value in settings.items()}
        super().__init__(f"http://{settings.get('LISTEN')}")

    def __call__(self, *arguments, typed=b"", check=True):
        result = subprocess.run(
            [*self._command, *arguments],
            env=os.environ | self.settings,
            input=typed,
            capture_output=True,
            check=False,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def containers(self):
        ids = self("ps", "--all", "-q").stdout.split()
        found = json.loads(subprocess.check_output(["docker", "inspect", *ids]))
        return [(each["Config"]["Labels"]["com.docker.compose.service"], each) for each in found]


@pytest.fixture
def stack():
    stand_ins.sandbox_settings()
    made = Stack(
        DATABASE_PASSWORD=uuid.uuid4().hex,
        BROKER_PASSWORD=uuid.uuid4().hex,
        IMAGE="referee-test-server",
        SERVER_BASE=stand_ins.image("python"),
        POSTGRES_IMAGE=stand_ins.image("postgres"),
        REDIS_IMAGE=stand_ins.image("redis"),
        LISTEN=f"127.0.0.1:{free_port()}",
    )
    yield made
    print(made("logs", "--tail", "30").stdout.decode())
    made("down", "--volumes")


def test_compose_has_no_default_secret():
    stand_ins.base_image()
    refusal = Stack()("config", check=False)
    assert refusal.returncode and b"make .env" in refusal.stderr


@pytest.mark.timeout(900)
def test_compose_from_up_to_ranked_with_a_worker_on_another_host(stack, referee):
    stack("build")
    stack("up", "--detach", "--scale", "worker=2")
    wait_for(stack.is_up, "the site")
    assert re.search(rb"/join/\S+", stack("logs", "site").stdout)
    stack(
        "exec",
        "-T",
        "site",
        "referee",
        "admin",
        "add-user",
        "first",
        "--organiser",
        typed=PASSWORD.encode(),
    )
    token = (
        stack("exec", "-T", "site", "referee", "admin", "token", "first").stdout.decode().strip()
    )
    for bot in (2, 3, 5, 6):  # all house bots but `random`, which keeps the ladders short
        assert stack.ask("POST", f"bots/{bot}/withdraw", token).ok
    version = stack.upload(token, "mine", (SAMPLES / "c/main.c").read_bytes(), file_name="bot.c")
    assert stack.verdict(version, token)["status"] == "active"
    wait_for(
        lambda: any(
            row["version"] == version for row in stack.get("contests/battle/leaderboard")["bots"]
        ),
        "a rank",
        180,
    )

    def states():
        return [
            each["State"]["Health"]["Status"]
            for name, each in stack.containers()
            if name != "migrate"
        ]

    wait_for(lambda: states() == ["healthy"] * 7, "health")
    for name, container in stack.containers():
        host, has_socket = (
            container["HostConfig"],
            any("docker.sock" in each["Destination"] for each in container["Mounts"]),
        )
        assert (has_socket, bool(host["PortBindings"])) == (
            name in ("worker", "tables"),
            name == "site",
        )
        assert not host["Privileged"] and (host["RestartPolicy"]["Name"] == "unless-stopped") == (
            name != "migrate"
        )

    stack("stop", "worker", "tables", "scheduler")
    backup = stack("exec", "-T", "site", "referee", "admin", "backup", "-").stdout
    assert backup.startswith(b"SQLite format 3")
    board, exported = (
        stack.get("contests/battle/leaderboard")["bots"],
        stack.ask("GET", "contests/battle/games").content,
    )
    assert_ratings_are_those_of(board, exported, referee)

    # The other host: this one, outside the stack's network, with only the two addresses.
    ports = {"REFEREE_DATABASE_PORT": str(free_port()), "REFEREE_BROKER_PORT": str(free_port())}
    stack.settings |= ports | {"REFEREE_PRIVATE_ADDRESS": "127.0.0.1"}
    stack(
        "-f", ROOT / "server/compose.open.yml", "up", "--detach", "postgres", "redis", "scheduler"
    )
    referee.environment |= {
        "REFEREE_DATABASE_URL": "postgresql://referee:{REFEREE_DATABASE_PASSWORD}@127.0.0.1:{REFEREE_DATABASE_PORT}/referee".format(
            **stack.settings
        ),
        "REFEREE_BROKER_URL": "redis://:{REFEREE_BROKER_PASSWORD}@127.0.0.1:{REFEREE_BROKER_PORT}/0".format(
            **stack.settings
        ),
    }
    wait_for(stack.is_up, "the database")
    worker = referee.start("service", "worker")
    try:
        assert stack.verdict(stack.upload(token, "mine", bots.source()))["status"] == "active"
    finally:
        worker.terminate()
        worker.communicate()
