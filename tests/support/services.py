"""PostgreSQL and Redis on loopback, started and stopped by the tests themselves."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import redis

from tests.support import free_port, need, need_program, wait_for
from tests.support.installs import NOBODY

_SHORTCUTS = [
    "--fsync=off",  # tests kill the server, but never the machine
    "--autovacuum=off",  # which would keep visiting each finished test's database
]


class Postgres:
    def __init__(self, folder, *, as_deployed=False):
        self._shortcuts = [] if as_deployed else _SHORTCUTS
        debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._bin = Path(
            need(debians[-1] if debians else shutil.which("initdb"), "PostgreSQL")
        ).parent
        self._data, self.port, self._made = folder / "postgres", free_port(), 0
        self._as = {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 else {}
        self._data.mkdir(0o700)
        if self._as:
            os.chown(self._data, NOBODY, NOBODY)
        command = [
            self._bin / "initdb",
            "-D",
            self._data,
            "-U",
            "referee",
            "-E",
            "UTF8",
            "--no-sync",
            f"--wal-segsize={16 if as_deployed else 1}",
        ]
        subprocess.run(command, check=True, capture_output=True, cwd="/", **self._as)
        self.start()

    def url(self, name):
        return f"postgresql://referee@127.0.0.1:{self.port}/{name}"

    def start(self):
        command = [
            self._bin / "postgres",
            "-D",
            self._data,
            "-p",
            str(self.port),
            "-k",
            "",
            "-h",
            "127.0.0.1",
            *self._shortcuts,
        ]

        def is_up():
            # A real service has a restart policy too.
            if self.process.poll() is not None:
                self.process = subprocess.Popen(
                    command, stderr=subprocess.DEVNULL, cwd="/", **self._as
                )
            try:
                return not psycopg.connect(self.url("postgres")).close()
            except psycopg.OperationalError:
                return False

        self.process = getattr(self, "process", None) or subprocess.Popen(["true"])
        wait_for(is_up, "PostgreSQL")

    def new_database(self, encoding="UTF8", template="template0"):
        self._made += 1
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            how = f"ENCODING {encoding} LOCALE 'C' TEMPLATE {template}"
            connection.execute(f"CREATE DATABASE site{self._made} {how}")
        return self.url(f"site{self._made}")

    def kill(self):
        family = [psutil.Process(self.process.pid), *psutil.Process(self.process.pid).children()]
        family[0].suspend()
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class Redis:
    def __init__(self, *flags):
        self._port, self._flags = free_port(), flags
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        command = [
            need_program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(self._port),
            "--save",
            "",
            *map(str, self._flags),
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)

        def is_up():
            with suppress(redis.ConnectionError):
                return self.client.ping()

        wait_for(is_up, "Redis")

    def kill(self):
        self.process.kill()
        self.process.wait()


def make_certificate(folder):
    """For 127.0.0.1, and signed by itself. Returns it and its key."""
    certificate, key = folder / "fullchain.pem", folder / "privkey.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [need_program("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
