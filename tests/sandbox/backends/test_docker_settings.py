"""Docker as people have it set up, and `doctor`'s promise to build only when asked."""

import base64
import json
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer

import pytest

from referee_sandbox.backends.docker import image
from tests.support import need, need_program, stand_ins
from tests.support.cli import Cli

pytestmark = pytest.mark.parametrize("sandbox", ["docker"])  # so that bubblewrap is not asked for


def docker(*arguments):
    return subprocess.check_output([need_program("docker"), *map(str, arguments)], text=True)


@pytest.fixture
def cli(tmp_path, sandbox, monkeypatch):
    """With Docker settings of its own."""
    monkeypatch.delenv("DOCKER_CONTEXT", raising=False)
    (tmp_path / "config.json").write_text("{}")
    return Cli(tmp_path, REFEREE_SANDBOX=sandbox, DOCKER_CONFIG=tmp_path)


@pytest.fixture
def unbuilt(cli):
    """The stand-in base by a new name, so that the image must be built, from cached layers."""
    stand_ins.sandbox_settings()
    base = cli.environment["REFEREE_SANDBOX_BASE"] = f"referee-test-base:{uuid.uuid4().hex}"
    docker("tag", stand_ins.BASE, base)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REFEREE_SANDBOX_BASE", base)
        tag = image.image_tag()
    yield lambda: bool(docker("images", "--quiet", tag))
    subprocess.run(["docker", "rmi", "--no-prune", base, tag], capture_output=True, check=False)


class _EngineThatDiesInABuild(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        status, answer = 200, {"ApiVersion": "1.43", "MemoryLimit": True, "PidsLimit": True}
        if "/containers/" in self.path:
            answer = []
        elif "/volumes" in self.path:
            answer = {"Volumes": []}
        elif "/images/" in self.path:
            status, answer = 404, {"message": "No such image"}
        body = json.dumps(answer).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.builds.append(self.headers)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        self.close_connection = True


@pytest.fixture
def engine(cli, open_folder, monkeypatch):
    """A mock, which the current context points to."""
    monkeypatch.delenv("DOCKER_HOST", raising=False)
    path = open_folder / f"{uuid.uuid4().hex[:8]}.sock"
    for command in (("create", "desk", "--docker", f"host=unix://{path}"), ("use", "desk")):
        docker("--config", cli.folder, "context", *command)
    with ThreadingUnixStreamServer(str(path), _EngineThatDiesInABuild) as server:
        server.builds, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def change_settings(cli, **settings):
    path = cli.folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def refusal(cli):
    return cli("match", "random", "random", status=2).stderr


def test_doctor_builds_nothing_unasked(cli, engine):
    (cli.folder / "bwrap").symlink_to(need_program("bwrap"))
    cli.environment["PATH"] = str(cli.folder)  # with no compilers, for they are slow
    found = cli("doctor").stdout
    need("can be run here, in bubblewrap." in found, "bubblewrap")
    assert "not built yet" in found and engine.builds == []
    cli("doctor", "--sandbox", "docker", status=1)
    assert len(engine.builds) == 1


def test_doctor_on_a_machine_with_only_docker(cli, engine):
    cli.environment["PATH"] = str(cli.folder)
    assert "Run: referee doctor --sandbox docker" in cli("doctor").stdout
    assert engine.builds == []
    cli.environment["DOCKER_HOST"] = f"unix://{cli.folder}/no-engine"
    assert "No sandbox confines" in cli("doctor", status=1).stdout


def test_doctor_tries_each_language_in_an_image_that_is_there(cli):
    stand_ins.sandbox_settings()
    cli.environment["PATH"] = str(cli.folder)
    found = cli("doctor").stdout
    assert "can be run here, in docker." in found
    in_docker = found.partition("\ndocker\n")[2].partition("\n\n")[0]
    assert in_docker.count("  ok  ") == 9 and "NO" not in in_docker and "memory: " in in_docker


def test_the_current_context_is_followed(cli, engine):
    assert "engine stopped while building" in refusal(cli)
    assert len(engine.builds) == 1


def test_a_context_is_named_when_it_is_wrong(cli, engine):
    cli.environment["DOCKER_CONTEXT"] = "gone"
    assert "context `gone` does not exist" in refusal(cli)
    del cli.environment["DOCKER_CONTEXT"]
    Path(engine.server_address).unlink()
    assert "No engine answers where the context `desk` points" in refusal(cli)
    next(cli.folder.glob("contexts/meta/*/meta.json")).write_text("{")
    assert "context `desk` is damaged" in refusal(cli)


@pytest.mark.parametrize(
    "settings",
    ["[]", '{"auths": {"a.test": {"auth": "?"}}}', '{"auths": {"a.test": 1}}', '{"proxies": 1}'],
)
def test_damaged_settings_are_named(cli, settings):
    (cli.folder / "config.json").write_text(settings)
    cli.environment["DOCKER_HOST"] = f"unix://{cli.folder}/no-engine"
    assert f"{cli.folder}/config.json are damaged" in refusal(cli)


def test_a_missing_image_of_ones_own_is_named(cli, engine):
    cli.environment["REFEREE_SANDBOX_IMAGE"] = "mine:1"
    assert "no image `mine:1`" in refusal(cli)


def test_the_image_is_built_without_a_missing_credential_helper(cli, unbuilt):
    change_settings(cli, credsStore="not-installed")
    assert not unbuilt()
    said = cli("match", "random", "random", "--games", 2).stderr
    assert unbuilt() and "Warning" not in said


@pytest.mark.parametrize("script", ["exit 1", "echo nonsense"])
@pytest.mark.parametrize(
    "settings",
    [{"credsStore": "broken"}, {"credHelpers": {"b.test": "broken"}}],
    ids=["all", "one"],
)
def test_saved_logins_outlast_a_broken_credential_helper(cli, engine, settings, script):
    helper = cli.folder / "docker-credential-broken"
    helper.write_text(f"#!/bin/sh\n{script}\n")
    helper.chmod(0o755)
    cli.environment["PATH"] = str(cli.folder)
    login = {"auth": base64.b64encode(b"name:made-up").decode()}
    change_settings(cli, auths={"a.test": login}, **settings)
    refusal(cli)
    sent = json.loads(base64.urlsafe_b64decode(engine.builds[0]["X-Registry-Config"]))
    assert sent["a.test"]["password"] == "made-up"
