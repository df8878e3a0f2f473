"""Finds each person of a class list in the contest, and says what bringing them in would do."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy.orm import Session

from referee_server.db import Contest, Entrant, Invitation, User
from referee_server.services.accounts import campus, privacy
from referee_server.services.entries import bots, entrants
from referee_server.services.entries.entrants import keys_in
from referee_server.services.entries.roster_file.people import Person
from referee_server.services.names import require_distinct
from referee_server.services.refusals import Refused, folded

_DETAILS = {"real_name": "name", "email": "address", "student_id": "id"}


class Matching(NamedTuple):
    by_name: bool = False
    """Whether one name is one person, where no id or address says otherwise."""
    replace: bool = False
    """Whether the list's names, addresses and ids replace those that differ."""


@dataclass
class RosterChange:
    person: Person
    invitation: Invitation | None = None
    """Their row of the roster, if they have one."""
    member: User | None = None
    """A member of the contest who is to get that row."""
    details: dict[str, object] = field(default_factory=dict)
    """The columns of that row to set."""
    moves: bool = False
    has_namesake: bool = False
    differs: bool = False
    notes: list[str] = field(default_factory=list)
    refusal: Refused | None = None

    @property
    def changes_anything(self) -> bool:
        return bool(not self.invitation or self.member or self.details or self.moves)


def _name_key(name: str) -> str:
    return " ".join(sorted(folded(name).replace(",", " ").split()))


def _differences(row: Invitation, person: Person) -> list[str]:
    """The kinds of key in which they disagree. One system's `ang` is another's `ang@uni.edu`."""
    theirs = keys_in(row)
    kinds = [kind for kind, key in person.keys.items() if theirs.get(kind, key) != key]
    if "user name" in kinds:
        short, long = sorted((theirs["user name"], person.keys["user name"]), key=len)
        if long.startswith(f"{short}@"):
            kinds.remove("user name")
    return kinds


class RosterPreview:
    def __init__(
        self, db: Session, contest: Contest, listed: list[Invitation], matching: Matching
    ) -> None:
        self._db = db
        self._matching = matching
        self._entrants = {each.id: each for each in entrants.entrants_in(db, contest)}
        self._teams = {folded(each.team): each for each in self._entrants.values() if each.team}
        self._team_names = {key: each.team for key, each in self._teams.items()}
        self._by_key = {key: row for row in listed for key in keys_in(row).items()}
        self._by_name: dict[str, list[Invitation]] = defaultdict(list)
        for row in listed:
            self._by_name[_name_key(row.real_name)].append(row)
        self._unlisted: dict[str, list[tuple[User, Entrant]]] = defaultdict(list)
        """The members who have no row, by their addresses."""
        self._unlisted_by_name: dict[str, list[User]] = defaultdict(list)
        self._find_unlisted({row.user_id for row in listed})

    def _find_unlisted(self, listed: set[int | None]) -> None:
        doubtful = campus.with_doubtful_addresses(self._db)
        for entrant in self._entrants.values():
            for member in (each for each in entrant.members if each.user_id not in listed):
                name, address = privacy.name_and_address_of(self._db, member)
                self._unlisted_by_name[_name_key(name or member.user.name)].append(member.user)
                if address and member.user_id not in doubtful:
                    self._unlisted[folded(address)].append((member.user, entrant))

    def changes(self, people: list[Person]) -> list[RosterChange]:
        names = Counter(_name_key(person.name) for person in people)
        changes = [RosterChange(person) for person in people]
        taken: dict[Invitation, Person] = {}
        for change in changes:
            person = change.person
            try:
                if person.problem:
                    raise Refused(person.problem)
                row = self._by_keys(person)
                if not row and person.name:
                    row = self._namesake(change, names[_name_key(person.name)] == 1)
                if row and taken.setdefault(row, person) is not person:
                    raise Refused(f"Line {taken[row].line} is the same person on the roster.")
                change.invitation = row
                self._compare_details(change)
                self._place(change)
                self._point_out_members(change)
            except Refused as refusal:
                change.refusal = refusal
        self._keep_out_of_students_teams(changes)
        return changes

    def _by_keys(self, person: Person) -> Invitation | None:
        found = {kind: self._by_key.get((kind, key)) for kind, key in person.keys.items()}
        rows = {row: kind for kind, row in found.items() if row}
        if len(rows) > 1:
            whose = (f"{kind} of {row.real_name or row.email}" for row, kind in rows.items())
            raise Refused(f"It has the {' and the '.join(whose)}, who are listed apart.")
        for row, kind in rows.items():
            is_renamed = row.real_name and _name_key(row.real_name) != _name_key(person.name)
            if is_renamed and person.name and _differences(row, person):
                raise Refused(f"On the roster, this {kind} belongs to {row.real_name}.")
        return next(iter(rows), None)

    def _namesake(self, change: RosterChange, is_alone_in_list: bool) -> Invitation | None:
        """A name alone is enough only between two rows that both have nothing else."""
        person = change.person
        namesakes = self._by_name.get(_name_key(person.name), [])
        bare = [row for row in namesakes if not keys_in(row)]
        if bare and not person.keys:
            return bare[0]
        kinds = dict.fromkeys(kind for row in namesakes for kind in _differences(row, person))
        if len(namesakes) == 1 and is_alone_in_list and not kinds:
            change.has_namesake = True
            if self._matching.by_name:
                return namesakes[0]
        if kinds:
            change.notes.append(f"this name is already listed with another {' and '.join(kinds)}")
        elif namesakes:
            change.notes.append("this name is already listed, and may be the same person")
        return None

    def _compare_details(self, change: RosterChange) -> None:
        person, row = change.person, change.invitation
        given = {"real_name": person.name, "email": person.email, "student_id": person.id}
        if not row:
            change.details = given | {"identifiers": person.identifiers}
            return
        for column, word in _DETAILS.items():
            old, new = getattr(row, column), given[column]
            if _adds_nothing(old, new):
                continue
            if not old or old == new.lstrip("0"):
                change.details[column] = new
                change.notes.append(f"gets this {word}")
                continue
            change.differs = True
            if self._matching.replace:
                change.details[column] = new
            change.notes.append(
                f"{'loses' if self._matching.replace else 'keeps'} the {word} {old}"
            )
        had = row.identifiers or {}
        news = {
            key: cell
            for key, cell in person.identifiers.items()
            if not _adds_nothing(had.get(key, ""), cell)
        }
        if news:
            change.details["identifiers"] = had | news
            change.notes.append("gets details for grade files")

    def _place(self, change: RosterChange) -> None:
        """An empty team cell leaves a person where they are."""
        person, row = change.person, change.invitation
        if person.team and folded(person.team) not in self._team_names:
            require_distinct(entrants.team_name(person.team), self._team_names.values(), "team")
            self._team_names[folded(person.team)] = person.team
        present = self._entrants[row.entrant_id or 0] if row else None
        into = self._teams.get(folded(person.team))
        address = folded(person.email or (row.email if row else ""))
        claimants = [] if row and row.user_id else self._unlisted.get(address, [])
        if len(claimants) > 1:
            change.notes.append("several members give this address, so the link must be used")
        elif claimants:
            user, theirs = claimants[0]
            bound_for = into if person.team else present if present and present.team else None
            # Anybody can type any address, so that alone must not open a team's code to them.
            if bound_for and bound_for is not theirs and bots.bots_of(self._db, bound_for):
                change.notes.append(f"{user.name} gives this address, but must use the link")
            else:
                change.member = user
                if bound_for and bound_for is not theirs:
                    _require_not_disqualified(theirs, bound_for)
                present = bound_for if not person.team and bound_for else theirs
        change.moves = bool(person.team and present and present is not into)
        if change.moves or not present:
            _require_not_disqualified(present, into)

    def _point_out_members(self, change: RosterChange) -> None:
        if change.member or (change.invitation and change.invitation.user_id):
            return
        for user in self._unlisted_by_name.get(_name_key(change.person.name), [])[:3]:
            change.notes.append(
                f"the member {user.name} has this name and is on no roster, so if they are one"
                " person, attach this row to them under Entrants"
            )

    def _keep_out_of_students_teams(self, changes: list[RosterChange]) -> None:
        """Or a student could read a team's code by taking its name before the roster came."""
        listed: dict[str, set[int | None]] = defaultdict(set)
        for change in changes:
            user = change.member or (change.invitation and change.invitation.user)
            listed[folded(change.person.team)].add(user.id if user else None)
        for change in changes:
            key = folded(change.person.team)
            team = self._teams.get(key)
            is_new_there = change.moves or not (change.invitation or change.member)
            if not (team and team.is_self_made and is_new_there):
                continue
            if others := [each for each in team.members if each.user_id not in listed[key]]:
                change.refusal = Refused(
                    f"Students made a team {team.team}, and this list doesn't put"
                    f" {others[0].user.name} in it. Use another name, or move them first.",
                    409,
                )


def _adds_nothing(old: str, new: str) -> bool:
    return not new or folded(new) in (folded(old), folded(old).lstrip("0"))


def _require_not_disqualified(*touched: Entrant | None) -> None:
    for entrant in filter(None, touched):
        entrants.require_not_disqualified(entrant)
