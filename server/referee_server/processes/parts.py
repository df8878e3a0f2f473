"""One function for each kind of process."""

import logging
import os
import signal
import threading
from typing import Any

from referee_server.db import Database, writing
from referee_server.services.founding import open_site
from referee_server.services.invitations import organiser_invitation
from referee_server.settings import Settings

_THREADS = 16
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
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def organiser_link(database: Database, site: str) -> str | None:
    with database.session() as db, writing(db):
        invitation = organiser_invitation(db)
    return f"{site.rstrip('/')}/join/{invitation.secret}" if invitation else None


def run_site(settings: Settings, bind: str) -> None:
    from gunicorn.app.base import BaseApplication

    from referee_server.app import create_app

    class Site(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            chosen = {
                "bind": bind,
                "worker_class": "gthread",
                "threads": _THREADS,
                "loglevel": "warning",
                # Without Redis the rate limits are counted in memory, so there is one process.
                "workers": 2 if settings.broker_url else 1,
                "graceful_timeout": 5,
                "timeout": 120,
                "forwarded_allow_ips": "",
                "control_socket_disable": True,
            }
            for name, value in chosen.items():
                if name in self.cfg.settings:
                    self.cfg.set(name, value)

        def load(self) -> Any:
            return create_app(settings)

    Site().run()


def run_scheduler(settings: Settings) -> None:
    from referee_server.tasks.scheduler import Scheduler

    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    Scheduler(settings, open_site(settings)).run(stopping)


def run_worker(settings: Settings, role: str) -> None:
    from referee_server.tasks.worker import Player

    os.nice(_WORKERS_NICENESS)
    Player(settings, open_site(settings), role).run()
