"""Sorts a class's submissions, as a learning system downloads them, into a bot for each student."""

import csv
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from referee.basics.errors import BadBot
from referee.basics.text import printable
from referee.basics.units import MB
from referee.tournament.sheets import SUBMISSIONS_LIST
from referee_sandbox.intake.archives import (
    CLUTTER,
    ArchiveMember,
    archive_members,
    copy_out,
    folder_members,
    is_archive,
)
from referee_sandbox.intake.languages import language_of
from referee_sandbox.intake.set_aside import is_document

MOST_FILES = 500_000
# Each matches the start of a path. What follows is the path that the student gave the file.
_MOODLE = re.compile(r"(?P<name>[^/]+)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)")
_CANVAS = re.compile(
    r"(?P<name>[^_/\s]+)_(?:(?i:late)_)?(?P<id>\d+)_"
    r"(?:(?:question_\d+_)?\d{3,}_|(?=(?:text|link)\.html$))"
)
_BLACKBOARD = re.compile(
    r"(?P<name>(?P<id>[^/]+?))_[^_/]+_(?P<time>\d{4}(?:-\d\d){5})(?:_|(?=\.txt$))"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<time>[^/]*?\d{4}[^/]*?)(?:/| - )"
)
_SYSTEMS = (_MOODLE, _BLACKBOARD, _BRIGHTSPACE, _CANVAS)
_CANVAS_COPY = re.compile(r"-(\d{1,3})(?=(\.tar)?\.\w+$)")


class Submissions(NamedTuple):
    folders: list[Path]
    """Each has its student's name."""
    refused: dict[str, str]
    authors: dict[Path, frozenset[str]]
    """Who handed in each, where that is known."""


class _HandedIn(NamedTuple):
    order: tuple[str, int]
    member: ArchiveMember


def names_in(path: Path) -> list[str]:
    """Those of the files in a folder or an archive. Anything else has none."""
    if not (path.is_dir() or (path.is_file() and is_archive(path))):
        return []
    try:
        with _members_of(path) as members:
            return [member.name for member in _unwrapped(members)]
    except (BadBot, PermissionError):  # which is said when it is loaded as a bot
        return []


def is_download(path: Path) -> bool:
    """Whether a learning system, or a Referee site, made this zip or folder."""
    names = names_in(path)
    if SUBMISSIONS_LIST in names:
        return True
    students = {found[0] for name in names if (found := _owner(name)) and _is_code(name)}
    others = {name.partition("/")[0] for name in names if not _owner(name)}
    return len(students) > sum(not is_document(name) for name in others)


def sort_out(path: Path, into: Path, skipping: Collection[Path] = ()) -> Submissions:
    """Copies each student's files to a folder. Anything else at the top is a bot of its own.

    `skipping` holds the resolved paths of our own outputs.
    """
    path = path.resolve()
    found = Submissions([], {}, {})
    with _members_of(path) as members:
        wanted = [each for each in _unwrapped(members) if path / _top(each) not in skipping]
        users = _users_by_folder(wanted)
        students = _by_student(wanted, is_ours=bool(users))
        namesakes = Counter(name for name, _ in students)
        for number, ((name, student_id), files) in enumerate(sorted(students.items())):
            if namesakes[name] > 1 and student_id:
                name = f"{name} ({student_id})"
            authors = users.get(name) or [name]
            name = " ".join(re.sub(r'[\\/:*?"<>|]', " ", printable(name)).split())[:60]
            folder = into / str(number) / (name.strip(". ") or "bot")
            folder.parent.mkdir(parents=True)
            try:
                copy_out(_latest(files), folder)
                found.folders.append(folder)
                found.authors[folder] = frozenset(authors)
            except BadBot as error:
                found.refused[name] = str(error)
    return found


@contextmanager
def _members_of(path: Path) -> Iterator[Iterator[ArchiveMember]]:
    if path.is_dir():
        yield folder_members(path)
    else:
        with archive_members(path) as members:
            yield members


def _top(member: ArchiveMember) -> str:
    return member.name.partition("/")[0]


def _unwrapped(members: Iterable[ArchiveMember]) -> list[ArchiveMember]:
    """Its files, without any folder that holds them all."""
    listed = list(islice(members, MOST_FILES + 1))
    if len(listed) > MOST_FILES:
        raise BadBot(f"It has too many files: the limit is {MOST_FILES:,}.")
    files = [each._replace(name=each.name.replace("\\", "/").removeprefix("./")) for each in listed]
    files = [each for each in files if each.kind != "folder" and _top(each) not in CLUTTER]
    while len(set(map(_top, files))) == 1 and all(_is_wrapped(each.name) for each in files):
        files = [each._replace(name=each.name.partition("/")[2]) for each in files]
        files = [each for each in files if _top(each) not in CLUTTER]
    return files


def _is_wrapped(name: str) -> bool:
    return "/" in name and not _owner(name)


def _owner(name: str) -> re.Match[str] | None:
    return next(filter(None, (system.match(name) for system in _SYSTEMS)), None)


def _users_by_folder(members: list[ArchiveMember]) -> dict[str, list[str]]:
    """From the list in a site's own zip of submissions."""
    for member in members:
        if member.name == SUBMISSIONS_LIST and member.kind == "file":
            with member.open() as file:
                lines = file.read(16 * MB).decode("utf-8-sig", "replace").splitlines()
            try:
                rows = list(csv.DictReader(lines, restval=""))
            except csv.Error as error:
                raise BadBot(f"{SUBMISSIONS_LIST} is damaged. Download the zip again.") from error
            # A spreadsheet's guard against formulas is no part of a name.
            return {
                row.get("folder", "").removeprefix("'"): re.findall(
                    r"[^;' ][^;]*", row.get("users") or row.get("entrant", "")
                )
                for row in rows
            }
    return {}


def _by_student(
    members: list[ArchiveMember], *, is_ours: bool
) -> dict[tuple[str, str], list[_HandedIn]]:
    students: dict[tuple[str, str], list[_HandedIn]] = defaultdict(list)
    assignment = _assignment(members)
    for member in members:
        if not is_ours and (found := _owner(member.name)):
            name = member.name[found.end() :]
            copy = _CANVAS_COPY.search(name) if found.re is _CANVAS else None
            order = (_sortable(found.groupdict().get("time", "")), int(copy[1]) if copy else 0)
            files = students[found["name"].removeprefix(assignment), found["id"]]
            # Canvas numbers a name that was used before, but `level-1.txt` may be its real name.
            if copy:
                files.append(_HandedIn(order, member._replace(name=_CANVAS_COPY.sub("", name))))
            if not (copy and _is_code(name)):
                files.append(_HandedIn(order, member._replace(name=name)))
        elif not is_document(_top(member)) and not _top(member).endswith((".yml", ".csv")):
            name = _top(member) if "/" in member.name else PurePosixPath(member.name).stem
            students[name.removesuffix(".tar"), ""].append(_HandedIn(("", 0), member))
    return students


def _assignment(members: list[ArchiveMember]) -> str:
    """Blackboard puts its title before each user name, and either may hold a `_`."""
    found = (_BLACKBOARD.match(member.name) for member in members)
    shared = os.path.commonprefix([each["name"] for each in found if each])  # noqa: RUF071 - no paths
    return shared[: shared.rfind("_") + 1]


def _is_code(name: str) -> bool:
    file = PurePosixPath(name)
    return bool(language_of(file)) or file.suffix in (".zip", ".gz", ".tgz", ".tar", ".toml", ".h")


def _sortable(time: str) -> str:
    """Brightspace writes `Jan 5, 2026 1159 PM`, or the day first."""
    words = time.replace(",", "").replace("_", "").split()
    if len(words) < 4:
        return time
    day, clock, am_or_pm = words[:3], words[3].rjust(4, "0"), words[4:5]
    written = " ".join([*day, clock, *am_or_pm])
    hours = "%I%M %p" if am_or_pm else "%H%M"
    for date in ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y"):
        with suppress(ValueError):
            return str(datetime.strptime(written, f"{date} {hours}"))
    return time


def _latest(files: list[_HandedIn]) -> list[ArchiveMember]:
    """The last submission that holds more than a report, and the last copy of each file in it."""
    work = [each for each in files if not is_document(_top(each.member))] or files
    names_at = defaultdict(set)
    for each in work:
        names_at[each.order[0]].add(each.member.name)
    times = sorted(names_at)
    # One that only replaces some files of the one before is a correction to that.
    first = len(times) - 1
    while (
        first
        and set().union(*(names_at[each] for each in times[first:])) < names_at[times[first - 1]]
    ):
        first -= 1
    in_order = sorted(files, key=lambda each: each.order)
    by_name = {each.member.name: each.member for each in in_order if each.order[0] in times[first:]}
    sent = [member for name, member in by_name.items() if name not in ("onlinetext.html", ".txt")]
    return sent or list(by_name.values())
