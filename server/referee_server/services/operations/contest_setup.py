"""Making a contest and changing it, with the house bots that its game calls for."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.rules import Rules
from referee_sandbox.cache import Cache
from referee_server.db import Bot, Contest, User, now
from referee_server.services.contests import contests, rubrics
from referee_server.services.entries import bots, deadlines, house, uploads

HOUSE_BOTS = ("random", "greedy", "search")


def found_contest(
    db: Session, cache: Cache, by: User | None, slug: str, columns: Mapping[str, Any]
) -> Contest:
    """Adds a contest, with those of the usual house bots that can play its game."""
    contest = contests.add_contest(db, by, slug, columns)
    for name in HOUSE_BOTS:
        if not house.why_unfit(contest.rules, name):
            uploads.add_sample(db, cache, None, contest, name)
    rubrics.require_fitting(db, contest)
    return contest


def change_contest(
    db: Session, cache: Cache, by: User, contest: Contest, columns: Mapping[str, Any]
) -> list[deadlines.ShutOut]:
    """Changes its settings, and returns whom that shuts out.

    With another game, house bots come and go as they can play it.
    """

    def change() -> None:
        rules, rubric = contest.rules, contest.rubric
        contests.change_contest(db, by, contest, columns)
        if contest.rules.game != rules.game:
            _change_house(db, cache, by, contest, rules)
        if contest.rubric != rubric or contest.rules != rules:
            rubrics.require_fitting(db, contest)

    return deadlines.move(db, contest, change)


def _change_house(db: Session, cache: Cache, by: User, contest: Contest, before: Rules) -> None:
    for bot in house.unfit_samples(db, contest):
        bots.withdraw(db, by, bot, now(db))
    for name in HOUSE_BOTS:
        namesake = db.scalar(select(Bot).filter_by(contest_id=contest.id, key=name))
        is_free = not namesake or (
            namesake.is_house and namesake.is_withdrawn and not namesake.is_disqualified
        )
        if is_free and house.why_unfit(before, name) and not house.why_unfit(contest.rules, name):
            uploads.add_sample(db, cache, by, contest, name)
