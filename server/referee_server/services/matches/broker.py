"""Celery. A message only wakes a worker, so one that is lost or repeated costs only time."""

import logging
import ssl
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from celery import Celery
from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

from referee_server.db import Role
from referee_server.settings import Settings

WAKE = "referee.wake"
log = logging.getLogger(__name__)


class _FolderChannel(filesystem.Channel):
    """Writes each message whole. Kombu's own lets a worker read half a file, and stop for good."""

    supports_fanout = False  # which would keep bindings in such files too

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, uuid.uuid4().hex)
        try:
            draft.write_text(dumps(payload))
            draft.rename(f"{draft}.{queue}.msg")
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: Any = None) -> Any:
        for path in Path(self.data_folder_in).glob(f"*.{queue}.msg"):
            try:
                content = path.read_bytes()
                path.unlink()  # whoever manages this has the message
                return loads(content)
            except (FileNotFoundError, ValueError):
                continue
        raise Empty


class FolderTransport(filesystem.Transport):
    Channel = _FolderChannel

    def drain_events(self, connection: Any, **_: Any) -> None:  # type: ignore[override]
        """Waits only briefly for a message, since a worker notices Ctrl-C between waits."""
        super().drain_events(connection, timeout=0.25)  # type: ignore[no-untyped-call]


def make_celery(settings: Settings) -> Celery:
    app = Celery("referee", set_as_current=False, fixups=[])
    if settings.broker_url:
        options: dict[str, Any] = {
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "socket_keepalive": True,
        }
        app.conf.broker_url = settings.broker_url
        if settings.broker_url.startswith("rediss:"):  # left alone, Kombu takes any certificate
            app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    else:
        folder = settings.data / "broker"
        folder.mkdir(exist_ok=True)
        options = {
            "data_folder_in": str(folder),
            "data_folder_out": str(folder),
            "polling_interval": 0.1,
        }
        app.conf.broker_url = "filesystem://localhost"  # Kombu warns if there is no host
        app.conf.broker_transport = f"{__name__}:FolderTransport"
    app.conf.update(
        # Without max_retries, sending to a broker that is down waits for ever.
        broker_transport_options=options | {"max_retries": 0},
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_publish_retry=False,
        task_ignore_result=True,
        # No limit: under one, a worker whose ack was lost as Redis restarted never read again.
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
    )
    return app


def wake(celery: Celery, role: Role = Role.MATCHES, workers: int = 1) -> None:
    """Wakes that many workers. If the broker is down, the scheduler's next round does it."""
    try:
        for _ in range(workers):
            celery.send_task(WAKE, queue=role)
    except Exception as error:  # each transport has errors of its own
        log.warning("No worker could be woken: %s", error)
