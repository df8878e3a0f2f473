"""Which version of each bot is in the final."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Version
from referee_server.services.contests.contests import deadline_for
from referee_server.services.entries import bots, deadlines


class Finalists(NamedTuple):
    playing: list[Version]
    """House bots too."""
    disqualified: list[Version]
    """Those that would be playing otherwise."""
    awaits_a_check: bool


def finalists_at(
    db: Session, contest: Contest, moment: float, so_far: Collection[int] = ()
) -> Finalists:
    """Each bot's last passing upload that came in time, once no other can take its place.

    While its deadline is still to come or a check is running, it keeps the entry that it has
    `so_far`, if any.
    """
    in_time = deadlines.last_in_time(db, contest, Version.has_passed.is_(True))
    versions = bots.versions_by_id(db, [*so_far, *(each.version_id for each in in_time.values())])
    being_checked = set(bots.being_checked(db, contest))
    earlier = set(so_far)
    entries = {}
    for version in versions.values():
        bot = version.bot
        if _is_open(contest, bot, moment) or bot in being_checked:
            is_entry = version.id in earlier
        else:
            is_entry = bot.id in in_time and in_time[bot.id].version_id == version.id
        if is_entry and not bot.is_withdrawn:
            entries[bot.id] = version
    in_order = [entries[bot_id] for bot_id in sorted(entries)]
    return Finalists(
        playing=[each for each in in_order if not each.bot.is_disqualified],
        disqualified=[each for each in in_order if each.bot.is_disqualified],
        awaits_a_check=_is_any_due(contest, being_checked, moment),
    )


def awaits_a_check(db: Session, contest: Contest, moment: float) -> bool:
    """Whether a check is all that keeps some bot's entry from being known."""
    return _is_any_due(contest, bots.being_checked(db, contest), moment)


def _is_any_due(contest: Contest, among: Collection[Bot], moment: float) -> bool:
    return any(not (bot.is_withdrawn or _is_open(contest, bot, moment)) for bot in among)


def _is_open(contest: Contest, bot: Bot, moment: float) -> bool:
    deadline = deadline_for(contest, bot.entrant)
    return not bot.is_house and (deadline is None or moment <= deadline)
