"""How many matches the scheduler and the queue can get through, and what a small contest notices.

The site, the scheduler and the workers are real processes, but a worker answers at once.
"""

import multiprocessing
import sys
import time
from contextlib import contextmanager
from itertools import count, cycle, islice
from statistics import median
from unittest.mock import MagicMock, patch

import numpy as np
import psutil
from sqlalchemy import func, insert, select, update

from benchmarks.large_contest import SIZES, collect_as_the_server_does, large_site
from referee.match.check import CheckReport
from referee_server.db import Match, MatchKind, Role, Submission, Version, rated_name
from referee_server.services.entries import bots, checks
from referee_server.services.matches import queue, results
from referee_server.services.matches.results import PackedResult, pack, pack_result, store_result
from referee_server.services.operations.founding import open_site
from referee_server.tasks import playing, worker
from tests.support import wait_for
from tests.support.large_site import FIRST_ID, even_outcomes

WORKERS = 2
"""One for each core of the machine on which the figures were measured."""
SECONDS = 60
CHECK_SECONDS = 0.5
"""For the large contest's uploads, so that they pile up."""


def _work(settings, packed_games):
    """A real worker, except that it neither fetches nor starts a bot."""
    rng = np.random.default_rng()
    losses = [results._Tally(48.0, 0, None, {"game": 1, "seat": 0, "move": 30})] * 2

    def play(claim, _):
        match = claim.match
        outcomes = even_outcomes(list(map(rated_name, match.lineup)), match.deals, rng)
        result = PackedResult(
            2 * match.deals, packed_games, outcomes, [], [0.001] * 2, losses, [None] * 2, [None] * 2
        )
        with claim.storing() as (db, match):
            store_result(db, match, result, claim.seconds)

    def check(claim, _):
        time.sleep(CHECK_SECONDS * (claim.match.rules.game == "battle"))
        with claim.storing() as (db, match):
            store_result(db, match, pack_result(match.lineup, [], {}), claim.seconds)
            queue.charge_entrant(db, match)
            version = match.participants[0].version
            checks.record(version, CheckReport(None))
            bots.choose_active(db, version.bot)

    collect_as_the_server_does()
    with (
        patch.object(playing, "play", play),
        patch.dict(worker._WORK, {MatchKind.TRIAL: check}),
        patch.object(worker, "confined_sandbox", lambda *_: MagicMock(release_idle=lambda: None)),
    ):
        worker.Worker(settings, open_site(settings), Role.MATCHES).run()


@contextmanager
def instant_workers(site):
    packed = pack(list(islice(cycle(site.real_games), 96)))
    spawn = multiprocessing.get_context("spawn")
    processes = [spawn.Process(target=_work, args=(site.settings, packed)) for _ in range(WORKERS)]
    for process in processes:
        process.start()
    try:
        yield processes
    finally:
        for process in processes:
            process.terminate()
            process.join()


class SmallContest:
    """Each upload is a new entrant's, and its verdict is timed."""

    def __init__(self, site):
        self._site = site
        self._numbers = count()

    def verdicts(self, seconds):
        site = self._site
        waits = []
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            name = f"small{next(self._numbers)}"
            token = site.user(name)
            started = time.time()
            version = site.upload(token, name, f"# {name}", "durak")
            time.sleep(2)
            site.verdict(version)
            trial = select(Match.finished_at).filter_by(kind="trial", contest_id=2)
            waits.append(site.read(trial.order_by(Match.id.desc()).limit(1))[0] - started)
        return f"median {median(waits):.2f} s, longest {max(waits):.2f} s, of {len(waits)}"


def cpu_seconds(site, workers):
    def of(*pids):
        return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)

    return np.array([of(site.parts["scheduler"].pid), of(*(each.pid for each in workers))])


def have_everyone_upload(site):
    """As on a deadline night: a check for each of the large contest's bots."""
    with site.changing() as db:
        earliest = select(func.min(Version.id)).where(Version.bot_id >= FIRST_ID)
        ids = db.scalars(earliest.filter_by(status="retired").group_by(Version.bot_id)).all()
        db.execute(update(Version).where(Version.id.in_(ids)).values(status="checking"))
        sent = [{"version_id": each, "received_at": time.time()} for each in ids]
        db.execute(insert(Submission), sent)
        contest = {"contest_id": 1, "rules": db.get(Version, FIRST_ID).bot.contest.rules}
        trials = [queue.new_match(MatchKind.TRIAL, [each], 1, time.time()) for each in ids]
        queue.add_matches(db, [each | contest for each in trials])
    return len(ids)


def measure(database, size):
    with large_site(database, "battle", size) as site, instant_workers(site) as workers:
        site.set_contest("battle", is_paused=True)
        site.start("site", "scheduler")
        small = SmallContest(site)
        small.verdicts(1)
        wait_for(lambda: site.get("contests/battle/leaderboard")["bots"][size:], "a fit")
        print(f"{database}, {size:,} bots. The small contest's verdicts:")
        print(f"  beside a resting ladder: {small.verdicts(10)}", flush=True)

        site.set_contest("battle", is_paused=False, ladder_games=10**9)
        began = time.time()
        wait_for(lambda: site.read(select(Match.id).where(Match.finished_at > began)), "play")
        began = time.time()
        before = cpu_seconds(site, workers)
        verdicts = small.verdicts(SECONDS)
        used = cpu_seconds(site, workers) - before
        (played,) = site.read(select(func.count(Match.id)).where(Match.finished_at > began))
        print(f"  beside {played / (time.time() - began):.0f} matches a second: {verdicts}")
        scheduler, worker_ms = 1000 * used / played
        print(f"    CPU time a match: scheduler {scheduler:.1f} ms, workers {worker_ms:.1f} ms")

        waiting = have_everyone_upload(site)
        print(f"  beside {waiting:,} waiting checks: {small.verdicts(15)}", flush=True)


if __name__ == "__main__":
    for kind in sys.argv[1:] or ["postgres"]:
        for bots_count in SIZES:
            measure(kind, bots_count)
