"""Which Python packages the workers must have, and what they report of those and of languages."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, case, or_, select, true
from sqlalchemy.orm import Session

from referee_sandbox.intake.recipe import CUSTOM
from referee_server.db import (
    Bot,
    Contest,
    Heartbeat,
    Match,
    MatchKind,
    MatchState,
    PackageSet,
    Participant,
    Role,
    Version,
    VersionStatus,
    now,
)


def wanted(db: Session) -> list[PackageSet]:
    """Those that unfinished matches need, and those in use in contests that are still open."""
    if not db.scalar(select(PackageSet.id).limit(1)):
        return []
    unfinished = Match.state.in_((MatchState.WAITING, MatchState.RUNNING))
    in_matches = select(Version.package_set_id).join(Participant).join(Match).where(unfinished)
    checking = select(Match.contest_id).where(unfinished, Match.kind == MatchKind.TRIAL)
    active = select(Version.package_set_id).filter_by(status=VersionStatus.ACTIVE)
    is_open = or_(Contest.deadline.is_(None), Contest.deadline > now(db))
    is_needed = or_(is_open, Contest.id.in_(checking), PackageSet.versions.is_(None))
    query = (
        select(PackageSet)
        .join(Contest)
        .where(
            or_(
                and_(PackageSet.is_current, is_needed),
                and_(PackageSet.id.in_(active), is_open),
                PackageSet.id.in_(in_matches),
            )
        )
    )
    return list(db.scalars(query.order_by(PackageSet.id)))


class Lacking(NamedTuple):
    """The sets of packages that a worker has not installed, and the contests that now use them."""

    sets: frozenset[int]
    contests: frozenset[int]


_SETS = select(PackageSet.id, PackageSet.contest_id, PackageSet.is_current)


def lacking_from(db: Session, installed: Collection[int]) -> Lacking:
    sets = [each for each in db.execute(_SETS) if each.id not in installed]
    return Lacking(
        frozenset(each.id for each in sets),
        frozenset(each.contest_id for each in sets if each.is_current),
    )


def can_be_played_without(lacking: Lacking) -> ColumnElement[bool]:
    """Selects matches. A check needs its contest's packages, and any other match its versions'."""
    if not lacking.sets:
        return true()
    lacks = Participant.version.has(Version.package_set_id.in_(lacking.sets))
    could_import = Participant.version.has(Version.language.in_(("python", CUSTOM)))
    needs_none = or_(
        Match.contest_id.not_in(lacking.contests), ~Match.participants.any(could_import)
    )
    return case((Match.kind == MatchKind.TRIAL, needs_none), else_=~Match.participants.any(lacks))


def earlier_versions(db: Session, contest_id: int) -> dict[str, str]:
    """What a new list keeps where it can, so that adding one package upgrades no other."""
    resolved = select(PackageSet.versions).filter_by(contest_id=contest_id)
    return {
        name: version
        for versions in db.scalars(resolved.order_by(PackageSet.id))
        for name, version in (versions or {}).items()
    }


def _workers(db: Session, lease_seconds: float) -> list[Heartbeat]:
    query = select(Heartbeat).where(Heartbeat.role != Role.SCHEDULER, Heartbeat.problem.is_(None))
    return list(db.scalars(query.where(Heartbeat.seen_at > now(db) - lease_seconds)))


def language_versions(db: Session, contest: Contest, lease_seconds: float) -> dict[str, list[str]]:
    """Each language that the contest takes, and numpy. Workers that differ give several."""
    found: dict[str, set[str]] = {}
    for worker in _workers(db, lease_seconds):
        for name, version in (worker.language_versions or {}).items():
            found.setdefault(name, set()).add(version)
    if contest.languages and CUSTOM not in contest.languages:
        implied = {"numpy": "python", "java": "jar"}
        found = {
            name: versions
            for name, versions in found.items()
            if name in contest.languages or implied.get(name) in contest.languages
        }
    if "numpy" in (contest.package_versions or {}):
        found.pop("numpy", None)
    return {name: sorted(versions) for name, versions in found.items()}


@dataclass
class Installation:
    """How far the workers have got with a list."""

    packages: PackageSet
    is_ready: bool
    """On at least one worker that plays matches."""
    errors: dict[str, list[str]]
    """Each with the workers that met it."""

    @property
    def status(self) -> str:
        return "ready" if self.is_ready else "failed" if self.errors else "installing"


def installations(
    db: Session, lease_seconds: float, contest: Contest | None = None
) -> list[Installation]:
    """Of the lists that are wanted, in one contest or in all."""
    lists = [each for each in wanted(db) if not contest or each.contest_id == contest.id]
    workers = _workers(db, lease_seconds) if lists else []
    found = []
    for packages in lists:
        installation = Installation(packages, is_ready=False, errors={})
        for worker in workers:
            if error := (worker.package_errors or {}).get(str(packages.id)):
                installation.errors.setdefault(error, []).append(worker.name)
            elif worker.role == Role.MATCHES and packages.id in (worker.package_sets or ()):
                installation.is_ready = True
        found.append(installation)
    return found


def on_earlier_lists(db: Session, contest: Contest) -> list[Version]:
    """The active versions that keep the packages of an earlier list."""
    earlier = [each.id for each in contest.package_sets if not each.is_current]
    query = select(Version).join(Bot).where(Version.package_set_id.in_(earlier))
    return list(db.scalars(query.where(Version.status == VersionStatus.ACTIVE).order_by(Bot.name)))
