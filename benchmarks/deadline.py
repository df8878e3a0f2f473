"""A simulated deadline night: the real schedule and the real order of the queue, on a made clock.

150 entrants each have a bot that uses its whole allowance. They make 450 more uploads in six hours,
ever faster towards the end, and four workers play.
"""

import heapq
from itertools import count

import numpy as np

from referee.match.check import TRIAL_DEALS
from referee.tournament.stages import Booking, Entry, Ladder
from referee_server.services.matches.queue import MATCH_SECONDS, PLACEMENT_HEAD_START

ENTRANTS = 150
UPLOADS = 450
NIGHT = 6 * 3600
WORKERS = 4
BUILD_SECONDS = 5
MOVE_SECONDS = 0.1
HEAD_STARTS = {"placement": PLACEMENT_HEAD_START, "trial": 1e9}  # checks go before everything


class Night:
    def __init__(self, seats, moves):
        self.seats = seats
        self.game_seconds = moves * MOVE_SECONDS
        self.active = {owner: f"first-{owner}" for owner in range(ENTRANTS)}
        self.played = {}
        self.retired = {}
        self.queue = []
        self.events = []
        self.order = count()
        self.free = WORKERS
        self.now = 0.0
        self.owed = None
        """What the ladder owed when its entries last changed."""
        self.next_pairing = None
        self.uploaded = {}
        self.verdict = {}
        self.rated = {}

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
        self.active[owner] = name
        self.owed = None
        for entry in self.queue.copy():
            if entry[2][0] == "match" and retired in self.played[entry[2][1]].lineup:
                self.queue.remove(entry)
                del self.played[entry[2][1]]
        heapq.heapify(self.queue)

    def finished(self, bots):
        self.free += 1
        for name in self.uploaded.keys() & bots:
            self.rated.setdefault(name, self.now - self.uploaded[name])

    def plan(self):
        if not self.owed:
            self.owed = Ladder(
                entries=[Entry(name, owner) for owner, name in self.active.items()],
                former=[Entry(name, owner) for name, owner in self.retired.items()],
                bookings=list(self.played.values()),
                seats=self.seats,
            ).owed()
            self.next_pairing = next(self.owed, None)
        while (pairing := self.next_pairing) and (len(self.queue) < WORKERS or pairing.is_urgent):
            bots = len(pairing.lineup)
            deals = min(pairing.deals, 1 + int(MATCH_SECONDS / bots / self.game_seconds))
            number = next(self.order)
            seconds_each = [deals * self.game_seconds] * bots
            self.played[number] = Booking(pairing.lineup, deals, True, seconds_each=seconds_each)
            self.enqueue("placement" if pairing.is_placement else "ladder", "match", number)
            self.next_pairing = next(self.owed, None)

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
                    booking = self.played[job[0]]
                    ends_at = self.now + booking.games * self.game_seconds
                    self.at(ends_at, self.finished, set(booking.lineup))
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
