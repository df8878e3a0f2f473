"""What a large contest costs: a refit, each page, and each download, at full size and at a tenth.

Name some of `refits`, `pages`, `sqlite` and `postgres` to run only those.
"""

import os
import re
import subprocess
import sys
import time
from statistics import median

import psutil
import requests
from sqlalchemy import select, update

from benchmarks.large_contest import DATABASES, SEATS, SIZES, large_site
from referee.basics.units import DAY
from referee_server.app import create_app
from referee_server.db import Participant, Revision, Submission, User, Version
from referee_server.services.accounts import accounts
from referee_server.tasks.scheduler import Scheduler
from tests.support.large_site import FIRST_ID, add_coursework, finish_all_waiting
from tests.support.site import PASSWORD

MOST_MS = 100
STUDENT = FIRST_ID + 50
_IS_A_DOWNLOAD = re.compile(r"(battle|final/1)/games|\.(csv|zip)$|submissions|api.*crosstable")


def refits(database):
    for game in SEATS:
        for bots in SIZES:
            with large_site(database, game, bots) as site:
                print(f"{database}, {game}, {bots:,} bots: ", end="", flush=True)
                settings = os.environ | site.cli.environment | {"OPENBLAS_NUM_THREADS": "1"}
                command = [sys.executable, "-m", "benchmarks.refit", game]
                subprocess.run(command, env=settings, check=True)


def _logged_in(site, name):
    session = requests.Session()
    with site.changing() as db:
        user = db.scalar(select(User).filter_by(name=name))
        user.password_hash = db.scalar(select(User.password_hash).filter_by(name="teacher"))
        session.headers["Authorization"] = f"Bearer {accounts.add_token(db, user, '')[1]}"
    token = re.search(r'name="csrf_token" value="(.+?)"', session.get(f"{site.url}/login").text)[1]
    form = {"name": name, "password": PASSWORD, "csrf_token": token}
    assert session.post(f"{site.url}/login", form, allow_redirects=False).status_code == 303
    return session


def _paths(site):
    """Every address that a GET can have in this contest."""
    (version,) = site.read(select(Version.id).filter_by(bot_id=STUDENT, status="active"))
    match = max(site.read(select(Participant.match_id).filter_by(version_id=version)))
    numbers = {"bots": STUDENT, "people": STUDENT, "versions": version, "matches": match}
    fillers = {"<slug>": "battle", "<name>": "battle", "<system>": "canvas", "<int:game>": "1"}
    for rule in create_app(site.settings).url_map.iter_rules():
        path = re.sub(r"(\w+)/<int:number>", lambda m: f"{m[1]}/{numbers.get(m[1], 1)}", rule.rule)
        path = re.sub(r"<.+?>", lambda blank: fillers.get(blank[0], blank[0]), path)
        if "GET" in rule.methods and "<" not in path:
            yield path


def _time_pages(site, readers, paths):
    """The slower of a student's and an organiser's median."""
    times = {}
    for path in paths:
        for reader in readers:
            answers = [reader.get(site.url + path, allow_redirects=False) for _ in range(4)]
            assert answers[0].status_code < 500, path
            if answers[0].ok:
                taken = median(each.elapsed.total_seconds() for each in answers[1:]) * 1000
                times[path] = max(times.get(path, 0), taken)
    for kind in ("pages", "API"):
        theirs = {path: ms for path, ms in times.items() if ("/api/" in path) == (kind == "API")}
        slowest = sorted(theirs, key=theirs.get, reverse=True)
        shown = [path for path in slowest if theirs[path] > MOST_MS / 2] or slowest[:1]
        print(f"  {len(theirs)} {kind}, median {median(theirs.values()):.0f} ms. The slowest:")
        print("".join(f"  {theirs[path]:7.0f} ms {path}\n" for path in shown), end="", flush=True)


def _time_downloads(site, organiser, paths):
    server = psutil.Process(site.parts["site"].pid)
    for path in paths:
        before = most = server.memory_info().rss
        size = 0
        started = time.monotonic()
        with organiser.get(site.url + path, stream=True) as answer:
            for part in answer.iter_content(2**18):
                size += len(part)
                most = max(most, server.memory_info().rss)
        if answer.ok:
            print(
                f"  {path}: {size / 1e6:.1f} MB in {time.monotonic() - started:.1f} s, and the site"
                f" grew by {(most - before) / 1e6:.0f} MB",
                flush=True,
            )


def _play_a_short_final(site, scheduler, bots):
    """A few deals for each bot, whose late days have run out."""
    with site.changing() as db:
        db.execute(update(Submission).values(received_at=Submission.received_at - 3 * DAY))
    site.set_contest("battle", deadline=time.time() - 3 * DAY, final_games=5 * bots)
    while not site.read(select(Revision.id)):
        scheduler._rested_at.clear()
        scheduler.go_round()
        finish_all_waiting(site, site.real_games[:2])
    with site.changing() as db:
        db.execute(update(Revision).values(published_at=time.time()))


def pages(database):
    for bots in SIZES:
        with large_site(database, "battle", bots) as site:
            add_coursework(site, "battle")
            scheduler = Scheduler(site.settings, site.database)
            scheduler.go_round()
            paths = sorted(_paths(site))
            downloads = list(filter(_IS_A_DOWNLOAD.search, paths))
            shown = [path for path in paths if path not in downloads]
            site.start("site")
            readers = [_logged_in(site, name) for name in (f"user{STUDENT}", "teacher")]
            print(f"{database}, {bots:,} bots, during the ladder")
            _time_pages(site, readers, shown)
            _play_a_short_final(site, scheduler, bots)
            print(f"{database}, {bots:,} bots, after the final")
            _time_pages(site, readers, shown)
            _time_downloads(site, readers[1], downloads)


if __name__ == "__main__":
    for part in [each for each in (refits, pages) if each.__name__ in sys.argv] or (refits, pages):
        for kind in [each for each in DATABASES if each in sys.argv] or DATABASES:
            part(kind)
