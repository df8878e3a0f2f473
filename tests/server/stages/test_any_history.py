"""Whatever happens to a contest, and in whatever order, its final comes out right."""

import math
import random
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import pytest
from sqlalchemy import select

from referee_server.db import Match, MatchGames, StoredStage
from referee_server.services.matches.results import unpack
from referee_server.tasks.claim import Abandoned
from tests.support.classroom import FAILING, FAR_OFF, Classroom, this_moment

STUDENTS = ["a", "b", "c", "d"]
HOUSE = ["random", "greedy", "search"]


@dataclass
class Student:
    """What the test knows of one, without asking the server."""

    passing: list[tuple[float, int]] = field(default_factory=list)
    """When each upload that would pass was sent, and its version."""
    has_a_bot: bool = False
    extended_to: float = 0
    is_withdrawn: bool = False
    is_disqualified: bool = False


class History:
    """Does things at random to a contest, and keeps its own account of what should come of them."""

    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.room = Classroom(folder, ("battle", "durak")[seed % 2], deadline=FAR_OFF)
        self.seats = self.room.organiser.json("contests/class")["rules"]["players"]
        self.students = defaultdict(Student)
        self.house = set(HOUSE)
        self.deadline = FAR_OFF
        self.grading_games = 8
        self.claims = []
        for name in STUDENTS[:-1]:
            self.upload(name, passes=True)

    def take_a_step(self):
        pick = self.random.choice
        name = pick(STUDENTS)
        step, *arguments = pick(
            [
                (self.upload, name, pick([True, True, False])),
                (self.withdraw_or_bring_back, name),
                (self.disqualify_or_reinstate, name),
                (self.extend, name, pick(["running", "used", "used", "cleared"])),
                (self.move_deadline, pick(["now", "later", "before the last upload"])),
                (self.change_budgets, pick([0, 4, 8, 12]), pick([4, 24, 40])),
                (self.change_other_settings, pick([True, False, False]), pick([100, 200])),
                (self.change_house, pick(HOUSE[1:])),
                (pick([self.run_now, self.play_it_all_and_publish]),),
                (self.play_a_little, pick([1, 3, 6]), 1),
                (self.play_a_little, pick([1, 3, 6]), 1000),
                (self.a_worker_dies_and_comes_back_too_late,),
            ]
        )
        print(step.__name__, *arguments)  # pytest shows the history if it ends wrongly
        step(*arguments)

    def deadline_of(self, name):
        return max(self.deadline, self.students[name].extended_to)

    def upload(self, name, passes):
        student = self.students[name]
        moment = this_moment()
        answer = self.room.send(name, file_name="bot.py" if passes else FAILING)
        may = moment < self.deadline_of(name) and not student.is_disqualified
        assert answer.status_code == (202 if may else 403), answer.text
        if may:
            student.has_a_bot = True
            student.is_withdrawn = False
        if may and passes:
            student.passing.append((moment, answer.json["id"]))

    def withdraw_or_bring_back(self, name):
        student = self.students[name]
        if student.has_a_bot and not (student.is_withdrawn and student.is_disqualified):
            self.room.act_on(f"{name}-bot", "bring-back" if student.is_withdrawn else "withdraw")
            student.is_withdrawn = not student.is_withdrawn

    def disqualify_or_reinstate(self, name):
        student = self.students[name]
        if student.has_a_bot:
            self.room.act_on(
                f"{name}-bot", "reinstate" if student.is_disqualified else "disqualify"
            )
            student.is_disqualified = not student.is_disqualified

    def extend(self, name, how):
        if self.deadline == FAR_OFF:
            return
        if how == "used":
            self.extend(name, "running")
            self.upload(name, passes=True)
        until = {"running": FAR_OFF + 1, "used": this_moment(), "cleared": None}[how]
        self.room.extend(name, until)
        self.students[name].extended_to = until or 0

    def move_deadline(self, to):
        last_upload = max(sent for each in self.students.values() for sent, _ in each.passing)
        moments = {"now": this_moment(), "later": FAR_OFF, "before the last upload": last_upload}
        self.deadline = moments[to]
        self.room.change(deadline=self.deadline)

    def change_budgets(self, grading_games, final_games):
        self.room.change(grading_games=grading_games, final_games=final_games)
        self.grading_games = grading_games

    def change_other_settings(self, is_paused, move_ms):
        self.room.change(is_paused=is_paused, rules={"move_ms": move_ms})

    def change_house(self, name):
        self.room.act_on(name, "withdraw" if name in self.house else "bring-back")
        self.house ^= {name}

    def run_now(self):
        answer = self.room.organiser.api("POST", "contests/class/final")
        assert answer.status_code == (409 if self.deadline == FAR_OFF else 204)

    def play_it_all_and_publish(self):
        self.room.settle()
        for latest in self.room.revisions()[:1]:
            self.room.asks("POST", f"contests/class/final/{latest['number']}/publish")

    def play_a_little(self, matches, most_deals):
        """The last match is still running when the next thing happens."""
        self.room.worker.most_deals = most_deals
        self.room.schedule()
        for _ in range(matches):
            self.finish_one()
            self.claims += filter(None, [self.room.worker.claim()])
        self.room.worker.most_deals = 1000

    def finish_one(self):
        with suppress(Abandoned, IndexError):
            self.room.worker.finish(self.claims.pop())

    def a_worker_dies_and_comes_back_too_late(self):
        self.room.schedule()
        if lost := self.room.worker.claim():
            self.room.worker.let_lease_run_out(lost)
            self.claims += [lost, *filter(None, [self.room.worker.claim()])]

    def finish_the_contest(self):
        while self.claims:
            self.finish_one()
        self.room.change(is_paused=False)
        if self.deadline == FAR_OFF:
            self.move_deadline("now")
        for name, student in self.students.items():
            if student.extended_to > FAR_OFF:
                student.extended_to = this_moment()
                self.room.extend(name, student.extended_to)
        self.room.organiser.does("/organise/matches/retry")
        self.room.settle()

    def eligible_versions(self):
        """By student: their last passing upload that came in time."""
        return {
            name: version
            for name, student in self.students.items()
            for sent, version in student.passing
            if sent < self.deadline_of(name)
            and not (student.is_withdrawn or student.is_disqualified)
        }

    def check_the_final(self):
        eligible = self.eligible_versions()
        if not (eligible or self.room.revisions()):
            return
        grades = self.room.grades()
        rows = {row["name"]: row for row in self.room.revisions()[0]["bots"]}
        ranked = {name: row["version"] for name, row in rows.items() if name not in HOUSE}
        assert ranked == {f"{name}-bot": version for name, version in eligible.items()}
        ranks = sorted(filter(None, (row["rank"] for row in grades.values())))
        assert ranks == list(range(1, len(eligible) + 1))
        for name, row in grades.items():
            assert (row["status"] == "rated") == (name in eligible)
            assert (row["status"] == "disqualified") == self.students[name].is_disqualified
            is_graded = name in eligible and self.grading_games
            assert row["against"].keys() == (self.house if is_graded else set())
            for house_bot, score in row["against"].items():
                counted = self.graded_games(eligible[name], rows[house_bot]["version"])
                assert score == pytest.approx(sum(counted) / len(counted), abs=1e-4)
        self.check_rated_games(rows.values())

    def stored_games(self, kind):
        """Those of the present final, each with its match."""
        current = select(StoredStage.id).filter_by(kind="final", is_current=True)
        query = select(Match, MatchGames.packed).join(MatchGames, MatchGames.match_id == Match.id)
        query = query.where(Match.kind == kind, Match.stage_id.in_(current))
        with self.room.database.session() as db:
            found = db.execute(query.order_by(Match.first_deal)).all()
        return [(match, game) for match, packed in found for game in unpack(packed)]

    def graded_games(self, version, house_version):
        """Whether it won each of the games that should count, from the stored games alone."""
        games = {
            (game["deal"], game["seats"].index("0")): game["seats"][game["winners"][0]] == "0"
            for match, game in self.stored_games("grading")
            if match.lineup[:2] == [version, house_version]
        }
        wanted = math.ceil(self.grading_games / self.seats) * self.seats
        assert len(games) >= wanted
        return list(games.values())[:wanted]

    def check_rated_games(self, rows):
        barred = {
            version
            for student in self.students.values()
            for _, version in student.passing
            if student.is_disqualified
        }
        stored = self.stored_games("final")
        assert len({(game["deal"], *game["seats"]) for _, game in stored}) == len(stored)
        games = Counter(
            version
            for match, _ in stored
            if barred.isdisjoint(match.lineup)
            for version in match.lineup
        )
        assert all(row["games"] == games[row["version"]] > 0 for row in rows)


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("histories")))


def test_every_eligible_entrant_is_graded_in_full_and_nobody_else(tmp_path, seed):
    history = History(tmp_path, seed)
    for _ in range(5):
        for _ in range(8):
            history.take_a_step()
        history.finish_the_contest()
        history.check_the_final()
