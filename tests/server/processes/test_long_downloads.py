import threading
import time
import tracemalloc
import zlib

import requests

from referee.basics.units import MB
from referee_server.processes.http_server import serve_app
from referee_server.processes.parts import listen

PARTS = 400


def part(number):
    return bytes([number % 256]) * 50_000


def app(_, start_response):
    start_response("200 OK", [])
    for number in range(PARTS):
        time.sleep(0.001)  # as for a query, so the reader keeps up
        yield part(number)


def test_what_has_been_sent_is_not_kept():
    listener = listen("127.0.0.1", 0)
    stopping = threading.Event()
    server = threading.Thread(target=serve_app, args=(app, listener, stopping))
    server.start()
    tracemalloc.start()
    try:
        received = 0
        with requests.get(f"http://127.0.0.1:{listener.getsockname()[1]}", stream=True) as answer:
            for chunk in answer.iter_content(MB):
                received = zlib.crc32(chunk, received)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        stopping.set()
        server.join()
        listener.close()
    assert received == zlib.crc32(b"".join(map(part, range(PARTS))))
    assert peak < 8 * MB
