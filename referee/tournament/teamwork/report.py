"""The suspect pairs, with their evidence, and the ratings without their tables."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from referee.tournament.ratings import Outcome, Ratings, rate
from referee.tournament.teamwork import search
from referee.tournament.teamwork.baseline import FEWEST_DEALS_APART, FEWEST_DEALS_TOGETHER, Baseline
from referee.tournament.teamwork.pairs import Cast, Mask


class Contrast(NamedTuple):
    """A bot's share of the wins, or its mean score in a game of points."""

    together: float
    apart: float
    games_apart: int


@dataclass(frozen=True)
class Suspicion:
    helper: str
    helped: str
    helper_versions: frozenset[str]
    helped_versions: frozenset[str]
    games: int
    """In which both sat."""
    also_there: list[str]
    """Other bots that sat in every one of those games."""
    of_helper: Contrast
    of_helped: Contrast
    unit: str | None
    """In a game of points."""
    elo: float
    """How much of the helped bot's rating rests on those games."""
    chance: float
    """That some pair in an honest tournament would look at least as odd."""

    def is_at(self, table: Collection[str]) -> bool:
        return not (
            self.helper_versions.isdisjoint(table) or self.helped_versions.isdisjoint(table)
        )

    def figures(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "elo": self.elo,
            "chance": self.chance,
            "unit": self.unit,
            "of_helped": self.of_helped._asdict(),
            "of_helper": self.of_helper._asdict(),
        }


@dataclass(frozen=True)
class TeamworkReport:
    why_cannot_tell: str | None = None
    pairs_met: int = 0
    """In both directions."""
    pairs_checked: int = 0
    worth_that_shows: float = 0
    """In Elo. A helper worth that much would nearly always be found."""
    suspicions: list[Suspicion] = field(default_factory=list)
    ratings_without: Ratings | None = None
    """Without the suspects' tables, if there are any."""


def look_for_teamwork(
    outcomes: Collection[tuple[Outcome, int]], ratings: Ratings, cast: Cast | None = None
) -> TeamworkReport:
    """`ratings` are those of the outcomes."""
    if not ratings.arrays.size:
        return TeamworkReport("no games have been played")
    baseline = Baseline.of(ratings, cast or Cast())
    if why := _why_cannot_tell(baseline):
        return TeamworkReport(why)
    is_whole = baseline.pairs.are_entrants & ~baseline.pairs.is_present_only
    suspicions = [_suspicion(baseline, each) for each in search.findings(baseline)]
    return TeamworkReport(
        pairs_met=int(is_whole.sum()),
        pairs_checked=int((search.could_show(baseline) & is_whole).sum()),
        worth_that_shows=search.worth_that_shows(baseline),
        suspicions=suspicions,
        ratings_without=_rate_without(outcomes, ratings, suspicions) if suspicions else None,
    )


def _why_cannot_tell(baseline: Baseline) -> str | None:
    if not baseline.pairs.are_entrants.any():
        return "no two entrants' bots have sat together"
    if len(baseline.kept) == 1:
        return "every table had the same bots, so there is nothing to compare it with"
    if baseline.freedom < 2:
        return "there were too few different tables to tell one pair from another"
    if not search.could_show(baseline).any():
        return (
            f"no pair has played enough games. It takes at least {FEWEST_DEALS_TOGETHER} deals"
            f" together and {FEWEST_DEALS_APART} apart, and often more"
        )
    return None


def _rate_without(
    outcomes: Collection[tuple[Outcome, int]], ratings: Ratings, suspicions: Sequence[Suspicion]
) -> Ratings:
    def others() -> Iterator[tuple[Outcome, int]]:
        for outcome, count in outcomes:
            rows = (row for row in outcome if not any(each.is_at(row[0]) for each in suspicions))
            yield tuple(rows), count

    return rate(others(), [ratings.pin] if ratings.pin else [], ratings.scale)


def _suspicion(baseline: Baseline, finding: search.Finding) -> Suspicion:
    pairs, ratings = baseline.pairs, baseline.ratings
    rows = ratings.arrays
    helpers = pairs.bot_of == pairs.helper[finding.pair]
    friends = pairs.versions_of_friend(finding.pair)
    is_together = np.isin(baseline.tables.of_row, pairs.tables_of(finding.pair))
    return Suspicion(
        helper=rows.names[pairs.helper[finding.pair]],
        helped=rows.names[pairs.friend[finding.pair]],
        helper_versions=frozenset(rows.names[each] for each in np.flatnonzero(helpers)),
        helped_versions=frozenset(rows.names[each] for each in np.flatnonzero(friends)),
        games=round(rows.all_games[is_together].sum()),
        also_there=_also_there(baseline, finding.pair),
        of_helper=_contrast(ratings, helpers, is_together),
        of_helped=_contrast(ratings, friends, is_together),
        unit=ratings.scale.unit if ratings.scale else None,
        elo=round(finding.worth, 1),
        chance=float(f"{finding.chance:.2g}"),
    )


def _also_there(baseline: Baseline, pair: int) -> list[str]:
    pairs, arrays = baseline.pairs, baseline.arrays
    tables = (pairs.bot_of[arrays.bots[each][arrays.taken[each]]] for each in pairs.tables_of(pair))
    always = set.intersection(*map(set, tables)) - {pairs.helper[pair], pairs.friend[pair]}
    return [arrays.names[bot] for bot in sorted(always)]


def _contrast(ratings: Ratings, versions: Mask, is_together: Mask) -> Contrast:
    rows = ratings.arrays
    sides = versions[rows.bots] & rows.taken
    taken = rows.scores * rows.first if ratings.scale else rows.points
    totals = (taken * sides).sum(axis=1) * rows.repeats
    games = rows.all_games[:, 0] * sides.any(axis=1)
    together, apart = (
        round(float(totals[each].sum() / games[each].sum()), 4)
        for each in (is_together, ~is_together)
    )
    return Contrast(together, apart, round(games[~is_together].sum()))
