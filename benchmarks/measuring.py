"""What the benchmarks share."""

import os
import statistics
import time
from contextlib import contextmanager

from sqlalchemy import select

from referee.tournament.stages.share import MOST_DEALS
from referee_server.db import Match, Participant
from tests.support import SAMPLES, wait_for
from tests.support.site import Site

CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def on_cores(count):
    os.sched_setaffinity(0, CORES[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def timed(action, times=1):
    """The median, in seconds."""

    def once():
        started = time.perf_counter()
        action()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(times))


def server_rate(folder, game, workers=1, seconds=30):
    """Games a second on a ladder of two random bots, and the games in each of its matches."""
    folder.mkdir()
    with Site(folder) as site:
        site.make_quick(games=10**8)
        site.set_contest("durak" if game == "battle" else "battle", is_paused=True)
        token = site.user("organiser", is_organiser=True)
        site.start("site", "scheduler", *(f"worker{number + 1}" for number in range(workers)))
        rows = wait_for(lambda: site.get(f"contests/{game}/leaderboard")["bots"], "play")
        greedy = next(row["bot"] for row in rows if row["name"] == "greedy")
        site.ask("POST", f"bots/{greedy}/withdraw", token)
        twin = site.upload(token, "twin", (SAMPLES / "random/main.py").read_bytes(), game)
        theirs = select(Match.id).join(Participant).filter_by(version_id=twin)
        longest = theirs.where(Match.state == "done", Match.deals == MOST_DEALS)
        wait_for(lambda: len(site.read(longest)) > workers, "matches of full length", 300)
        started = time.time()
        time.sleep(seconds)
        since = select(Match).where(Match.finished_at > started)
        played = site.read(since.order_by(Match.finished_at))
    # Over whole rounds of the workers, which may well finish in step.
    counted = played[1 : 1 + (len(played) - 1) // workers * workers]
    span = counted[-1].finished_at - played[0].finished_at
    return sum(match.games for match in counted) / span, played[-1].games
