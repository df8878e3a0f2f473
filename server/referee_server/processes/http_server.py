"""The site's HTTP server.

waitress reads a whole request before it gives it a thread, and sends the answer without one, so
a slow or silent client holds only a connection and some temporary files. This bounds those too.
"""

import logging
import resource
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.receiver import ChunkedReceiver
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher, WSGITask
from waitress.utilities import RequestEntityTooLarge
from werkzeug import exceptions

from referee.basics.units import MB
from referee_server.http.arrival import ARRIVED_AT, CUT_OFF_BY
from referee_server.http.safety import UPLOAD_BYTES

SILENT_SECONDS = 120
MOST_CONNECTIONS = 2000
MOST_BUFFERED_MB = 4096
"""For all requests and answers that are on their way, together."""
_IN_MEMORY_BYTES = 64 * 1024
_SENT_BYTES_KEPT = MB
_PAGE_THREADS = 16
_UPLOAD_THREADS = 8
_FILES_A_CONNECTION = 4
_ROUND_SECONDS = 0.1
_STOP_SECONDS = 5


class _Request(HTTPRequestParser):
    """A request. If its body can't be kept, the app gets it without one and gives the refusal."""

    def __init__(self, adjustments: Adjustments, skipped_bytes: int) -> None:
        """`skipped_bytes` come first, and are the rest of the request before this one."""
        super().__init__(adjustments)
        self._skipped_bytes = skipped_bytes
        self.arrived_at = 0.0
        self.cut_off_by: Exception | None = None
        self.unread_bytes = 0

    def received(self, data: bytes) -> int:
        if skipped := min(self._skipped_bytes, len(data)):
            self._skipped_bytes -= skipped
            return skipped
        try:
            consumed = super().received(data)
        except OSError as error:  # the body's file could not be written
            consumed = min(len(data), self.content_length - self.body_bytes_received)
            self.body_bytes_received += consumed
            self._cut_off(error.with_traceback(None))
        if isinstance(self.error, RequestEntityTooLarge) or self._has_endless_framing():
            self._cut_off(exceptions.RequestEntityTooLarge())
        self.arrived_at = time.monotonic()
        return len(data) if self.cut_off_by and self.chunked else consumed

    def _has_endless_framing(self) -> bool:
        """Whether a chunk's header or trailer is too long. waitress would keep it all in memory."""
        body = self.body_rcv
        return isinstance(body, ChunkedReceiver) and (
            len(body.control_line) + len(body.trailer) > _IN_MEMORY_BYTES
        )

    def make_last(self) -> None:
        """Has the connection closed once this request is answered."""
        self.headers = {**self.headers, "CONNECTION": "close"}

    def _cut_off(self, cause: Exception) -> None:
        self.cut_off_by = cause
        if self.chunked or self.expect_continue:  # there is no knowing how much more will come
            self.make_last()
        else:  # it is read and dropped, since hanging up on a sender hides the answer
            self.unread_bytes = self.content_length - self.body_bytes_received
        with suppress(OSError):
            self.close()
        self.body_rcv = self.error = None
        self.expect_continue = False
        self.completed = True


class _AppTask(WSGITask):
    request: Any

    def get_environment(self) -> dict[str, Any]:
        if len(self.channel.requests) > 1:  # or one client could ask for any number of downloads
            self.request.make_last()
        facts = {ARRIVED_AT: self.request.arrived_at, CUT_OFF_BY: self.request.cut_off_by}
        return {**super().get_environment(), **facts}


class _Connection(HTTPChannel):
    task_class = _AppTask
    outbufs: list[Any]
    _latest: _Request | None = None

    def parser_class(self, adjustments: Adjustments) -> _Request:  # type: ignore[override]
        self._latest = _Request(adjustments, self._latest.unread_bytes if self._latest else 0)
        return self._latest

    def write_soon(self, data: Any) -> int:
        """A buffer keeps all that it has sent, so a long download gets a new one now and then."""
        with self.outbuf_lock:
            is_keeping_up = self.total_outbufs_len < self.adj.outbuf_overflow
            if is_keeping_up and self.current_outbuf_count > _SENT_BYTES_KEPT:
                self.outbufs.append(OverflowableBuffer(self.adj.outbuf_overflow))
                self.current_outbuf_count = 0
        return super().write_soon(data)

    @property
    def buffered_bytes(self) -> int:
        """The bytes held for this connection. A huge download counts as no more than one upload."""
        coming = self.request.body_bytes_received if self.request else 0
        return coming + min(self.total_outbufs_len, UPLOAD_BYTES)


class _HttpServer(TcpWSGIServer):
    channel_class = _Connection
    active_channels: Any
    upload_threads: ThreadedTaskDispatcher

    def add_task(self, connection: Any) -> None:
        """Unpacking takes seconds, so uploads have threads of their own and leave pages theirs."""
        kind = connection.requests[0].headers.get("CONTENT_TYPE", "")
        is_upload = kind.lower().startswith("multipart/")
        (self.upload_threads if is_upload else self.task_dispatcher).add_task(connection)

    @property
    def connections(self) -> list[_Connection]:
        return list(self.active_channels.values())

    def drop_the_quietest(self, most_connections: int) -> None:
        """At any limit, closes the connections that have been silent longest."""
        connections = sorted(self.connections, key=lambda each: each.last_activity)
        spare = most_connections - len(connections)
        room = MOST_BUFFERED_MB * MB - sum(each.buffered_bytes for each in connections)
        for each in connections:
            if each.requests:  # it is waiting for us
                continue
            is_gone = time.time() - each.last_activity > SILENT_SECONDS
            if is_gone or spare < 0 or (room < 0 and each.buffered_bytes):
                spare += 1
                room += each.buffered_bytes
                each.handle_close()


def _most_connections() -> int:
    """How many connections the limit on open files allows."""
    allowed, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_CONNECTIONS * _FILES_A_CONNECTION
    if allowed < wanted:
        allowed = min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return min(MOST_CONNECTIONS, allowed // _FILES_A_CONNECTION)


def serve_app(app: Any, listener: socket.socket, stopping: threading.Event) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short wait is no news
    most_connections = _most_connections()
    adjustments = Adjustments(
        threads=_PAGE_THREADS,
        backlog=2048,
        connection_limit=most_connections * 5 // 4,  # with room for those who come in one round
        channel_timeout=SILENT_SECONDS,
        recv_bytes=4 * _IN_MEMORY_BYTES,
        inbuf_overflow=_IN_MEMORY_BYTES,
        outbuf_overflow=4 * _IN_MEMORY_BYTES,
        max_request_header_size=_IN_MEMORY_BYTES,
        max_request_body_size=UPLOAD_BYTES,
        outbuf_high_watermark=sys.maxsize,  # at this, a thread would wait for a slow reader
        clear_untrusted_proxy_headers=False,  # the app knows how many proxies to believe
        log_socket_errors=False,
        ident="referee",
    )
    sockets: dict[int, Any] = {}
    address = (listener.family, listener.type, listener.proto, listener.getsockname())
    server = _HttpServer(
        app, sockets, _sock=listener, adj=adjustments, sockinfo=address, bind_socket=False
    )
    server.upload_threads = ThreadedTaskDispatcher()
    server.upload_threads.set_thread_count(_UPLOAD_THREADS)

    def serve_for_a_round() -> None:
        until = time.monotonic() + _ROUND_SECONDS
        while time.monotonic() < until:
            wasyncore.poll2(_ROUND_SECONDS, sockets)
        server.drop_the_quietest(most_connections)

    while not stopping.is_set():
        serve_for_a_round()
    server.accepting = False
    until = time.monotonic() + _STOP_SECONDS
    while time.monotonic() < until and any(
        each.requests or each.total_outbufs_len for each in server.connections
    ):
        serve_for_a_round()
