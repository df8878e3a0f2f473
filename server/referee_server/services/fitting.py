"""One look at a round robin: fit its results, and queue its next matches."""

import io
import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from referee.tournament.outcomes import Outcome
from referee.tournament.ratings import Ratings
from referee_server.db import Match, Participant, RatingPoint, RoundRobin, writing
from referee_server.services import bots, queue
from referee_server.services.leaderboards import in_brief
from referee_server.services.planning import Plan

GUEST_SECONDS = 12
_AHEAD_SECONDS = 3
"""Only so much play is queued, so that what is queued is chosen from fresh facts."""
_GROWTH_FOR_A_POINT = 1.15


class Refit:
    """It computes with no lock held; `store` then gives way if another got there first."""

    def __init__(self, db: Session, robin: RoundRobin, workers: int) -> None:
        started = time.monotonic()
        self._robin, self._contest = robin, robin.contest
        self._number, self._changes = robin.fit_number, robin.changes
        self._charted: dict[str, int] = (robin.fit or {}).get("charted", {})
        self._versions = {
            str(each.id): each for each in db.scalars(bots.versions_in(robin.contest))
        }
        self._excluded = {each.id for each in self._versions.values() if each.bot.is_disqualified}
        finalists = set(robin.finalists or ()) - self._excluded
        self._field = {
            name: each
            for name, each in self._versions.items()
            if (each.id in finalists if robin.kind == "final" else each.status == "active")
        }
        columns = Match.id, Match.state, Match.lineup, Match.deals, Match.games, Match.seconds
        query = select(*columns, Match.seconds_each, Match.fit_number, Match.outcomes)
        query = query.order_by(Match.id)
        every = db.execute(query.filter_by(round_robin_id=robin.id, kind=robin.kind)).all()
        self._unfitted = [row.id for row in every if row.state == "done" and row.fit_number is None]
        self._matches = [row for row in every if self._excluded.isdisjoint(row.lineup)]

        self._ratings = Ratings(self._outcomes())
        if pin := self._pin():
            self._ratings.pin(*pin)
        self._standings = self._ratings.standings(self._field)
        plan = Plan(robin, self._versions, self._field, self._standings, self._matches, workers)
        self._pairings = plan.fill_queue(_AHEAD_SECONDS + 5 * (time.monotonic() - started))
        self._forecast = plan.forecast()
        self._fit = self._document()
        self._crosstable = self._packed_crosstable()

    def _outcomes(self) -> Iterator[tuple[Outcome, int]]:
        for row in self._matches:
            yield from row.outcomes or ()

    def _pin(self) -> tuple[str, float] | None:
        """The pinned bot's playing version, or else its latest that has games."""
        rated = [each for name, each in self._versions.items() if name in self._ratings]
        for version in sorted(rated, key=lambda each: (str(each.id) not in self._field, -each.id)):
            if version.bot.pinned_elo is not None:
                return str(version.id), version.bot.pinned_elo
        return None

    def _document(self) -> dict[str, Any]:
        everyone = {each.name: vars(each) for each in self._ratings.standings()}
        by_bot: dict[int, list[str]] = {}
        for name, version in self._versions.items():
            if name in everyone:
                by_bot.setdefault(version.bot_id, []).append(name)
        self._new_points = [
            each
            for each in self._standings
            if each.games >= _GROWTH_FOR_A_POINT * self._charted.get(each.name, 0)
        ]
        return {
            "standings": [vars(each) for each in self._standings],
            "retired": {
                name: in_brief(each) for name, each in everyone.items() if name not in self._field
            },
            "progress": {
                later: asdict(difference) | {"over": self._versions[earlier].number}
                for names in by_bot.values()
                for earlier, later in pairwise(names)
                if (difference := self._ratings.difference(later, earlier))
            },
            "excluded": sorted(self._excluded),
            "pinned": (self._pin() or [None])[0],
            "games": round(float(self._ratings.results.all_games.sum())),
            "forecast": vars(self._forecast),
            "charted": self._charted | {each.name: each.games for each in self._new_points},
        }

    def _packed_crosstable(self) -> bytes:
        shares, games = self._ratings.results.pairs(each.name for each in self._standings)
        packed = io.BytesIO()
        np.savez_compressed(packed, shares=shares.astype(np.float32), games=games.astype(np.int32))
        return packed.getvalue()

    def store(self, db: Session) -> bool:
        """The fit, the marks on its matches and the next matches, all or nothing."""
        robin, contest = self._robin, self._contest
        with writing(db):
            if robin.fit_number != self._number:
                return False
            robin.fit_number, robin.fitted_changes = self._number + 1, self._changes
            robin.fit, robin.crosstable = self._fit, self._crosstable
            for start in range(0, len(self._unfitted), 5000):
                fitted = update(Match).where(Match.id.in_(self._unfitted[start : start + 5000]))
                db.execute(
                    fitted.values(fit_number=robin.fit_number),
                    execution_options={"synchronize_session": False},
                )
            db.add_all(
                RatingPoint(
                    round_robin_id=robin.id,
                    version_id=int(each.name),
                    elo=each.elo,
                    low=each.interval[0],
                    high=each.interval[1],
                )
                for each in self._new_points
                if robin.kind == "ladder"
            )
            for pairing in self._pairings if robin.is_current else ():
                queue.add_match(
                    db,
                    contest,
                    robin.kind,
                    list(map(int, pairing.bots)),
                    pairing.deals,
                    goes_as="placement" if pairing.is_placement else None,
                    round_robin_id=robin.id,
                    rules=robin.rules,
                    most_seconds=GUEST_SECONDS if pairing.has_guest else queue.MATCH_SECONDS,
                )
            queue.drop_outdated(db)
            if self._excluded:
                barred = Match.participants.any(Participant.version_id.in_(self._excluded))
                unplayed = Match.state.in_(("waiting", "set aside"))
                db.execute(delete(Match).filter_by(round_robin_id=robin.id).where(unplayed, barred))
        return True
