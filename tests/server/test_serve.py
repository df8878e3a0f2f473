import re
import shutil
import signal
import socket
import subprocess

import psutil
import pytest
import requests

from tests.support import ROOT, bots, free_port, need_program, wait_for
from tests.support.site import PASSWORD, Site


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_serve_revives_its_parts_and_takes_them_with_it(tmp_path, number):
    with Site(tmp_path) as site:
        site.make_quick()
        site.start("serve")
        server = psutil.Process(site.parts["serve"].pid)
        wait_for(lambda: site.count(state="done"), "play")
        scheduler = next(child for child in server.children() if "scheduler" in child.cmdline())
        scheduler.kill()
        wait_for(
            lambda: any(
                "scheduler" in each.cmdline() for each in server.children() if each != scheduler
            ),
            "another",
        )
        family = server.children(recursive=True)
        server.send_signal(number)
        assert site.parts["serve"].wait() == (0 if number == signal.SIGINT else -number)
        wait_for(
            lambda: not any(each.is_running() and each.status() != "zombie" for each in family),
            "their end",
            30,
        )
        assert not site.count(state="running")
        assert re.search(r"Finished ladder match \d+ \((random|greedy), ", site.log.read_text())
        assert not re.search(
            "Traceback|shutdown|WARNING (?!The scheduler ended)", site.log.read_text()
        )


def test_a_port_in_use(referee):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = referee("serve", "--port", port, status=2).stderr
    assert said == f"Error: Port {port} is in use. Choose another with --port.\n"


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("DATABASE_URL", "nonsense", 2),
        ("PROXIES", "many", 2),
        ("BROKER_URL", "nonsense", 2),
        ("DATABASE_URL", "postgresql://referee:hush@127.0.0.1:{port}/none", 4),
    ],
)
def test_a_wrong_setting_is_one_sentence(referee, name, value, status):
    referee.environment[f"REFEREE_{name}"] = value.format(port=free_port())
    said = referee("serve", "--port", 0, status=status).stderr
    assert said.count("\n") == 1 and "hush" not in said


def test_the_command_line_from_a_new_user_to_a_verdict(tmp_path):
    with Site(tmp_path) as site:
        site.make_quick()
        cli = site.cli
        cli.environment["XDG_CONFIG_HOME"] = str(tmp_path / "config")
        cli("admin", "add-user", "first", typed=f"{PASSWORD}\n")
        assert "taken" in cli("admin", "add-user", "FIRST", typed=f"{PASSWORD}\n", status=2).stderr
        (token,) = cli("admin", "token", "first").stdout.split()
        site.start("serve")

        assert "Log in first" in cli("submit", "random", status=2).stderr
        assert "not known" in cli("login", site.url, typed="wrong\n", status=2).stderr
        cli("login", site.url, typed=f"{token}\n")
        assert "--contest: battle, durak" in cli("submit", "python", status=2).stderr
        cli("login", f"{site.url}/contests/durak/", "--name", "first", typed=f"{PASSWORD}\n")
        assert (tmp_path / "config/referee/logins.json").stat().st_mode & 0o077 == 0
        assert cli("submit", "python").stdout == "python is active.\n"
        bad = bots.write(tmp_path / "bad.py", turn="assert turns < 2, 'second turn'")
        assert "second turn" in cli("submit", bad, status=1).stdout

        contest = f"{site.url}/contests/durak"
        site.set_contest("durak", rules=site.get("contests/durak")["rules"] | {"players": 5})
        assert cli.match("random", "greedy", "--contest", contest).summary["players"] == 5
        assert "of durak" in cli("check", "random", "--contest", contest).stdout
        assert (
            cli.json("compare", "greedy", "random", "--contest", contest, "--games", 10, status=3)[
                "players"
            ]
            == 5
        )
        failed = site.get("me", token)["bots"][0]["versions"][-1]["id"]
        (trial,) = site.get(f"versions/{failed}")["trials"]
        assert (
            "second turn"
            in cli("debug", bad, f"{site.url}/matches/{trial}/games/1", status=1).stdout
        )


def test_behind_an_https_proxy(tmp_path):
    """With the configuration that the manual gives."""
    port, key, certificate = free_port(), tmp_path / "privkey.pem", tmp_path / "fullchain.pem"
    public = f"https://127.0.0.1:{port}"
    subprocess.run(
        [
            need_program("openssl"),
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=test",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            key,
            "-out",
            certificate,
        ],
        check=True,
        capture_output=True,
    )
    with Site(tmp_path, proxies=1, public_url=public) as site:
        server = (ROOT / "server/nginx.conf").read_text().replace("/etc/ssl/referee", str(tmp_path))
        server = server.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
            ":8000", f":{site.port}"
        )
        folders = "".join(
            f"{kind}_temp_path {tmp_path};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        settings = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        settings += f" http {{ access_log off; {folders}\n{server} }}"
        (tmp_path / "nginx.conf").write_text(settings)
        nginx = shutil.which("nginx", path="/usr/sbin") or need_program("nginx")
        proxy = subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"])
        try:
            site.start("site")
            _use_through_proxy(site, public, certificate)
        finally:
            proxy.terminate()
            proxy.wait()


def _use_through_proxy(site, public, certificate):
    def browser(address):
        session, adapter = requests.Session(), requests.adapters.HTTPAdapter()
        adapter.init_poolmanager(1, 1, source_address=(address, 0))
        session.mount("https://", adapter)
        session.verify, session.trust_env = str(certificate), False
        return session

    def post(session, url, headers=(), **fields):
        csrf = re.search(r'name="csrf_token" value="(.+?)"', session.get(url).text)[1]
        return session.post(
            url, data=fields | {"csrf_token": csrf}, headers={"Referer": url, **dict(headers)}
        )

    link = re.search(r"https://\S+", site.log.read_text())[0]
    teacher = browser("127.0.0.2")
    assert post(teacher, link, name="teacher", password=PASSWORD).url == f"{public}/"
    assert all(cookie.secure for cookie in teacher.cookies) and teacher.cookies
    assert f"{public}/join/" in post(teacher, f"{public}/organise", contest="", days=1).text

    guesser, login = browser("127.0.0.3"), f"{public}/login"
    for number in range(11):
        answer = post(
            guesser,
            login,
            {"X-Forwarded-For": f"192.0.2.{number}"},
            name="teacher",
            password="guess",
        )
    assert answer.status_code == 429
    assert post(browser("127.0.0.4"), login, name="teacher", password=PASSWORD).ok
