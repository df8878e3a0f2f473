"""What a teacher takes away from a final: the grade sheet, and the submissions."""

import re
import zipfile
from collections import defaultdict
from typing import IO, Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.bots import sample_bots
from referee_sandbox.cache import Cache
from referee_server.db import Entrant, Invitation, Revision, Version
from referee_server.services import bots, contests, entrants, files
from referee_server.services.times import on_the_wall
from referee_server.services.uploads import source_files


def people_of(db: Session, contest_id: int) -> dict[int, list[tuple[str, str, str]]]:
    """Each entrant's user names, real names and addresses. The roster's word outranks their own."""
    people: dict[int, list[tuple[str, str, str]]] = defaultdict(list)
    listed = set()
    for row in db.scalars(
        select(Invitation).filter_by(contest_id=contest_id, kind="roster").order_by(Invitation.id)
    ):
        people[row.entrant_id or 0].append(
            (row.user.name if row.user else "", row.real_name, row.email)
        )
        listed.add(row.user_id)
    for entrant in db.scalars(select(Entrant).filter_by(contest_id=contest_id)):
        users = (each.user for each in entrant.members if each.user_id not in listed)
        people[entrant.id] += [(user.name, user.real_name, user.email) for user in users]
    return people


def _finalists(db: Session, revision: Revision) -> list[Version]:
    versions = (db.get_one(Version, int(each)) for each in revision.content["grades"])
    return [version for version in versions if not version.bot.is_house]


def _copies(cache: Cache, versions: list[Version]) -> dict[int, str]:
    holders: dict[str, dict[str, int | None]] = defaultdict(dict)
    for name, path in sample_bots().items():
        with cache.inspect(path) as source:
            for digest in source_files(source).values():
                holders[digest][f"the sample {name}"] = None
    for version in versions:
        for digest in version.source_files.values():
            holders[digest][f"{version.bot.name} ({version.bot.owner})"] = version.bot.entrant_id

    def marks(version: Version) -> str:
        found = []
        for name, digest in version.source_files.items():
            others = [
                who for who, owner in holders[digest].items() if owner != version.bot.entrant_id
            ]
            if others:
                more = f" and {len(others) - 5} more" if len(others) > 5 else ""
                found.append(f"{name} is identical to {', '.join(others[:5])}{more}")
        return "; ".join(found[:5])

    return {version.id: marks(version) for version in versions}


def _why_absent(db: Session, entrant: Entrant) -> str:
    theirs = bots.bots_of(db, entrant)
    if not theirs:
        return "no upload" if entrant.members else "never joined"
    if any(bot.is_disqualified for bot in theirs):
        return "disqualified"
    return "withdrawn" if all(bot.is_withdrawn for bot in theirs) else "no working bot"


def grade_sheet(db: Session, cache: Cache, revision: Revision) -> list[list[object]]:
    """A header, then a row for each final entry, and one for each entrant with none."""
    contest, content = revision.contest, revision.content
    finalists, people = _finalists(db, revision), people_of(db, contest.id)
    copies = _copies(cache, finalists)
    ranked = [row for row in content["rows"] if not row["is_house"]]
    places = {row["version"]: (place, row) for place, row in enumerate(ranked, 1)}
    house = sorted({name for grade in content["grades"].values() for name in grade["house"]})
    header = [
        "entrant",
        "users",
        "names",
        "emails",
        "bot",
        "version",
        "uploaded",
        "rank",
        "elo",
        "low",
        "high",
        "games",
        *(f"vs {name}" for name in house),
        "faults",
        "status",
        "identical",
    ]

    def about(entrant: Entrant) -> dict[str, Any]:
        columns = (
            "; ".join(filter(None, column)) for column in zip(*people[entrant.id], strict=True)
        )
        return {"entrant": entrant.name, **dict(zip(header[1:4], columns, strict=False))}

    rows = []
    for version in sorted(finalists, key=lambda each: places.get(each.id, (len(places) + 1,))[0]):
        bot, grade = version.bot, content["grades"][str(version.id)]
        assert bot.entrant
        sent = bots.last_passing(db, bot, contests.deadline_for(contest, bot.entrant))
        moment = sent.received_at if sent and sent.version_id == version.id else version.created_at
        row = about(bot.entrant) | {
            "bot": bot.name,
            "version": version.number,
            "faults": grade["faults"],
            "uploaded": on_the_wall(moment, contest.time_zone).isoformat(" ", "seconds"),
            "status": "disqualified" if version.id in content["excluded"] else "no rated games",
            "identical": copies[version.id],
        }
        if version.id in places:
            place, standing = places[version.id]
            row |= {"rank": place, "elo": standing["elo"], "games": standing["games"]}
            row |= dict(zip(("low", "high"), standing["interval"], strict=True))
            row["status"] = "provisional" if standing["provisional"] else "rated"
        if version.id not in content["excluded"]:
            row |= {
                f"vs {name}": round(points / games, 4)
                for name, (points, games) in grade["house"].items()
            }
        rows.append(row)
    entered = {version.bot.entrant_id for version in finalists}
    for entrant in entrants.entrants_in(db, contest):
        if entrant.id not in entered:
            rows.append(about(entrant) | {"status": _why_absent(db, entrant)})
    return [list(header), *([row.get(column, "") for column in header] for row in rows)]


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "_", name).strip(".") or "_"


def write_submissions(db: Session, revision: Revision, file: IO[bytes]) -> None:
    """A zip with a folder for each entry, holding its upload as it was sent."""
    with zipfile.ZipFile(file, "w") as archive:
        for version in _finalists(db, revision):
            folder = safe_name(f"{version.bot.owner}-{version.bot.name}-{version.id}")
            with archive.open(f"{folder}/{safe_name(version.file_name)}", "w") as member:
                for chunk in files.read(db, version.upload):
                    member.write(chunk)
