"""One function for each kind of process."""

import errno
import logging
import os
import signal
import socket
import tempfile
import threading

from referee.basics.errors import WrongSetUp
from referee_server.db import Database, Role, writing
from referee_server.services.entries.invitations import organiser_invitation
from referee_server.services.operations.founding import open_site
from referee_server.services.refusals import Refused
from referee_server.settings import Settings

_WORKERS_NICENESS = 5  # so that the site answers promptly beside them


def set_up_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("referee_server").setLevel(logging.INFO)


def stop_with_parent() -> None:
    """`referee serve` holds the other end of stdin, so that even SIGKILL leaves no orphan."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def local_url(host: str, port: object) -> str:
    """Where a browser on this machine finds a site that listens there."""
    host = host.strip("[]")
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def organiser_link(database: Database, site: str) -> str | None:
    with database.session() as db, writing(db):
        invitation = organiser_invitation(db)
    return f"{site.rstrip('/')}/join/{invitation.secret}" if invitation else None


def _until_stopped() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise WrongSetUp(f"Port {port} is in use. Choose another with --port.") from error
        raise WrongSetUp(f"Can't listen on {host} port {port}: {error.strerror}.") from error


def listener_at(bind: str) -> socket.socket:
    """`bind` is HOST:PORT, or fd://N for a socket that `referee serve` has opened."""
    if bind.startswith("fd://"):
        return socket.socket(fileno=int(bind.removeprefix("fd://")))
    host, _, port = bind.rpartition(":")
    if not (port.isdecimal() and int(port) < 65536):
        raise Refused(f"--bind takes HOST:PORT, as in 127.0.0.1:8000, not {bind!r}.")
    return listen(host.strip("[]"), int(port))


def run_site(settings: Settings, listener: socket.socket) -> None:
    from referee_server.app import create_app
    from referee_server.processes.http_server import serve_app

    app = create_app(settings)
    stopping = _until_stopped()
    # Uploads on their way wait in temporary files, and the usual folder for those may be memory.
    tempfile.tempdir = str(settings.data)
    serve_app(app, listener, stopping)


def run_scheduler(settings: Settings) -> None:
    from referee_server.tasks.scheduler import Scheduler

    stopping = _until_stopped()
    Scheduler(settings, open_site(settings)).run(stopping)


def run_worker(settings: Settings, role: Role) -> None:
    from referee_server.tasks.worker import Worker

    os.nice(_WORKERS_NICENESS)
    Worker(settings, open_site(settings), role).run()
