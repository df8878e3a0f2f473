"""Refits one ladder, for `scale`. It loads only what a scheduler does, to measure memory."""

import gc
import re
import sys
import time
from pathlib import Path
from statistics import median

from sqlalchemy import select

from referee_server.db import Contest, Database
from referee_server.services.contests.contests import ladder_of
from referee_server.settings import load_settings
from referee_server.tasks.scheduler import MatchBook, ladder

gc.set_threshold(50_000)  # as the `referee` command does
database = Database.of(load_settings(None))
book = MatchBook()
times = []
for _ in range(4):
    started = time.perf_counter()
    with database.session() as db:
        contest = db.scalar(select(Contest).filter_by(slug=sys.argv[1]))
        ladder.advance(db, ladder_of(db, contest), 1, book)
    times.append(time.perf_counter() - started)
peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
print(f"a refit {median(times[1:]):.2f} s, the first {times[0]:.2f} s, {peak_kb / 1024:.0f} MB")
