"""The site answers whatever its clients do. Its own limits are made small here."""

import http.client
import os
import socket
import threading
import time
from contextlib import ExitStack, closing

import pytest
import requests
from sqlalchemy import select

from referee_server.db import Submission
from referee_server.processes import http_server, parts
from tests.support import bots, wait_for

UPLOAD = "/api/v1/contests/battle/bots"


class Served:
    def __init__(self, site, port, stack):
        self.site, self.port, self._stack = site, port, stack
        self.token = site.user("first")

    def connect(self, sent=b""):
        connection = self._stack.enter_context(socket.socket())
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.settimeout(30)
        connection.connect(("127.0.0.1", self.port))
        connection.sendall(sent)
        return connection

    def upload(self, content, file_name="bot.py"):
        """The whole request, as bytes."""
        parts = {"data": {"name": "mine"}, "files": {"file": (file_name, content)}}
        made = requests.Request("POST", "http://127.0.0.1/", **parts).prepare()
        return self.head("POST", UPLOAD, **made.headers) + made.body

    def head(self, method, path, **headers):
        headers |= {"Host": "127.0.0.1", "Authorization": f"Bearer {self.token}"}
        lines = [f"{method} {path} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        return "\r\n".join(lines).encode()

    def page(self):
        return requests.get(f"http://127.0.0.1:{self.port}/contests/battle", timeout=20)


def answer_to(connection):
    with closing(http.client.HTTPResponse(connection)) as answer:
        answer.begin()
        return answer.status, answer.read().decode()


def is_closed(connection):
    connection.setblocking(False)
    try:
        return connection.recv(1) == b""
    except BlockingIOError:
        return False
    except ConnectionError:
        return True


@pytest.fixture
def served(site, monkeypatch):
    monkeypatch.setattr(http_server, "MOST_CONNECTIONS", 300)
    stopping = threading.Event()
    with ExitStack() as stack:
        listener = stack.enter_context(parts.listen("127.0.0.1", 0))
        thread = threading.Thread(target=http_server.serve_app, args=(site.app, listener, stopping))
        thread.start()
        stack.callback(thread.join)
        stack.callback(stopping.set)
        yield Served(site, listener.getsockname()[1], stack)


def test_silent_connections_and_stalled_uploads_hold_no_thread(served):
    request = served.upload(bots.source() + "#" * 200_000)
    for _ in range(200):
        served.connect()
    stalled = [served.connect(request[:-10]) for _ in range(40)]
    assert served.page().ok
    stalled[0].sendall(request[-10:])
    assert answer_to(stalled[0])[0] == 202


def test_stalled_downloads_hold_no_thread(served):
    large = bots.zipped({"bot.py": bots.source(), "weights": os.urandom(20 * 2**20)})
    assert answer_to(served.connect(served.upload(large, "bot.zip")))[0] == 202
    for _ in range(20):
        served.connect(served.head("GET", "/api/v1/versions/7/file"))
    assert served.page().ok


def test_at_the_limit_on_connections_the_quietest_make_room(served):
    connections = [served.connect() for _ in range(450)]
    assert served.page().ok
    wait_for(lambda: is_closed(connections[0]), "the oldest to be closed")
    assert not is_closed(connections[-1])


def test_at_the_limit_on_buffers_the_quietest_make_room(served, monkeypatch):
    monkeypatch.setattr(http_server, "MOST_BUFFERED_MB", 3)
    request, idle = served.upload(bots.source() + "#" * 2_000_000), served.connect()
    older = served.connect(request[:-10])
    assert served.page().ok
    time.sleep(0.5)
    newer = served.connect(request[:-10])
    wait_for(lambda: is_closed(older), "the older to be closed")
    newer.sendall(request[-10:])
    assert answer_to(newer)[0] == 202 and not is_closed(idle)


def test_a_silent_connection_is_closed_in_the_end(served, monkeypatch):
    monkeypatch.setattr(http_server, "SILENT_SECONDS", 0.5)
    connection = served.connect(b"GET / HT")
    wait_for(lambda: is_closed(connection), "it to be closed")


def test_an_uploads_time_is_when_its_last_byte_came(served, monkeypatch):
    """One that has arrived waits for a thread past the deadline. Another ends too late."""
    site, may_go_on = served.site, threading.Event()
    app = site.app.wsgi_app
    monkeypatch.setattr(site.app, "wsgi_app", lambda *call: may_go_on.wait(60) and app(*call))
    request = served.upload(bots.source())
    unfinished, whole = served.connect(request[:-10]), served.connect(request)
    time.sleep(2)
    site.set_contest("battle", deadline=(deadline := time.time()))
    time.sleep(0.5)
    unfinished.sendall(request[-10:])
    may_go_on.set()
    assert answer_to(whole)[0] == 202
    assert max(site.read(select(Submission.received_at))) < deadline
    status, text = answer_to(unfinished)
    assert status == 403 and "deadline passed" in text


@pytest.mark.parametrize("expect", [{}, {"Expect": "100-continue"}], ids=["plain", "expect"])
def test_an_oversized_upload_is_refused_at_once_in_our_words(served, expect):
    head = served.head("POST", UPLOAD, **{"Content-Length": 300 * 2**20}, **expect)
    status, text = answer_to(served.connect(head))
    assert status == 413 and "the limit is 200 MB" in text


def test_one_who_sends_all_of_an_oversized_upload_is_still_told_why(served):
    size = 202 * 2**20
    connection = served.connect(served.head("POST", UPLOAD, **{"Content-Length": size}))
    connection.sendall(bytes(size) + served.head("GET", "/healthz"))
    assert answer_to(connection)[0] == 413


def test_chunks_whose_framing_never_ends_are_refused(served):
    head = served.head("POST", UPLOAD, **{"Transfer-Encoding": "chunked"})
    assert answer_to(served.connect(head + b"1" * 70_000))[0] == 413
