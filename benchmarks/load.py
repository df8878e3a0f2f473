"""200 people upload within a minute while 50 read and workers play; and a second worker's worth."""

import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from sqlalchemy import select

from benchmarks.measuring import on_cores, server_rate
from referee_server.db import Version
from tests.support import bots, wait_for
from tests.support.site import running

UPLOADERS = 200
READERS = 50
SECONDS = 55
READING_PAUSE = 2


def times(seconds):
    return (
        f"median {statistics.median(seconds) * 1000:.0f} ms, longest {max(seconds) * 1000:.0f} ms"
    )


def rush(site):
    site.set_contest("battle", ladder_games=None)
    tokens = [site.user(f"user{number}") for number in range(UPLOADERS)]
    site.start("worker2")
    started = time.monotonic()

    def upload(number):
        time.sleep(max(0, started + random.Random(number).random() * SECONDS - time.monotonic()))
        code = bots.source(setup=f"# {number}")
        sent = time.monotonic()
        return site.upload(tokens[number], f"bot{number}", code), code, time.monotonic() - sent

    def read(number):
        """As an open page does, which refreshes itself every two seconds."""
        waits = []
        path = ("contests/battle", "api/v1/contests/battle/leaderboard")[number % 2]
        time.sleep(READING_PAUSE * number / READERS)
        while time.monotonic() < started + SECONDS:
            answer = requests.get(f"{site.url}/{path}", timeout=60)
            assert answer.ok, answer.text
            waits.append(answer.elapsed.total_seconds())
            time.sleep(READING_PAUSE)
        return waits

    with ThreadPoolExecutor(UPLOADERS + READERS) as pool:
        reading = pool.map(read, range(READERS))
        uploading = pool.map(upload, range(UPLOADERS))
        uploads = list(uploading)
        reads = [wait for waits in reading for wait in waits]
    wait_for(lambda: not site.read(select(Version).filter_by(status="checking")), "the checks", 600)
    checked = time.monotonic() - started
    for token, (version, code, _) in zip(tokens, uploads, strict=True):
        assert site.get(f"versions/{version}")["status"] == "active"
        assert site.ask("GET", f"versions/{version}/file", token).text == code
    print(
        f"  {len(uploads)} uploads, all kept and active by {checked:.0f} s:"
        f" {times([each[2] for each in uploads])}"
    )
    print(f"  {len(reads)} reads, no error: {times(reads)}", flush=True)


def second_worker():
    """One worker is measured before and after two, since a machine's speed drifts."""

    def rate(workers):
        with tempfile.TemporaryDirectory() as scratch, on_cores(2):
            return server_rate(Path(scratch, "site"), "battle", workers)[0]

    before, two, after = map(rate, (1, 2, 1))
    print(f"Two workers on two cores: {two:.0f} games a second")
    print(f"  {2 * two / (before + after):.2f} times one ({before:.0f} before, {after:.0f} after)")


if __name__ == "__main__":
    for kind in sys.argv[1:] or ("sqlite", "postgres", "workers"):
        if kind == "workers":
            second_worker()
            continue
        with (
            tempfile.TemporaryDirectory() as scratch,
            running(kind, Path(scratch), lease_seconds=20) as site,
        ):
            print(kind)
            rush(site)
