"""Which version of each bot is in the final."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Version, VersionStatus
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
    versions = db.scalars(bots.versions_in(contest)).all()
    in_time = deadlines.last_in_time(db, contest, Version.has_passed.is_(True))
    kept = {each.bot_id: each for each in versions if each.id in so_far}
    being_checked = {each.bot_id for each in versions if each.status == VersionStatus.CHECKING}
    playing: list[Version] = []
    disqualified: list[Version] = []
    awaits_a_check = False
    standing = select(Bot).filter_by(contest_id=contest.id, is_withdrawn=False)
    for bot in db.scalars(standing.order_by(Bot.id)):
        deadline = deadline_for(contest, bot.entrant)
        is_open = not bot.is_house and (deadline is None or moment <= deadline)
        if is_open or bot.id in being_checked:
            entry = kept.get(bot.id)
            awaits_a_check |= not is_open
        else:
            entry = in_time[bot.id].version if bot.id in in_time else None
        if entry:
            (disqualified if bot.is_disqualified else playing).append(entry)
    return Finalists(playing, disqualified, awaits_a_check)
