"""A final's grade sheet."""

import re
from collections import defaultdict
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.bots import sample_bots
from referee_sandbox.cache import Cache
from referee_server.db import Revision, Version
from referee_server.services.contests.times import on_the_wall
from referee_server.services.entries import deadlines
from referee_server.services.entries.uploads import source_files
from referee_server.services.stages.grades import Graded, grades_in, students_in, unit_in
from referee_server.services.stages.marks import Mark, marks_in

_COLUMNS_BEFORE_SCORES = "entrant users names emails bot version uploaded rank elo low high games"
_COLUMNS_OF_POINTS = "mean_score mean_low mean_high unit"
_COLUMNS_AFTER_SCORES = (
    "faults status identical best_rank worst_rank chance_of_first chance_of_prize"
)
_COLUMNS_OF_THE_RUBRIC = "points days_late flags overrides"


def _copies(db: Session, cache: Cache, versions: list[Version]) -> dict[int, str]:
    ids = [each.id for each in versions]
    files = dict(
        db.execute(select(Version.id, Version.source_files).where(Version.id.in_(ids))).all()
    )
    holders: dict[str, dict[str, int | None]] = defaultdict(dict)
    plumbing = set()  # of the starters, which everybody is meant to keep as it is
    for name, path in sample_bots().items():
        with cache.inspect(path) as source:
            for file, digest in source_files(source).items():
                holders[digest][f"the sample {name}"] = None
                if Path(file).stem.lower() != "main":
                    plumbing.add(digest)
    for version in versions:
        for digest in files[version.id].values():
            holders[digest][f"{version.bot.name} ({version.bot.owner})"] = version.bot.entrant_id

    def marks(version: Version) -> str:
        found = []
        for name, digest in files[version.id].items():
            others = [
                who for who, owner in holders[digest].items() if owner != version.bot.entrant_id
            ]
            if others and digest not in plumbing:
                more = f" and {len(others) - 5} more" if len(others) > 5 else ""
                found.append(f"{name} is identical to {', '.join(others[:5])}{more}")
        return "; ".join(found[:5])

    return {version.id: marks(version) for version in versions}


def _rubric_cells(team: list[Mark]) -> dict[str, object]:
    """Where an override sets a team's points apart, each member's are named."""
    if not team:
        return {}
    named = [(each.student.name or each.student.user or each.student.email, each) for each in team]
    points: object = team[0].points
    if any(each.points != points for each in team):
        known = ((name, each.points) for name, each in named if each.points is not None)
        points = "; ".join(f"{name}: {theirs:.12g}" for name, theirs in known)
    notes = (f"{name}: {each.override.note}" for name, each in named if each.override)
    return {
        "points": f"{points:.12g}" if isinstance(points, float) else points,
        "days_late": team[0].marking.days_late if team[0].marking else None,
        "flags": "; ".join(dict.fromkeys(flag for each in team for flag in each.flags)),
        "overrides": "; ".join(notes),
    }


def grade_sheet(db: Session, cache: Cache, revision: Revision) -> list[list[object]]:
    """A header, then a row for each final entry, and one for each entrant with none."""
    contest = revision.contest
    everyone = grades_in(db, revision)
    students = students_in(db, contest.id)
    copies = _copies(db, cache, [each.version for each in everyone if each.version])
    in_time = deadlines.last_in_time(db, contest, Version.has_passed.is_(True))
    house = sorted({name for each in everyone for name in each.against})
    unit = unit_in(revision)
    header = _COLUMNS_BEFORE_SCORES.split() + (_COLUMNS_OF_POINTS.split() if unit else [])
    endings = ("", " low", " high") if unit else ("",)
    header += [f"vs {name}{ending}" for name in house for ending in endings]
    header += _COLUMNS_AFTER_SCORES.split() + _COLUMNS_OF_THE_RUBRIC.split()
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in marks_in(db, revision):
        marks[mark.graded.entrant.id].append(mark)

    def cells(graded: Graded) -> dict[str, object]:
        theirs = students[graded.entrant.id]
        row: dict[str, object] = {
            "entrant": graded.entrant.name,
            "users": "; ".join(each.user for each in theirs if each.user),
            "names": "; ".join(each.name for each in theirs if each.name),
            "emails": "; ".join(each.email for each in theirs if each.email),
            "status": graded.status.value,
            **{f"vs {name}": score for name, score in graded.against.items()},
        }
        row |= _rubric_cells(marks.pop(graded.entrant.id, []))  # on the row of its best bot
        for name, interval in graded.against_intervals.items():
            row[f"vs {name} low"], row[f"vs {name} high"] = interval
        if version := graded.version:
            row["unit"] = unit
            sent = in_time.get(version.bot_id)
            moment = (
                sent.received_at if sent and sent.version_id == version.id else version.created_at
            )
            row["bot"] = version.bot.name
            row["version"] = version.number
            row["uploaded"] = on_the_wall(moment, contest.time_zone).isoformat(" ", "seconds")
            row["faults"] = graded.faults
            row["identical"] = copies[version.id]
        if standing := graded.standing:
            row["rank"] = graded.rank
            row["best_rank"], row["worst_rank"] = graded.ranks or ("", "")
            row["chance_of_first"] = standing.get("chance_of_first")
            row["chance_of_prize"] = standing.get("chance_of_prize")
            row["elo"] = standing["elo"]
            row["low"], row["high"] = standing["interval"]
            row["games"] = standing["games"]
            if score := standing.get("mean_score"):
                row["mean_score"] = score["mean"]
                row["mean_low"], row["mean_high"] = score["interval"]
        return row

    rows = ([row.get(column, "") for column in header] for row in map(cells, everyone))
    return [list(header), *rows]


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "_", name).strip(".") or "_"
