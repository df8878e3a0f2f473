import json
import os
import shutil
import subprocess
import uuid

import pytest

from tests.support import ROOT, bots, free_port, need, stand_ins, tiny_bots, wait_for
from tests.support.site import PASSWORD, Api, assert_ratings_are_those_of

POSTGRES_AS_RELEASED = """
services:
  postgres:
    image: {image}
    environment: {{ POSTGRES_USER: referee, POSTGRES_PASSWORD: any }}
    volumes: ["database:/var/lib/postgresql/data"]
volumes:
  database:
"""
ROUTE_TAKEN = b"""
from referee_sandbox.backends.self_check import breaches
from referee_server.settings import load_settings
from referee_server.tasks.confinement import confined_sandbox
with confined_sandbox(load_settings(None)) as sandbox:
    assert breaches(sandbox) == []
    print(sandbox.enforcement()["turns"])
"""


class Stack(Api):
    def __init__(self, **settings):
        plugin = subprocess.run(["docker", "compose", "version"], capture_output=True, check=False)
        self._command = ["docker", "compose"]
        if plugin.returncode:
            self._command = [need(shutil.which("docker-compose"), "Compose")]
        self._command += ["--project-name", f"referee-test-{uuid.uuid4().hex[:8]}"]
        self._command += ["--env-file", "tests/release/empty.env"]
        self.file = "docker-compose.yml"
        self.settings = settings
        super().__init__(f"http://{settings.get('LISTEN')}")

    def __call__(self, arguments, typed=b"", check=True):
        settings = {f"REFEREE_{name}": str(value) for name, value in self.settings.items()}
        command = [*self._command, "-f", self.file, *arguments.split()]
        environment = os.environ | settings
        result = subprocess.run(
            command, cwd=ROOT, env=environment, input=typed, capture_output=True, check=False
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def admin(self, arguments, typed=b""):
        return self(f"exec -T site referee admin {arguments}", typed).stdout

    def containers(self):
        ids = self("ps --all -q").stdout.split()
        found = json.loads(subprocess.check_output(["docker", "inspect", *ids]))
        return [(each["Config"]["Labels"]["com.docker.compose.service"], each) for each in found]

    def board(self):
        return self.get("contests/battle/leaderboard")["bots"]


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
    print(made("logs --tail 30").stdout.decode())
    made("down --volumes")


def test_compose_has_no_default_secret():
    stand_ins.base_image()
    refusal = Stack()("config", check=False)
    assert refusal.returncode and b"make .env" in refusal.stderr


def ask_postgres(stack, query):
    ready = "exec -T postgres pg_isready --host=127.0.0.1"
    wait_for(lambda: stack(ready, check=False).returncode == 0, "PostgreSQL", 90, pause=2)
    psql = "exec -T postgres psql --username=referee --quiet --tuples-only --set=ON_ERROR_STOP=1"
    return stack(psql, query.encode()).stdout.decode().strip()


@pytest.mark.parametrize("image", ["postgres", "postgres-18"])
def test_compose_keeps_the_database_in_its_volume(stack, image):
    stack.settings["POSTGRES_IMAGE"] = stand_ins.image(image)
    stack("up --detach postgres")
    ask_postgres(stack, "CREATE TABLE kept AS SELECT 'a grade'")
    stack("rm --stop --force -v postgres")
    stack("up --detach postgres")
    assert ask_postgres(stack, "TABLE kept") == "a grade"


def test_compose_opens_the_volume_of_the_first_release(stack, tmp_path):
    released = tmp_path / "released.yml"
    released.write_text(POSTGRES_AS_RELEASED.format(image=stack.settings["POSTGRES_IMAGE"]))
    stack.file = released
    stack("up --detach postgres")
    ask_postgres(stack, "CREATE TABLE kept AS SELECT 'a grade'")
    stack("rm --stop --force -v postgres")
    stack.file = "docker-compose.yml"
    stack("up --detach postgres")
    assert ask_postgres(stack, "TABLE kept") == "a grade"


@pytest.mark.timeout(900)
def test_compose_from_up_to_ranked_to_restored_with_a_worker_on_another_host(stack, referee):
    stack.settings["GAMES"] = "./docs/examples"
    stack("build")
    stack("up --detach --scale worker=0")  # until the ladders have been made short
    wait_for(stack.is_up, "the site")
    assert b"spades" in stack("exec -T site referee games").stdout
    assert f"http://{stack.settings['LISTEN']}/join/" in stack("logs site").stdout.decode()
    stack.admin("add-user first --organiser", PASSWORD.encode())
    token = stack.admin("token first").decode().strip()
    for bot in (2, 3, 5, 6):  # all house bots but `random`, which keeps the ladders short
        assert stack.ask("POST", f"bots/{bot}/withdraw", token).ok
    assert stack.ask("PATCH", "contests/battle", token, json={"ladder_games": 96}).ok
    stack("up --detach --scale worker=2")
    version = stack.upload(token, "mine", tiny_bots.C.encode(), file_name="bot.c")
    assert stack.verdict(version, token)["status"] == "active"
    wait_for(lambda: any(row["version"] == version for row in stack.board()), "a rank", 180)
    assert_healthy_and_closed(stack)
    assert stack("exec -T tables python -", ROUTE_TAKEN).stdout.strip() == b"direct"

    stack("stop worker tables scheduler")
    assert b"Traceback" not in stack("logs").stdout
    board, backup = stack.board(), stack.admin("backup -")
    leaderboard = stack.get("contests/battle/leaderboard")
    assert_ratings_are_those_of(
        leaderboard, stack.ask("GET", "contests/battle/games").content, referee
    )
    stack("down --volumes")
    stack("up --detach postgres redis")
    stack("run --rm -T migrate admin restore -", backup)

    # The other host: this one, outside the stack's network, with only the two addresses.
    database, broker, secrets = free_port(), free_port(), stack.settings
    stack.settings |= {"DATABASE_PORT": database, "BROKER_PORT": broker}
    stack.settings["PRIVATE_ADDRESS"] = "127.0.0.1"
    stack("-f server/compose.open.yml up --detach site")
    wait_for(stack.is_up, "the restored site")
    assert stack.board() == board
    stack("-f server/compose.open.yml up --detach scheduler")
    referee.environment |= {
        "REFEREE_DATABASE_URL": f"postgresql://referee:{secrets['DATABASE_PASSWORD']}"
        f"@127.0.0.1:{database}/referee",
        "REFEREE_BROKER_URL": f"redis://:{secrets['BROKER_PASSWORD']}@127.0.0.1:{broker}/0",
    }
    worker = referee.start("service", "worker")
    try:
        assert stack.verdict(stack.upload(token, "mine", bots.source()))["status"] == "active"
    finally:
        worker.terminate()
        worker.communicate()


def test_compose_installs_games_from_the_package_index(stack):
    stack.settings |= {"GAMES": "open_spiel", "IMAGE": "referee-test-server-openspiel"}
    stack("build")
    assert b"openspiel:hearts" in stack("run --rm -T --no-deps migrate games").stdout


def assert_healthy_and_closed(stack):
    def states():
        lasting = (each for name, each in stack.containers() if name != "migrate")
        return [each["State"]["Health"]["Status"] for each in lasting]

    wait_for(lambda: states() == ["healthy"] * 7, "health", pause=3)
    for name, container in stack.containers():
        host, mounts = container["HostConfig"], container["Mounts"]
        has_socket = any("docker.sock" in each["Destination"] for each in mounts)
        assert has_socket == (name in ("worker", "tables"))
        assert bool(host["PortBindings"]) == (name == "site")
        assert (host["RestartPolicy"]["Name"] == "unless-stopped") == (name != "migrate")
        assert not host["Privileged"]
