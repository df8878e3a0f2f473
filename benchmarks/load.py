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

UPLOADERS, READERS, SECONDS, READING_PAUSE = 200, 50, 55, 2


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
        code, sent = bots.source(setup=f"# {number}"), time.monotonic()
        return site.upload(tokens[number], f"bot{number}", code), code, time.monotonic() - sent

    def read(number):
        """As an open page does, which refreshes itself every two seconds."""
        waits, path = [], ("contests/battle", "api/v1/contests/battle/leaderboard")[number % 2]
        time.sleep(READING_PAUSE * number / READERS)
        while time.monotonic() < started + SECONDS:
            answer = requests.get(f"{site.url}/{path}", timeout=60)
            assert answer.ok, answer.text
            waits.append(answer.elapsed.total_seconds())
            time.sleep(READING_PAUSE)
        return waits

    with ThreadPoolExecutor(UPLOADERS + READERS) as pool:
        reading, uploading = pool.map(read, range(READERS)), pool.map(upload, range(UPLOADERS))
        uploads, reads = list(uploading), [wait for waits in reading for wait in waits]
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


if __name__ == "__main__":
    for kind in sys.argv[1:] or ("sqlite", "postgres"):
        with (
            tempfile.TemporaryDirectory() as scratch,
            running(kind, Path(scratch), lease_seconds=20) as site,
        ):
            print(kind)
            rush(site)
    with tempfile.TemporaryDirectory() as scratch, on_cores(2):
        one, two = (
            server_rate(Path(scratch, str(count)), "battle", count, 20)[0] for count in (1, 2)
        )
    print(
        f"Games a second on two cores: {one:.0f} with one worker,"
        f" {two:.0f} with two: {two / one:.2f} times"
    )
