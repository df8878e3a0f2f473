"""A contest that is run through the API, on the real app, queue and scheduler.

Only the worker is simulated. It starts no bot, so whole contests take a moment.
"""

import csv
import io
import math
import random
import threading
import time
from functools import cache

from sqlalchemy import select, update

from referee.match.check import CheckReport
from referee.match.deals import Deal, seating
from referee.match.records import SavedGame
from referee_server.db import Match, MatchKind, Role, Version
from referee_server.services.entries import bots, checks
from referee_server.services.matches import claiming
from referee_server.services.matches.results import name_of_place, pack_result, store_result
from referee_server.services.operations.founding import cache_of
from referee_server.tasks.claim import Claim
from referee_server.tasks.stock import Stock
from tests.support.local import Local, Person

FAILING = "failing.py"
"""An upload with this name fails its check."""
FAR_OFF = 4e9


def this_moment():
    """It is apart from all that came before and comes after, even by the database's clock."""
    time.sleep(0.003)
    moment = time.time()
    time.sleep(0.003)
    return moment


def winner_of(match, order, seed):
    """`order` has each seat's place in the lineup. Tests put in bots of unequal strength here."""
    return random.Random(seed).randrange(len(order))


def _games(match, deals):
    """The same lineup on the same deal always ends the same way."""
    rules = match.rules
    for number in range(match.first_deal, match.first_deal + deals):
        deal = Deal(rules.game_class, rules.players, match.seed, number).id
        for rotation in range(len(match.lineup)):
            order = seating(len(match.lineup), rules.players, number, rotation)
            seats = list(map(name_of_place, order))
            winner = winner_of(match, order, f"{match.lineup} {deal} {rotation}")
            yield SavedGame(
                rules.game, rules.options, deal, seats, [0] * len(seats), [], winners=[winner]
            )


class SimulatedWorker:
    def __init__(self, site):
        self._site = site
        self._stock = Stock(site.database, cache_of(site.settings), threading.Event())
        self.most_deals = 1000
        """In one match, as if its time then ran out."""

    def claim(self):
        with self._site.changing() as db:
            match = claiming.claim(db, Role.MATCHES, lease_seconds=3600)
            return match and Claim(self._site.database, match, self._stock)

    def games_of(self, match, deals):
        return _games(match, deals)

    def finish(self, claim):
        with claim.storing() as (db, match):
            if match.kind != MatchKind.TRIAL:
                games = list(self.games_of(match, min(match.deals, self.most_deals)))
                store_result(db, match, pack_result(match.lineup, games, {}), seconds=1)
                return
            version = match.participants[0].version
            store_result(db, match, pack_result(match.lineup, [], {}), seconds=0)
            checks.record(
                version, CheckReport("It failed." if version.file_name == FAILING else None)
            )
            bots.choose_active(db, version.bot)

    def let_lease_run_out(self, claim):
        with self._site.changing() as db:
            db.execute(update(Match).filter_by(lease=claim.lease).values(held_until=0))

    def drain(self):
        while claim := self.claim():
            self.finish(claim)


class Classroom(Local):
    """Its contest is `class`, with the house bots `random`, `greedy` and `search`."""

    def __init__(self, folder, game="battle", settings=None, **contest):
        super().__init__(folder, **settings or {})
        self.set_contest("battle", is_paused=True)
        self.set_contest("durak", is_paused=True)
        self.organiser = self.person("teacher", is_organiser=True)
        self.students = {}
        self._uploads = 0
        small = {"ladder_games": 8, "final_games": 40, "grading_games": 8}
        made = {"slug": "class", "rules": {"game": game}} | small | contest
        self.asks("POST", "contests", **made)

    def make_worker(self):
        return SimulatedWorker(self)

    def asks(self, method, path, **body):
        """As the organiser."""
        answer = self.organiser.api(method, path, json=body)
        assert answer.status_code < 300, answer.text
        return answer.json if answer.data else None

    def student(self, name):
        if name not in self.students:
            self.students[name] = Person(self.app, token=self.user(name))
        return self.students[name]

    def log_in(self, name):
        return Person(self.app, name)

    def send(self, name, bot=None, file_name="bot.py"):
        self._uploads += 1
        content = f"# upload {self._uploads}"
        return self.student(name).send(content, bot or f"{name}-bot", "class", file_name)

    def upload(self, name, *arguments, **named):
        answer = self.send(name, *arguments, **named)
        assert answer.status_code == 202, answer.text
        return answer.json["id"]

    def change(self, **settings):
        return self.asks("PATCH", "contests/class", **settings)

    def extend(self, name, deadline):
        self.student(name)
        return self.asks("POST", "contests/class/extensions", user=name, deadline=deadline)

    def close_after(self, *names):
        """Each of them uploads a bot, and then the deadline passes."""
        for name in names:
            self.upload(name)
        self.worker.drain()
        self.change(deadline=this_moment())

    def enter_late(self, name):
        self.extend(name, FAR_OFF)
        version = self.upload(name)
        self.extend(name, this_moment())
        return version

    def bot_id(self, name):
        listed = self.organiser.json("contests/class/bots")["bots"]
        return next(bot["id"] for bot in listed if bot["name"] == name)

    def act_on(self, bot, act, **body):
        return self.asks("POST", f"bots/{self.bot_id(bot)}/{act}", **body)

    def play_one(self):
        self.schedule()
        self.worker.finish(self.worker.claim())

    def played(self, *kinds):
        query = select(Match).filter_by(state="done").where(Match.kind.in_(kinds))
        return self.read(query.order_by(Match.id))

    def revisions(self):
        """The latest first."""
        return self.organiser.json("contests/class/final")["revisions"]

    def grades(self):
        """Once everything is played."""
        self.settle()
        answer = self.organiser.json("contests/class/grades")
        assert answer["is_up_to_date"]
        return {row["user"]: row for row in answer["students"]}

    def sheet(self):
        number = self.revisions()[0]["number"]
        sheet = self.organiser.get(f"/contests/class/final/{number}/grades.csv").data
        return list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"))))


def with_strengths(room, monkeypatch):
    """Makes games go by strength. An upload's is its file's name, as in `0.5.py`."""
    house = {"random": -1.0, "greedy": 0.0, "search": 0.8}
    luck = random.Random(1)

    @cache
    def weight(version_id):
        with room.database.session() as db:
            version = db.get_one(Version, version_id)
            name = version.bot.name
            return math.exp(house[name] if version.bot.is_house else float(version.file_name[:-3]))

    def by_strength(match, order, _seed):
        weights = [weight(match.lineup[place]) for place in order]
        return luck.choices(range(len(order)), weights)[0]

    monkeypatch.setattr(f"{__name__}.winner_of", by_strength)
    return room
