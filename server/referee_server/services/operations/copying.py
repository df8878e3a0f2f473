"""What a new contest starts from: a preset, or a copy of an old one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import inspect
from sqlalchemy.orm import Session

from referee_sandbox.cache import Cache
from referee_server.db import Contest, User, Watchers
from referee_server.services.audit_log import log_act
from referee_server.services.contests import contests
from referee_server.services.entries import house, uploads


class Preset(NamedTuple):
    title: str
    about: str
    columns: Mapping[str, Any]


PRESETS = {
    "class": Preset(
        "A class",
        "Only its members see it, and students watch only their own bots' games. The final scores"
        " each bot against the house bots, for grading.",
        {"is_public": False, "replays": Watchers.PLAYERS},
    ),
    "open": Preset(
        "An open contest",
        "Anyone may look and watch, and any user may enter. The final plays on until the prize"
        " places are settled.",
        {
            "is_public": True,
            "replays": Watchers.EVERYONE,
            "grading_games": 0,
            "aims_at_prizes": True,
        },
    ),
}
# Every other column is copied, so a new setting is too, unless it is added here.
_NOT_COPIED = ("id", "slug", "created_at", "opens_at", "deadline", "is_paused", "is_archived")


def copied_columns(original: Contest) -> dict[str, Any]:
    names = (each.key for each in inspect(Contest).column_attrs if each.key not in _NOT_COPIED)
    columns = {name: getattr(original, name) for name in (*names, "packages")}
    if rubric := original.rubric:
        columns["rubric"] = rubric.without_dates()
    return columns


def copy_contest(
    db: Session, cache: Cache, by: User, slug: str, original: Contest, changes: Mapping[str, Any]
) -> Contest:
    """With its settings and house bots, and none of its people, dates or results."""
    contest = contests.add_contest(db, by, slug, {**copied_columns(original), **changes})
    if contest.package_set and contest.packages == original.packages:
        contest.package_set.versions = original.package_versions
    for bot, version in house.in_play(db, original).items():
        if not house.is_sample(db, version):
            copy = uploads.add_copy(db, contest, version)
        elif house.why_unfit(contest.rules, bot.name):
            continue
        else:
            copy = uploads.add_sample(db, cache, None, contest, bot.name)
        copy.is_guest, copy.pinned_elo = bot.is_guest, bot.pinned_elo
    log_act(db, by, f"copied the settings and house bots of {original.slug} to {slug}", contest)
    return contest
