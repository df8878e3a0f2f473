"""What a contest's rubric may be, whether it comes from the form or from the API."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.tournament.rubric import Milestone, Rubric, score_in_words
from referee_server.db import Bot, Contest
from referee_server.services.refusals import Refused, folded, one_line

MOST_POINTS = 100_000
MOST_ROWS = 20
RUBRIC_RANGES = {
    "points": (0, MOST_POINTS),
    "top": (1, 100_000),
    "late_days": (0, 60),
    "late_penalty": (0, 100),
    "most_games": (0, 100_000),
}


def tidied_rubric(given: Rubric | Mapping[str, Any]) -> Rubric:
    rubric = given if isinstance(given, Rubric) else Rubric.from_stored(given)
    milestones = tuple(map(_tidied_milestone, rubric.milestones))
    kinds: dict[str, list[object]] = {
        "milestones have the same name": [folded(each.name) for each in milestones],
        "thresholds are the same": [(each.bot, each.score) for each in rubric.thresholds],
        "ranks are the same": [each.top for each in rubric.ranks],
    }
    for said, keys in kinds.items():
        if len(set(keys)) < len(keys):
            raise Refused(f"Two {said}.")
    ranks = tuple(sorted(rubric.ranks, key=lambda each: each.top))
    if any(better.points < worse.points for better, worse in pairwise(ranks)):
        raise Refused("A better rank can't be worth less. Only an entrant's best line counts.")
    tidy = replace(rubric, milestones=milestones, ranks=ranks)
    if not tidy.most_points:
        raise Refused("A rubric must give points for something.")
    return tidy


def _tidied_milestone(milestone: Milestone) -> Milestone:
    if not (name := one_line(milestone.name, 60, "A milestone's name")):
        raise Refused("Give each milestone a name.")
    if (milestone.bot is None) != (milestone.score is None):
        raise Refused(f"The milestone {name} needs both a house bot and a score, or neither.")
    return replace(milestone, name=name)


def house_names(db: Session, contest: Contest) -> list[str]:
    """Those of withdrawn bots too."""
    query = select(Bot.name).filter_by(contest_id=contest.id, entrant_id=None)
    return list(db.scalars(query.order_by(Bot.id)))


def require_fitting(db: Session, contest: Contest) -> None:
    """Refuses a rubric that the contest's house bots, game or deadline make nonsense of."""
    if not (rubric := contest.rubric):
        return
    house = house_names(db, contest)
    scale = contest.rules.edition.scale
    low, high, unit = (scale.low, scale.high, scale.unit) if scale else (0, 1, None)
    for each in rubric.every_threshold:
        if each.bot not in house:
            raise Refused(
                f"The rubric names {each.bot}, which is not a house bot here."
                f" This contest has {', '.join(house) or 'none'}."
            )
        if not low <= each.score <= high:
            ends = " to ".join(score_in_words(end, unit) for end in (low, high))
            raise Refused(f"The rubric asks for {each.in_words(unit)}, but scores go from {ends}.")
    for milestone in rubric.milestones:
        if contest.deadline and (milestone.deadline or 0) > contest.deadline:
            raise Refused(f"The milestone {milestone.name} is due after the contest's deadline.")
