"""Random kills during a ladder, finals and cups, and then the books must balance."""

import argparse
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.forking import Forker
from referee_server.db import (
    Contest,
    Heartbeat,
    Match,
    Participant,
    Revision,
    StageKind,
    StoredCup,
    rated_name,
)
from referee_server.services.accounts.accounts import find_user
from referee_server.services.cups import cups
from referee_server.services.matches import queue
from referee_server.services.stages import final
from tests.support import bots, wait_for
from tests.support.cups import assert_cup_is_sound
from tests.support.site import assert_ratings_are_those_of, running

UPLOADS = 12
GRADING_GAMES = 20
KILLS_BETWEEN_MATCHES = 6
"""At most, or the parts could spend the whole soak starting up."""
AT_RANDOM = "reply['move'] = random.choice(message['legal'])"


class Soak:
    def __init__(self, site, forker):
        self.site = site
        self.forker = forker
        self.rng = random.Random(1)
        self.token = site.user("organiser", is_organiser=True)
        self.services = {"postgres": site.postgres, "redis": site.redis} if site.postgres else {}
        self.killed = Counter()
        self.longest_wait = 0
        self.retried = 0

    def act(self, action):
        """As the organiser, and not through the site, which may be down."""
        with self.site.changing() as db:
            contest = db.scalar(select(Contest).filter_by(slug="battle"))
            return action(db, find_user(db, "organiser"), contest)

    def is_at_work(self, name):
        """Killing a part that is still starting would prove nothing."""
        site = self.site
        if name == "site":
            return site.is_up()
        mark = f":{site.parts[name].pid}/"
        if "worker" in name and site.count(state="waiting"):
            playing = select(Match.id).filter_by(state="running")
            return site.read(playing.where(Match.worker.contains(mark)))
        well = select(Heartbeat.name).filter_by(problem=None)
        return site.read(well.where(Heartbeat.name.contains(mark)))

    def kill_one(self):
        victims = [*self.site.parts, *self.services]
        weights = [3 if "worker" in name or name == "scheduler" else 1 for name in victims]
        (victim,) = self.rng.choices(victims, weights)
        self.killed[victim] += 1
        if victim in self.services:
            self.services[victim].kill()
            self.services[victim].start()
        else:
            self.wait(lambda: self.is_at_work(victim), f"the {victim}")
            time.sleep(self.rng.random() / 2)
            self.site.kill(victim)
            self.forker.start(victim)

    def wait(self, condition, what):
        """Meanwhile, a match that five kills in a row have set aside is retried."""

        def retry(db, organiser, _contest):
            for match in db.scalars(select(Match).filter_by(state="set aside")).all():
                queue.retry(db, organiser, match)
                self.retried += 1

        def is_time():
            self.site.revive()
            if self.site.count(state="set aside"):
                self.act(retry)
            return condition()

        wait_for(is_time, what, 600)

    def under_fire(self, kills, supply_work):
        played = select(func.count(Match.id)).filter_by(state="done")
        while kills > 0:
            supply_work()
            before = self.site.read(played)
            volley = min(kills, self.rng.randint(1, KILLS_BETWEEN_MATCHES))
            for _ in range(volley):
                self.kill_one()
            kills -= volley
            started = time.monotonic()
            self.wait(lambda old=before: supply_work() or self.site.read(played) > old, "play")
            self.longest_wait = max(self.longest_wait, time.monotonic() - started)

    def ladder(self, kills):
        site = self.site
        accepted, scheduled = [], set()

        def note_matches():
            """No version retires, so every match that was ever scheduled must be played."""
            scheduled.update(site.read(select(Match.id)))

        site.set_contest("battle", ladder_games=10**8)
        for number in range(UPLOADS):
            self.wait(site.is_up, "the site")
            code = bots.source(setup=f"import random  # {number}", turn=AT_RANDOM)
            accepted.append((site.upload(site.user(f"user{number}"), f"bot{number}", code), code))
            self.under_fire((kills + number) // UPLOADS, note_matches)
        done = select(Match.id).filter_by(state="done")
        self.wait(lambda: site.is_up() and scheduled <= set(site.read(done)), "every match")
        for version, code in accepted:
            assert site.verdict(version)["status"] == "active"
            assert site.ask("GET", f"versions/{version}/file", self.token).text == code
        return f"{len(accepted)} uploads, {len(site.assert_sound()):,} games"

    def finals(self, kills):
        site = self.site

        def is_over():
            return self.act(lambda db, _, contest: final.is_up_to_date(db, contest))

        def keep_one_going():
            if is_over():
                self.act(final.run_now)

        budget = {"final_games": 150, "grading_games": GRADING_GAMES}
        site.set_contest("battle", deadline=time.time(), **budget)
        self.under_fire(kills, keep_one_going)
        self.wait(lambda: site.is_up() and is_over(), "the final's end")
        revisions = site.get("contests/battle/final", self.token)["revisions"]
        for revision in revisions:
            assert len(revision["bots"]) == UPLOADS + 2  # with random and greedy
            games = site.ask("GET", f"contests/battle/final/{revision['number']}/games", self.token)
            assert_ratings_are_those_of(revision | {"pin": None}, games.content, site.cli)
        assert_grades_are_those_of_the_matches(site)
        return f"{len(revisions)} played"

    def cups(self, kills):
        settings = cups.CupSettings(StageKind.FINAL, places=8, deals=10)

        def is_over():
            return all(self.site.read(select(StoredCup.outcome)))

        def keep_one_going():
            if is_over():
                self.act(lambda *arguments: cups.make(*arguments, settings))

        keep_one_going()
        self.under_fire(kills, keep_one_going)
        self.wait(is_over, "the cup's end")
        for number in (made := self.site.read(select(StoredCup.id))):
            assert_cup_is_sound(self.site, number)
        return f"{len(made)} played"

    def run(self, kills):
        site = self.site
        self.forker.start("worker2")
        for number, phase in enumerate((self.ladder, self.finals, self.cups)):
            started = time.monotonic()
            told = phase((kills + number) // 3)
            print(
                f"  {phase.__name__}: {told}, sound, {time.monotonic() - started:.0f} s", flush=True
            )
        assert not site.read(select(Participant.match_id).where(Participant.faults > 0))
        again = len(site.read(select(Match.id).where(Match.tries > 1)))
        print(f"  {self.killed.total()} kills: {dict(self.killed)}")
        print(f"  {site.count(state='done')} matches, {again} begun again, {self.retried} retried")
        print(f"  the longest wait for play was {self.longest_wait:.0f} s")


def assert_grades_are_those_of_the_matches(site):
    """Each finalist played each house bot for just the set games, and is credited with those."""
    with site.database.session() as db:
        for revision in db.scalars(select(Revision)):
            games, points = Counter(), Counter()
            grading = select(Match).filter_by(stage_id=revision.stage_id, kind="grading")
            for match in db.scalars(grading):
                finalist, house = sorted(match.participants, key=lambda each: each.place)
                pair = rated_name(finalist.version_id), house.version.bot.name
                games[pair] += match.games
                points[pair] += finalist.points
            assert list(games.values()) == [GRADING_GAMES] * 2 * UPLOADS
            for (name, house), won in points.items():
                assert revision.content["grades"][name]["house"][house] == [won, GRADING_GAMES]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=["sqlite", "postgres"])
    parser.add_argument("--kills", type=int, default=200, help="for each database")
    asked = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the parts are stopped too
    for kind in asked.databases:
        print(kind, flush=True)
        with (
            tempfile.TemporaryDirectory() as scratch,
            running(kind, Path(scratch), lease_seconds=2) as started,
            closing(Forker(started)) as forker,
        ):
            Soak(started, forker).run(asked.kills)
