import re
import shutil
import signal
import socket
import subprocess

import kombu.pools
import psutil
import pytest
import requests

from referee.match.rules import Rules
from referee_server.services.matches import broker
from referee_server.settings import Settings
from tests.support import ROOT, bots, free_port, need_program, wait_for
from tests.support.cli import Cli
from tests.support.local import Local
from tests.support.services import Redis, make_certificate
from tests.support.site import PASSWORD, Site


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_serve_revives_its_parts_and_takes_them_with_it(tmp_path, number):
    with Site(tmp_path) as site:
        site.make_quick()
        site.set_contest("durak", is_paused=True)
        site.start("serve")
        server = psutil.Process(site.parts["serve"].pid)
        wait_for(lambda: site.count(state="done"), "play")
        scheduler = next(child for child in server.children() if child.name() == "scheduler")
        scheduler.kill()
        wait_for(
            lambda: any(
                each.name() == "scheduler" for each in server.children() if each != scheduler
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
        site.pause_the_first_contests()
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
        classmate = Cli(tmp_path, XDG_CONFIG_HOME=tmp_path / "other")
        classmate("login", f"{site.url}/contests/durak", typed=f"{site.user('second')}\n")
        assert "--name" in classmate("submit", "python", "--name", "python", status=2).stderr
        assert "as second-python" in classmate("submit", "python", "--no-wait").stderr
        bad = bots.write(tmp_path / "bad.py", turn="assert turns < 2, 'second turn'")
        assert "second turn" in cli("submit", bad, status=1).stdout

        contest = f"{site.url}/contests/durak"
        site.set_contest("durak", rules=Rules.checked("durak", players=5))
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


@pytest.mark.parametrize("host", ["$http_host", "$proxy_host"], ids=["kept", "rewritten"])
def test_behind_an_https_proxy(tmp_path, host):
    """With the configuration that the manual gives, and with the Host that nginx sends unasked."""
    port, (certificate, _) = free_port(), make_certificate(tmp_path)
    public = f"https://127.0.0.1:{port}"
    with Site(tmp_path, proxies=1, public_url=public) as site:
        server = (ROOT / "server/nginx.conf").read_text().replace("/etc/ssl/referee", str(tmp_path))
        server = server.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
            ":8000", f":{site.port}"
        )
        server = server.replace("$http_host", host)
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


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        ({"Referer": "https://bots.example.org/login"}, "set REFEREE_PUBLIC_URL to https://bots"),
        ({"Referer": "https://x.example.org/", "Sec-Fetch-Site": "same-site"}, "came from"),
        ({}, "did not say which page"),
        ({"Sec-Fetch-Site": "same-origin"}, None),
        ({"Referer": "https://bots.example.org/", "X-Forwarded-Host": "bots.example.org"}, None),
    ],
)
def test_a_form_through_a_proxy_that_changes_the_host(tmp_path, headers, words):
    site = Local.founded(tmp_path, proxies=1)
    fields = {"name": "teacher", "password": PASSWORD, "csrf_token": site.visitor.csrf}
    headers |= {"X-Forwarded-Proto": "https"}
    answer = site.visitor.client.post("/login", data=fields, headers=headers)
    assert answer.status_code == (400 if words else 303) and (words or "") in answer.text


def test_the_brokers_certificate_is_checked(tmp_path, caplog):
    port, (certificate, key) = free_port(), make_certificate(tmp_path)
    tls = ("--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key)
    redis = Redis(*tls, "--tls-auth-clients", "no")

    def is_delivered(host, query=""):
        redis.client.flushall()
        kombu.pools.reset()  # which tells connections apart by their address alone
        broker.wake(broker.make_celery(Settings(broker_url=f"rediss://{host}:{port}/0{query}")))
        return redis.client.llen("matches") == 1

    try:
        assert not is_delivered("127.0.0.1") and "certificate verify failed" in caplog.text
        assert is_delivered("127.0.0.1", f"?ssl_ca_certs={certificate}")
        assert not is_delivered("localhost", f"?ssl_ca_certs={certificate}"), "another name"
    finally:
        redis.kill()


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_is_not_utf8_is_one_sentence(referee, postgres, encoding):
    referee.environment["REFEREE_DATABASE_URL"] = postgres.new_database(encoding)
    for command in (("serve", "--port", 0), ("admin", "migrate")):
        said = referee(*command, status=2).stderr
        assert said.count("\n") == 1 and encoding in said and "UTF-8" in said
