"""200 random kills during a tournament, and then the books must balance."""

import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from sqlalchemy import select

from referee_server.db import Match
from tests.support import bots, wait_for
from tests.support.site import running

KILLS = 200
UPLOADS = 12


class Soak:
    def __init__(self, site):
        self.site = site
        self.rng = random.Random(1)
        self.killed = Counter()
        self.accepted = []
        self.seen = set()
        self.services = {"postgres": site.postgres, "redis": site.redis} if site.postgres else {}

    def kill_one(self):
        site = self.site
        victims = [*self.site.parts, *self.services]
        weights = [3 if "worker" in name or name == "scheduler" else 1 for name in victims]
        (victim,) = self.rng.choices(victims, weights)
        self.killed[victim] += 1
        if victim in self.services:
            self.services[victim].kill()
            self.services[victim].start()
        else:
            site.kill(victim)
            site.start(victim)

    def await_play(self):
        """Or the parts would spend the whole soak starting up. Returns how long that took."""
        site = self.site
        started = time.time()
        fresh = select(Match.id).where(Match.finished_at > started)
        wait_for(lambda: site.revive() or site.read(fresh), "play to resume", 60)
        return time.time() - started

    def run(self):
        site = self.site
        longest = 0
        tokens = [site.user(f"user{number}") for number in range(UPLOADS)]
        site.set_contest("battle", ladder_games=10**8)
        site.start("worker2")
        for number in range(KILLS):
            if self.rng.random() < 0.6:
                longest = max(longest, self.await_play())
            time.sleep(self.rng.random())
            if number % (KILLS // UPLOADS) == 0 and tokens:
                wait_for(lambda: site.revive() or site.is_up(), "the site")
                code = bots.source(setup=f"# {number}")
                self.accepted.append((site.upload(tokens.pop(), f"bot{number}", code), code))
            # No version retires, so every match that was ever scheduled must be played.
            self.seen |= set(site.read(select(Match.id)))
            self.kill_one()
        longest = max(longest, self.await_play())

        done = select(Match.id).filter_by(state="done")
        wait_for(lambda: site.revive() or self.seen <= set(site.read(done)), "every match", 180)
        token = site.user("organiser", is_organiser=True)
        for version, code in self.accepted:
            assert site.verdict(version)["status"] == "active"
            assert site.ask("GET", f"versions/{version}/file", token).text == code
        games = site.assert_sound()
        again = len(site.read(select(Match.id).where(Match.tries > 1)))
        print(f"  kills: {dict(self.killed)}\n  play never stopped for over {longest:.0f} s")
        matches = f"{site.count(state='done')} matches ({again} begun again)"
        print(f"  {len(self.accepted)} uploads, {matches}, {len(games):,} games: sound")


if __name__ == "__main__":
    for kind in sys.argv[1:] or ("sqlite", "postgres"):
        with tempfile.TemporaryDirectory() as scratch, running(kind, Path(scratch)) as started:
            print(kind, flush=True)
            Soak(started).run()
