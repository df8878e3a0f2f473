"""A site in this process: the real app, scheduler, worker and sandbox, taken a step at a time."""

import io
import re
from unittest.mock import patch

from jinja2 import MemcachedBytecodeCache
from sqlalchemy import select

from referee_server.app import create_app
from referee_server.db import Match, Role, StoredStage
from referee_server.http.safety import limiter
from referee_server.services.matches.queue import UNFINISHED
from referee_server.tasks.scheduler import Scheduler
from referee_server.tasks.worker import Worker
from tests.support import bots
from tests.support.shortcuts import check_host_once
from tests.support.site import PASSWORD, Store


class _Memory(dict):
    set = dict.__setitem__


_COMPILED_TEMPLATES = MemcachedBytecodeCache(_Memory())
"""Compiling them anew would be half the cost of each test's site."""
CONTEST_FORM = {
    "title": "Class",
    "slug": "class",
    "game": "battle",
    "move_ms": 100,
    "reserve_ms": 2000,
    "memory_mb": 512,
    "replays": "everyone",
    "bots_each": 1,
    "uploads_a_day": 100,
    "challenges_a_day": 10,
    "time_zone": "UTC",
    "ladder_games": 20,
    "final_games": 20,
    "grading_games": 4,
}


class Person:
    """Someone with a browser and, if they have an account, a token."""

    def __init__(self, app, name=None, token=None):
        self.client, self.name = app.test_client(), name
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        if name:
            assert self.post("/login", name=name, password=PASSWORD).status_code == 303

    def get(self, path):
        return self.client.get(
            path, headers=self._headers if path.startswith(("/api", "/metrics")) else {}
        )

    @property
    def csrf(self):
        return re.search(r'name="csrf_token" value="(.+?)"', self.client.get("/login").text)[1]

    def post(self, path, **fields):
        return self.client.post(path, data=fields | {"csrf_token": self.csrf})

    def does(self, path, **fields):
        answer = self.post(path, **fields)
        assert answer.status_code == 303 and "/login" not in answer.location, answer.text
        return answer.location

    def api(self, method, path, **request):
        return self.client.open(f"/api/v1/{path}", method=method, headers=self._headers, **request)

    def json(self, path):
        answer = self.api("GET", path)
        assert answer.status_code == 200, answer.text
        return answer.json

    def send(self, content=None, name=None, slug="battle", file_name="bot.py"):
        content = bots.source() if content is None else content
        file = (io.BytesIO(content.encode() if isinstance(content, str) else content), file_name)
        return self.api(
            "POST", f"contests/{slug}/bots", data={"name": name or f"{self.name}-bot", "file": file}
        )

    def upload(self, *arguments, **named):
        answer = self.send(*arguments, **named)
        assert answer.status_code == 202, answer.text
        return answer.json["id"]

    def version(self, number):
        return self.json(f"versions/{number}")

    def board(self, slug="battle"):
        return {row["name"]: row for row in self.json(f"contests/{slug}/leaderboard")["bots"]}


class Local(Store):
    def __init__(self, folder, **settings):
        super().__init__(folder, **settings)
        self.app = create_app(self.settings)
        self.app.testing = True
        self.app.jinja_env.bytecode_cache = _COMPILED_TEMPLATES
        limiter.reset()
        self.worker = self.make_worker()
        self.visitor = Person(self.app)

    def make_worker(self):
        worker = Worker(self.settings, self.database, Role.MATCHES)
        with patch("referee_server.tasks.worker.prove_confinement", check_host_once):
            worker.check_host()
        return worker

    @classmethod
    def founded(cls, folder, **settings):
        """With an organiser, and only a short ladder of battle to play."""
        site = cls(folder, **settings)
        site.make_quick()
        site.set_contest("durak", is_paused=True)
        site.organiser = site.person("teacher", is_organiser=True)
        return site

    def person(self, name, **role):
        return Person(self.app, name, self.user(name, **role))

    def schedule(self):
        Scheduler(self.settings, self.database).go_round()

    def settle(self):
        """Schedule and play until there is nothing more to do."""
        seen = None
        while True:
            self.worker.drain()
            self.schedule()
            state = (
                self.read(select(Match.id).where(Match.state.in_(UNFINISHED))),
                self.read(select(Match.tries + Match.id)),
                self.read(select(StoredStage.fit_number)),
            )
            if state == seen:
                return
            seen = state

    def new_contest(self, **fields):
        self.organiser.does("/organise/new", **CONTEST_FORM | fields)
        self.make_quick()
