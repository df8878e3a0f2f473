"""What a scheduler remembers of a stage's matches, so that a refit reads only the new ones.

A match that has been in a fit never changes. So this is only a cache: a new scheduler, or a
disqualification, costs one slower refit.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from sqlalchemy import or_
from sqlalchemy.orm import Session

from referee.match.scoring import Scale
from referee.tournament.ratings import Pool, could_repeat, pooled
from referee_server.db import Match, MatchKind, StoredStage
from referee_server.services.stages.bookings import BookedMatch, booked_matches, in_order

POOL_MATCHES = 1000


@dataclass
class _Pages:
    fit_number: int = -1
    """All the matches up to this fit are here."""
    matches: list[BookedMatch] = field(default_factory=list)
    to_be_pooled: list[BookedMatch] = field(default_factory=list)
    pools: list[Pool] = field(default_factory=list)

    def add(self, match: BookedMatch, barred: Collection[str], scale: Scale | None) -> None:
        if match.kind == MatchKind.GRADING or any(name in barred for name in match.booking.lineup):
            self.matches.append(_without_outcomes(match))
        elif could_repeat(match.booking.outcomes):
            self.matches.append(match)
        else:
            self.to_be_pooled.append(match)
        if len(self.to_be_pooled) == POOL_MATCHES:
            outcomes = [each for match in self.to_be_pooled for each in match.booking.outcomes]
            self.pools.append(pooled(outcomes, scale))
            self.matches += map(_without_outcomes, self.to_be_pooled)
            self.to_be_pooled = []


def _without_outcomes(match: BookedMatch) -> BookedMatch:
    return match._replace(booking=replace(match.booking, outcomes=()))


class MatchBook:
    def __init__(self) -> None:
        self._subject: object = None
        self._pages = _Pages()

    def read(
        self, db: Session, stage: StoredStage, barred: Collection[str]
    ) -> tuple[list[BookedMatch], list[Pool]]:
        """All its matches, and the pooled outcomes that some lack. No `barred` bot's are pooled."""
        scale = stage.rules.edition.scale
        # A deleted stage's id may go to another, and a backup may be restored.
        subject = stage.id, stage.created_at, scale, set(barred)
        is_sound = subject == self._subject and self._pages.fit_number <= stage.fit_number
        pages = self._pages if is_sound else _Pages()
        self._subject = None  # until it is whole again
        newly_fitted = Match.fit_number.between(pages.fit_number + 1, stage.fit_number)
        for match in booked_matches(db, stage, newly_fitted):
            pages.add(match, barred, scale)
        pages.fit_number = stage.fit_number
        self._pages = pages
        self._subject = subject
        later = or_(Match.fit_number.is_(None), Match.fit_number > pages.fit_number)
        matches = [*pages.matches, *pages.to_be_pooled, *booked_matches(db, stage, later)]
        return in_order(matches), list(pages.pools)
