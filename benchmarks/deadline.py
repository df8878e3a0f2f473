"""A simulated deadline night: the real schedule and the real order of the queue, on a made clock.

150 entrants each have a bot that uses its whole allowance. They make 450 more uploads in six hours,
ever faster towards the end, and four workers play.
"""

import heapq
from itertools import count

import numpy as np
from referee.tournament.schedule import Schedule

from referee.match.check import TRIAL_DEALS
from referee_server.services.matches.queue import HEAD_START, MATCH_SECONDS

ENTRANTS, UPLOADS, NIGHT, WORKERS = 150, 450, 6 * 3600, 4
BUILD_SECONDS, MOVE_SECONDS = 5, 0.1
HEAD_STARTS = HEAD_START | {"trial": 1e9}  # checks go before everything


class Night:
    def __init__(self, seats, moves):
        self.seats, self.game_seconds = seats, moves * MOVE_SECONDS
        self.active = {owner: f"first-{owner}" for owner in range(ENTRANTS)}
        self.played, self.retired = {}, {}
        self.queue, self.events, self.order = [], [], count()
        self.free, self.now, self.schedule = WORKERS, 0.0, None
        self.uploaded, self.verdict, self.rated = {}, {}, {}

    def at(self, moment, action, *arguments):
        heapq.heappush(self.events, (moment, next(self.order), action, arguments))

    def enqueue(self, goes_as, *job):
        heapq.heappush(self.queue, (self.now - HEAD_STARTS.get(goes_as, 0), next(self.order), job))

    def upload(self, owner, name):
        self.uploaded[name] = self.now
        self.enqueue("trial", "check", owner, name)

    def checked(self, owner, name):
        self.free += 1
        self.verdict[name] = self.now - self.uploaded[name]
        retired = self.active.pop(owner)
        self.retired[retired] = owner
        self.active[owner], self.schedule = name, None
        for entry in self.queue.copy():
            if entry[2][0] == "match" and retired in self.played[entry[2][1]][0]:
                self.queue.remove(entry)
                del self.played[entry[2][1]]
        heapq.heapify(self.queue)

    def finished(self, bots):
        self.free += 1
        for name in self.uploaded.keys() & bots:
            self.rated.setdefault(name, self.now - self.uploaded[name])

    def record(self, bots, games):
        self.schedule.record(bots, games, [games * self.game_seconds / len(bots)] * len(bots))

    def plan(self):
        if not self.schedule:
            self.schedule = Schedule(
                {name: owner for owner, name in self.active.items()},
                self.seats,
                is_ladder=True,
                retired=self.retired,
            )
            for bots, games in self.played.values():
                self.record(bots, games)
        while len(self.queue) < WORKERS or not all(
            map(self.schedule.has_played, self.active.values())
        ):
            if not (pairing := self.schedule.pick()):
                return
            deals = min(pairing.deals, 1 + int(MATCH_SECONDS / self.seats / self.game_seconds))
            self.played[number := next(self.order)] = (pairing.bots, deals * self.seats)
            self.record(*self.played[number])
            self.enqueue("placement" if pairing.is_placement else "ladder", "match", number)

    def run(self):
        rng = np.random.default_rng(1)
        for number, moment in enumerate(3600 + NIGHT * np.sqrt(rng.random(UPLOADS))):
            self.at(moment, self.upload, int(rng.integers(ENTRANTS)), f"upload-{number}")
        while self.now < NIGHT + 2 * 3600:
            self.plan()
            while self.free and self.queue:
                self.free -= 1
                kind, *job = heapq.heappop(self.queue)[2]
                if kind == "check":  # half of a trial's moves are the house bot's
                    self.at(
                        self.now + BUILD_SECONDS + TRIAL_DEALS * self.game_seconds,
                        self.checked,
                        *job,
                    )
                else:
                    bots, games = self.played[job[0]]
                    self.at(self.now + games * self.game_seconds, self.finished, set(bots))
            self.now, _, action, arguments = heapq.heappop(self.events)
            action(*arguments)


def spread(waits):
    median, most, longest = np.percentile(list(waits.values()), [50, 95, 100])
    return f"median {median:.0f} s, 95% {most:.0f} s, most {longest:.0f} s ({len(waits)} uploads)"


if __name__ == "__main__":
    for game, seats, moves in (("battle", 2, 35), ("durak", 4, 160)):
        night = Night(seats, moves)
        night.run()
        print(
            f"{game}\n  verdict:      {spread(night.verdict)}"
            f"\n  first rating: {spread(night.rated)}"
        )
