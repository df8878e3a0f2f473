"""A site on real processes, and what must hold of it whatever has happened."""

import json
import os
import signal
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import count

import pytest
import requests
from argon2 import PasswordHasher
from sqlalchemy import func, select, update
from sqlalchemy.exc import SQLAlchemyError

from referee_server.db import Bot, Contest, Match, StoredStage, writing
from referee_server.services.accounts import accounts
from referee_server.services.contests import contests
from referee_server.services.entries import bots
from referee_server.services.stages import leaderboards
from referee_server.settings import Settings
from tests.support import free_port, wait_for
from tests.support.cli import Cli
from tests.support.services import Postgres, Redis
from tests.support.shortcuts import open_or_copy_site

PASSWORD = "a password"
LEASE = 3
PARTS = ("scheduler", "worker1", "site")


@cache
def _hashed_password():
    """A hash holds its own cost, so these are quick to check at each of the tests' logins."""
    return PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)


class Store:
    """Direct access to a site's database, for setting scenes and looking behind them."""

    def __init__(self, folder, **settings):
        self.settings = Settings(data=folder / "data", **settings)
        self.database = open_or_copy_site(self.settings)

    @contextmanager
    def changing(self):
        with self.database.session() as db, writing(db):
            yield db

    def read(self, query):
        with self.database.session() as db:
            return db.scalars(query).all()

    def count(self, **which):
        return self.read(select(func.count(Match.id)).filter_by(**which))[0]

    def user(self, name, *, is_organiser=False):
        """Returns their token."""
        hashed = _hashed_password()
        with self.changing() as db:
            return accounts.add_token(
                db, accounts.add_user(db, name, hashed, is_organiser=is_organiser), ""
            )[1]

    def set_contest(self, slug, **columns):
        with self.changing() as db:
            db.execute(update(Contest).filter_by(slug=slug).values(**columns))
            contests.note_change(db, db.scalar(select(Contest.id).filter_by(slug=slug)))

    def pause_the_first_contests(self):
        """Uploads are still checked, but no ladder is played."""
        for slug in ("battle", "durak"):
            self.set_contest(slug, is_paused=True)

    def make_quick(self, games=20):
        """Without the slow house bot, and with short ladders."""
        with self.changing() as db:
            for bot in db.scalars(select(Bot).filter_by(is_guest=True)).all():
                bots.set_withdrawn(db, bot)
            db.execute(
                update(Contest).values(ladder_games=games, final_games=games, grading_games=4)
            )


class Api:
    def __init__(self, url):
        self.url = url

    def ask(self, method, path, token=None, **request):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return requests.request(
            method, f"{self.url}/api/v1/{path}", headers=headers, timeout=60, **request
        )

    def get(self, path, token=None):
        answer = self.ask("GET", path, token)
        assert answer.ok, answer.text
        return answer.json()

    def upload(self, token, name, content, slug="battle", file_name="bot.py"):
        answer = self.ask(
            "POST",
            f"contests/{slug}/bots",
            token,
            data={"name": name},
            files={"file": (file_name, content)},
        )
        assert answer.status_code == 202, answer.text
        return answer.json()["id"]

    def verdict(self, version, token=None):
        wait_for(lambda: self.get(f"versions/{version}")["status"] != "checking", "a verdict", 180)
        return self.get(f"versions/{version}", token)

    def is_up(self):
        with suppress(requests.RequestException):
            return requests.get(f"{self.url}/healthz", timeout=5).ok


def assert_ratings_are_those_of(leaderboard, exported, cli):
    board, pin = leaderboard["bots"], leaderboard["pin"]
    games = [json.loads(line) for line in exported.splitlines()]
    sizes = Counter(game["deal"] for game in games)
    assert all(sizes[game["deal"]] == len(set(game["seats"])) for game in games), (
        "a deal is doubled or cut"
    )
    (cli.folder / "export.jsonl").write_bytes(exported)
    rated = {
        bot["name"]: bot
        for bot in cli.json(
            "rate", "export.jsonl", "--pin", f"{pin['name']}={pin['elo']}" if pin else ""
        )["bots"]
    }
    assert board
    for row in board:
        theirs = rated[row["name"]]
        assert row["games"] == theirs["games"]
        assert [row["elo"], *row["interval"]] == pytest.approx(
            [theirs["elo"], *theirs["interval"]], abs=0.11
        )
    return games


class Site(Store, Api):
    """Each part is a process of its own, so that each can be killed."""

    def __init__(self, folder, logs=None, **settings):
        Store.__init__(self, folder, **settings)
        self.port, self.parts, self._budgets = free_port(), {}, count(40, 20)
        Api.__init__(self, f"http://127.0.0.1:{self.port}")
        environment = {f"REFEREE_{name.upper()}": value for name, value in settings.items()}
        self.cli = Cli(logs or folder, REFEREE_DATA=self.settings.data, **environment)
        self.log = self.cli.folder / "server.log"
        self.log.touch()

    def start(self, *names, **options):
        """A name is a part, with a digit to tell two apart, or `serve`."""
        for name in names:
            command = ("service", name.rstrip("123"), "--bind", f"127.0.0.1:{self.port}")
            if name == "serve":
                command = ("serve", "--port", self.port, "--workers", 1)
            with self.log.open("a") as log:
                self.parts[name] = self.cli.start(
                    *command, stdout=log, stderr=log, start_new_session=True, **options
                )
        if {"site", "serve"} & set(names):
            wait_for(self.is_up, "the site")

    def kill(self, *names):
        for name in names:
            with suppress(ProcessLookupError):
                os.killpg(self.parts[name].pid, signal.SIGKILL)
        for name in names:
            self.parts.pop(name).communicate()

    def revive(self):
        """As a restart policy would, for a part that started while the database was down."""
        for name in [name for name, process in self.parts.items() if process.poll() is not None]:
            self.kill(name)
            self.start(name)

    def stop(self):
        for process in self.parts.values():
            process.terminate()
        for process in self.parts.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
        self.kill(*self.parts)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.stop()
        self.database.engine.dispose()
        if failure:
            print(self.log.read_text()[-5000:])

    def play_until(self, condition, what, seconds=90):
        """Waits, and gives the ladder of battle one more short match whenever it comes to rest."""

        def feed():
            with suppress(SQLAlchemyError):
                with self.database.session() as db:
                    contest = db.scalar(select(Contest).filter_by(slug="battle"))
                    is_resting = not leaderboards.leaderboard(db, contest).pending_matches
                if is_resting:
                    self.set_contest("battle", ladder_games=next(self._budgets))

        return wait_for(lambda: condition() or feed(), what, seconds)

    def assert_sound(self, slug="battle"):
        """With play paused: no bot is blamed, and the leaderboard is that of the exported games."""
        self.set_contest(slug, is_paused=True)
        current = Match.stage_id.in_(select(StoredStage.id).filter_by(is_current=True))
        unrated = select(Match.id).filter_by(state="done", fit_number=None).where(current)
        wait_for(lambda: not (self.count(state="running") or self.read(unrated)), "a lull")
        board = self.get(f"contests/{slug}/leaderboard")
        games = assert_ratings_are_those_of(
            board, self.ask("GET", f"contests/{slug}/games").content, self.cli
        )
        assert not any(game["faults"] for game in games) and not self.count(state="set aside")
        self.set_contest(slug, is_paused=False)
        return games


@contextmanager
def running(kind, folder, logs=None, lease_seconds=LEASE):
    """A site on SQLite, or on PostgreSQL with Redis, that plays only battle."""
    folder.chmod(0o755)  # PostgreSQL runs as another user
    with ExitStack() as stack:
        settings, postgres, redis = {"lease_seconds": lease_seconds}, None, None
        if kind == "postgres":
            postgres, redis = Postgres(folder), Redis()
            stack.callback(postgres.stop)
            stack.callback(redis.kill)
            settings |= {"database_url": postgres.new_database(), "broker_url": redis.url}
        site = stack.enter_context(Site(folder, logs, **settings))
        site.postgres, site.redis = postgres, redis
        site.make_quick()
        site.set_contest("durak", is_paused=True)
        site.token = site.user("first")
        site.start(*PARTS)
        yield site
