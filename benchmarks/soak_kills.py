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


def soak(site):
    rng, killed, accepted, seen_running = random.Random(1), Counter(), [], set()
    tokens = [site.user(f"user{number}") for number in range(12)]
    site.start("worker2")
    services = {
        name: each for name, each in (("postgres", site.postgres), ("redis", site.redis)) if each
    }
    for _ in range(KILLS):
        time.sleep(rng.uniform(0.2, 1.6))
        if tokens and rng.random() < 0.15 and site.is_up():
            accepted.append(
                site.upload(
                    tokens.pop(), f"bot{len(tokens)}", bots.source(setup=f"# {len(tokens)}")
                )
            )
        seen_running |= set(site.read(select(Match.id).filter_by(state="running")))
        (victim,) = rng.choices(
            [*site.parts, *services],
            [1 if name == "site" else 4 for name in site.parts] + [1] * len(services),
        )
        killed[victim] += 1
        if victim in services:
            services[victim].kill()
            services[victim].start()
        else:
            site.kill(victim)
            site.start(victim)
        site.revive()
    wait_for(
        lambda: (
            site.revive()
            or seen_running <= set(site.read(select(Match.id).filter_by(state="done")))
        ),
        "every match",
        120,
    )
    assert all(site.verdict(version)["status"] == "active" for version in accepted)
    games = site.assert_sound()
    again = len(site.read(select(Match.id).where(Match.tries > 1)))
    print(
        f"  kills: {dict(killed)}\n  {len(accepted)} uploads,"
        f" {site.count(state='done')} matches ({again} begun again),"
        f" {len(games):,} games: sound"
    )


for kind in sys.argv[1:] or ("sqlite", "postgres"):
    with tempfile.TemporaryDirectory() as scratch, running(kind, Path(scratch)) as started:
        print(kind, flush=True)
        soak(started)
