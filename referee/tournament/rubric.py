"""Turns what an entrant's bots did into points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from referee.tournament.thresholds import MeasuredScore

USUAL_MOST_GAMES = 1600


@dataclass(frozen=True)
class Threshold:
    """Points for reaching a score against a house bot."""

    bot: str
    score: float
    """A share of the wins, or a mean score in a game of points."""
    points: float

    def in_words(self, unit: str | None) -> str:
        return f"{score_in_words(self.score, unit)} against {self.bot}"


@dataclass(frozen=True)
class RankBand:
    """Points for a rank of `top` or better among the entrants' bots."""

    top: int
    points: float

    @property
    def in_words(self) -> str:
        return "first place" if self.top == 1 else f"the top {self.top}"


@dataclass(frozen=True)
class Milestone:
    """Points for a passing upload by an earlier deadline. It may have to reach a score too."""

    name: str
    points: float
    deadline: float | None = None
    """Without one, it is due when the entrant's own deadline is."""
    bot: str | None = None
    score: float | None = None

    @property
    def threshold(self) -> Threshold | None:
        if self.bot is None or self.score is None:
            return None
        return Threshold(self.bot, self.score, self.points)

    def due(self, own_deadline: float | None) -> float | None:
        return min(filter(None, (self.deadline, own_deadline)), default=None)


class Attempt(NamedTuple):
    """A version that passed its check, and what is known of its play."""

    number: int
    against: Mapping[str, MeasuredScore]
    """By house bot."""
    days_late: int = 0
    rank: int | None = None
    ranks: Sequence[int] | None = None
    """The best and the worst that it could hold."""


class Item(NamedTuple):
    """One line of a rubric, as an entrant stands on it."""

    name: str
    points: float
    out_of: float
    found: str = ""
    """What the points rest on, in words."""
    doubt: tuple[float, float] | None = None
    """The fewest and the most points that it could deserve, if the games have not settled that."""
    is_below: bool = False
    """Whether it has a score, and that is under the threshold."""

    @property
    def could_be(self) -> tuple[float, float]:
        return self.doubt or (self.points, self.points)


@dataclass(frozen=True)
class Marking:
    """An entrant's points, item by item."""

    for_the_bot: Sequence[Item]
    milestones: Sequence[Item] = ()
    attempt: Attempt | None = None
    """The one that counts."""
    kept: float = 1
    """The part of the points for the bot that its lateness leaves."""
    flags: Sequence[str] = ()
    """What luck may have decided, where that could change the points."""

    @property
    def items(self) -> list[Item]:
        return [*self.for_the_bot, *self.milestones]

    @property
    def days_late(self) -> int:
        return self.attempt.days_late if self.attempt else 0

    @property
    def penalty(self) -> float:
        return round((1 - self.kept) * sum(each.points for each in self.for_the_bot), 2)

    @property
    def points(self) -> float:
        return round(sum(each.points for each in self.items) - self.penalty, 2)


@dataclass(frozen=True)
class Rubric:
    """An entrant's points are (passing + thresholds + rank) * (1 - penalty) + milestones.

    Each threshold that is reached adds its points. Of the rank bands, only the best counts.
    The penalty is `late_penalty` per cent for each started day, and at most all of it.
    Of several attempts, the one with the most points counts, so a late one can only help.
    """

    passing: float = 0
    thresholds: tuple[Threshold, ...] = ()
    ranks: tuple[RankBand, ...] = ()
    milestones: tuple[Milestone, ...] = ()
    late_days: int = 0
    late_penalty: float = 0
    most_games: int = USUAL_MOST_GAMES
    """For one version against one house bot, while a threshold is too close to call."""

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        kinds = {"thresholds": Threshold, "ranks": RankBand, "milestones": Milestone}
        lists = {
            name: tuple(kind(**each) for each in stored.get(name, ()))
            for name, kind in kinds.items()
        }
        return cls(**{**stored, **lists})

    def without_dates(self) -> Self:
        """For another contest."""
        undated = tuple(replace(each, deadline=None) for each in self.milestones)
        return replace(self, milestones=undated)

    @property
    def every_threshold(self) -> list[Threshold]:
        """The milestones' too."""
        return [*self.thresholds, *filter(None, (each.threshold for each in self.milestones))]

    @property
    def most_points(self) -> float:
        return round(sum(each.out_of for each in self.blank(None).items), 2)

    def penalty_after(self, days_late: int) -> float:
        """In per cent."""
        return min(100, days_late * self.late_penalty)

    def blank(self, unit: str | None) -> Marking:
        """For someone with no entry."""
        return self.mark([], [[] for _ in self.milestones], unit)

    def mark(
        self,
        attempts: Sequence[Attempt],
        at_milestones: Sequence[Sequence[Attempt]],
        unit: str | None,
    ) -> Marking:
        """`at_milestones` has what was in by each milestone. `unit` is a game of points'."""
        tried = [self._mark_attempt(each, unit) for each in attempts]
        best = max(tried, key=lambda each: (each.points, -each.days_late), default=None)
        best = best or self._mark_attempt(None, unit)
        milestones = [
            _milestone_item(milestone, theirs, unit)
            for milestone, theirs in zip(self.milestones, at_milestones, strict=True)
        ]
        assured = max((_could_be(each)[0] for each in tried), default=0)
        rivals = [each for each in tried if _could_be(each)[1] > assured]
        items = [item for each in rivals for item in each.for_the_bot] + milestones
        open_items = (item for item in items if item.doubt and item.out_of)
        flags = dict.fromkeys(f"{item.name}: {item.found}" for item in open_items)
        return replace(best, milestones=milestones, flags=list(flags))

    def _mark_attempt(self, attempt: Attempt | None, unit: str | None) -> Marking:
        items = []
        if self.passing:
            found = f"version {attempt.number}" if attempt else ""
            items.append(Item("A bot that passes", self.passing * bool(found), self.passing, found))
        items += [_threshold_item(each, attempt, unit) for each in self.thresholds]
        if self.ranks:
            items.append(self._rank_item(attempt))
        kept = 1 - self.penalty_after(attempt.days_late if attempt else 0) / 100
        return Marking(items, attempt=attempt, kept=kept)

    def _for_rank(self, rank: int) -> float:
        return max((each.points for each in self.ranks if rank <= each.top), default=0)

    def _rank_item(self, attempt: Attempt | None) -> Item:
        item = Item("Rank", 0, self._for_rank(1))
        if not attempt:
            return item
        if attempt.rank is None:
            return item._replace(found="no rank", doubt=(0, item.out_of))
        item = item._replace(points=self._for_rank(attempt.rank), found=f"number {attempt.rank}")
        best, worst = attempt.ranks or (attempt.rank, attempt.rank)
        if self._for_rank(best) == self._for_rank(worst):
            return item
        return item._replace(
            found=f"{item.found} (could be {best} to {worst})",
            doubt=(self._for_rank(worst), self._for_rank(best)),
        )


def score_in_words(score: float, unit: str | None) -> str:
    return f"{score:g} {unit}" if unit else f"{round(100 * score, 2):g}%"


def _could_be(marking: Marking) -> list[float]:
    items = marking.for_the_bot
    return [round(marking.kept * sum(item.could_be[end] for item in items), 6) for end in (0, 1)]


def _threshold_item(threshold: Threshold, attempt: Attempt | None, unit: str | None) -> Item:
    item = Item(threshold.in_words(unit), 0, threshold.points)
    if not attempt:
        return item
    if not (measure := attempt.against.get(threshold.bot)):
        return item._replace(found=f"no games against {threshold.bot}", doubt=(0, item.out_of))
    is_below = measure.score < threshold.score
    found = score_in_words(measure.score, unit)
    found = f"{found} in {measure.games:,} games" if measure.interval else f"about {found}"
    item = item._replace(points=0 if is_below else item.out_of, found=found, is_below=is_below)
    if measure.interval and measure.straddles(threshold.score):
        low, high = (score_in_words(end, unit) for end in measure.interval)
        return item._replace(found=f"{found} (could be {low} to {high})", doubt=(0, item.out_of))
    return item


def _milestone_item(milestone: Milestone, attempts: Sequence[Attempt], unit: str | None) -> Item:
    if not attempts:
        return Item(milestone.name, 0, milestone.points)
    if not (threshold := milestone.threshold):
        found = f"version {attempts[-1].number}"
        return Item(milestone.name, milestone.points, milestone.points, found)
    tried = [(_threshold_item(threshold, each, unit), each.number) for each in attempts]
    item, number = max(tried, key=lambda each: (each[0].points, each[0].could_be))
    return item._replace(name=milestone.name, found=f"version {number}, {item.found}")
