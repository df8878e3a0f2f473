"""Which of each entrant's versions a rubric looks at."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.tournament.rubric import Rubric, Threshold
from referee.tournament.stages.grading import Pair
from referee_server.db import Bot, Contest, Entrant, Version, rated_name
from referee_server.services.contests.contests import deadline_for, extended_in
from referee_server.services.entries import bots, deadlines
from referee_server.services.entries.deadlines import Sent


class GradedVersion(NamedTuple):
    id: int
    number: int
    bot_id: int
    days_late: int
    entry_id: int
    """Of its bot's version in the final, whose rank it has."""


@dataclass(frozen=True)
class HandIn:
    candidates: list[GradedVersion]
    """Each bot's last passing upload in time, and that of each late day."""
    at_milestones: list[list[Sent]]

    def as_entered(self, playing: Mapping[int, Version]) -> Self:
        """By bot's id. While an extension runs, the final keeps the entry that a bot had."""
        candidates = [
            each
            if entry.id == each.entry_id
            else GradedVersion(entry.id, entry.number, entry.bot_id, 0, entry.id)
            for each in self.candidates
            if (entry := playing.get(each.bot_id))
        ]
        return replace(self, candidates=candidates)

    def later_than(self, entry_id: int) -> set[int]:
        """The ids of the versions from later days. They must not push that entry down a rank."""
        day = min(each.days_late for each in self.candidates if each.entry_id == entry_id)
        return {each.id for each in self.candidates if each.days_late > day}

    def thresholds(self, rubric: Rubric) -> Iterator[tuple[int, Threshold]]:
        """Each score that has to be measured, with its version's id."""
        for candidate in self.candidates:
            yield from ((candidate.id, each) for each in rubric.thresholds)
        for milestone, sent in zip(rubric.milestones, self.at_milestones, strict=True):
            if threshold := milestone.threshold:
                yield from ((each.version_id, threshold) for each in sent)


def hand_ins(db: Session, contest: Contest, only: Entrant | None = None) -> dict[int, HandIn]:
    """By entrant's id, for those who are not disqualified and have an upload that counts."""
    counts = Version.has_passed.is_(True) & (Version.upload != "")  # not erased
    barred = select(Entrant.id).where(Entrant.disqualified_for.is_not(None))
    disqualified = set(db.scalars(barred.filter_by(contest_id=contest.id)))
    sent: dict[int, list[Sent]] = defaultdict(list)
    for each in deadlines.submissions_in(db, contest, counts, only=only):
        if each.entrant_id and each.entrant_id not in disqualified:
            sent[each.entrant_id].append(each)
    gone = select(Bot.id).where(bots.in_contest(contest, only), Bot.is_withdrawn)
    withdrawn = set(db.scalars(gone))
    extended = extended_in(db, contest)
    milestones = contest.rubric.milestones if contest.rubric else ()
    found = {}
    for entrant_id, theirs in sent.items():
        if candidates := _candidates(contest, theirs, withdrawn):
            deadline = deadline_for(contest, extended.get(entrant_id))
            at_milestones = [_in_by(contest, theirs, each.due(deadline)) for each in milestones]
            found[entrant_id] = HandIn(candidates, at_milestones)
    return found


def _candidates(contest: Contest, sent: Sequence[Sent], withdrawn: set[int]) -> list[GradedVersion]:
    return [
        GradedVersion(
            each.version_id, each.version_number, bot_id, days, by_day[min(by_day)].version_id
        )
        for bot_id, by_day in deadlines.last_of_each_day(contest, sent).items()
        for days, each in by_day.items()
        if bot_id not in withdrawn
    ]


def _in_by(contest: Contest, sent: Sequence[Sent], due: float | None) -> list[Sent]:
    """A bot that was withdrawn since counts too, but no more bots than an entrant may have."""
    last: dict[int, Sent] = {}
    for each in sent:
        if due is None or each.received_at <= due:
            last.pop(each.bot_id, None)
            last[each.bot_id] = each
    return list(last.values())[-contest.bots_each :]


def thresholds_of(
    db: Session, contest: Contest, playing: Sequence[Version]
) -> dict[Pair, set[float]]:
    """What the grading of a final has to settle, given the versions that play in it."""
    if not (rubric := contest.rubric):
        return {}
    house = {each.bot.name: rated_name(each.id) for each in playing if each.bot.is_house}
    entered = {each.bot.entrant_id for each in playing}
    playing_by_bot = {each.bot_id: each for each in playing}
    found: dict[Pair, set[float]] = defaultdict(set)
    for entrant_id, hand_in in hand_ins(db, contest).items():
        for version_id, threshold in hand_in.as_entered(playing_by_bot).thresholds(rubric):
            if entrant_id in entered and threshold.bot in house:
                found[rated_name(version_id), house[threshold.bot]].add(threshold.score)
    return dict(found)
