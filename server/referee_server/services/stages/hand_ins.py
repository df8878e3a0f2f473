"""Which of each entrant's versions a rubric looks at."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from referee.tournament.rubric import Rubric, Threshold
from referee.tournament.stages.grading import Pair
from referee_server.db import Contest, Entrant, Submission, Version, rated_name
from referee_server.services.contests.contests import deadline_for
from referee_server.services.entries import deadlines


class GradedVersion(NamedTuple):
    version: Version
    days_late: int
    entry: Version
    """Its bot's version in the final, whose rank it has."""


@dataclass(frozen=True)
class HandIn:
    candidates: list[GradedVersion]
    """Each bot's last passing upload in time, and that of each late day."""
    at_milestones: list[list[Version]]

    def as_entered(self, playing: Mapping[int, Version]) -> Self:
        """By bot's id. While an extension runs, the final keeps the entry that a bot had."""
        candidates = [
            each if entry is each.entry else GradedVersion(entry, 0, entry)
            for each in self.candidates
            if (entry := playing.get(each.version.bot_id))
        ]
        return replace(self, candidates=candidates)

    def later_than(self, entry: Version) -> set[int]:
        """The ids of the versions from later days. They must not push that entry down a rank."""
        day = min(each.days_late for each in self.candidates if each.entry is entry)
        return {each.version.id for each in self.candidates if each.days_late > day}

    def thresholds(self, rubric: Rubric) -> Iterator[tuple[Version, Threshold]]:
        """Each score that has to be measured."""
        for candidate in self.candidates:
            yield from ((candidate.version, each) for each in rubric.thresholds)
        for milestone, versions in zip(rubric.milestones, self.at_milestones, strict=True):
            if threshold := milestone.threshold:
                yield from ((version, threshold) for version in versions)


def hand_ins(db: Session, contest: Contest, only: Entrant | None = None) -> dict[int, HandIn]:
    """By entrant's id, for those who are not disqualified and have an upload that counts."""
    which: ColumnElement[bool] = Version.has_passed.is_(True) & (Version.upload != "")  # not erased
    if only:
        which = Version.bot.has(entrant_id=only.id) & which
    sent: dict[Entrant, list[Submission]] = defaultdict(list)
    for each in deadlines.submissions_in(db, contest, which):
        if (entrant := each.version.bot.entrant) and not entrant.is_disqualified:
            sent[entrant].append(each)
    milestones = contest.rubric.milestones if contest.rubric else ()
    found = {}
    for entrant, theirs in sent.items():
        if candidates := _candidates(contest, theirs):
            dues = (each.due(deadline_for(contest, entrant)) for each in milestones)
            found[entrant.id] = HandIn(candidates, [_in_by(contest, theirs, due) for due in dues])
    return found


def _candidates(contest: Contest, sent: Sequence[Submission]) -> list[GradedVersion]:
    return [
        GradedVersion(each.version, days_late, by_day[min(by_day)].version)
        for by_day in deadlines.last_of_each_day(contest, sent).values()
        for days_late, each in by_day.items()
        if not each.version.bot.is_withdrawn
    ]


def _in_by(contest: Contest, sent: Sequence[Submission], due: float | None) -> list[Version]:
    """A bot that was withdrawn since counts too, but no more bots than an entrant may have."""
    last: dict[int, Version] = {}
    for each in sent:
        if due is None or each.received_at <= due:
            last.pop(each.version.bot_id, None)
            last[each.version.bot_id] = each.version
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
        for version, threshold in hand_in.as_entered(playing_by_bot).thresholds(rubric):
            if entrant_id in entered and threshold.bot in house:
                found[rated_name(version.id), house[threshold.bot]].add(threshold.score)
    return dict(found)
