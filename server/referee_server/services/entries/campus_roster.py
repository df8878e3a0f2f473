"""Gives rows of rosters to the people whom the campus vouches for."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.basics.units import DAY
from referee_server.db import CampusIdentity, Contest, Entrant, Invitation, InvitationKind, User
from referee_server.services.accounts.campus import CampusPerson
from referee_server.services.entries import entrants
from referee_server.services.refusals import Refused

_LOGIN_NAMES = ("sis_login_id", "username")
_DAYS_BELIEVED = 180
"""After so long without a login, an address may have passed to someone else."""


def keys_of(*values: str) -> set[bytes]:
    # Only the case of A to Z is ignored. Any wider folding would make two addresses one.
    return {value.strip().encode().lower() for value in values} - {b""}


def keys_of_row(row: Invitation) -> set[bytes]:
    logins = ((row.identifiers or {}).get(name) or "" for name in _LOGIN_NAMES)
    return keys_of(row.email, row.student_id, *(login.removeprefix("#") for login in logins))


def _current_rows(db: Session) -> Iterable[Invitation]:
    query = select(Invitation).filter_by(kind=InvitationKind.ROSTER).order_by(Invitation.id)
    return db.scalars(query.join(Contest).where(~Contest.is_archived))


def rows_for(db: Session, person: CampusPerson | CampusIdentity) -> list[Invitation]:
    """The rows that name them, taken or not, in the contests that are not archived."""
    keys = keys_of(person.email, person.campus_id)
    return [row for row in _current_rows(db) if keys & keys_of_row(row)]


def with_its_zeros(db: Session, number: str) -> str:
    """An id that came as a number, as the rosters write it, if they all write it one way."""
    ids = {row.student_id for row in _current_rows(db) if row.student_id}
    spellings = [each for each in ids if each.lstrip("0") == number.lstrip("0")]
    return spellings[0] if len(spellings) == 1 else number


def _unpadded(key: bytes) -> bytes:
    return key.lstrip(b"0") if key.isdigit() else key


def _kind_of(key: bytes) -> bytes:
    """Only keys of one kind can disagree: numbers, login names, or addresses at one domain."""
    if b"@" in key:
        return key[key.rindex(b"@") :]
    return b"number" if key.isdigit() else b"name"


def require_no_contradiction(row: Invitation, person: CampusPerson | CampusIdentity) -> None:
    """A link can be forwarded, so it counts for less than the campus's word."""
    theirs = set(map(_unpadded, keys_of(person.email, person.campus_id)))
    listed = set(map(_unpadded, keys_of_row(row)))
    if not theirs & listed and set(map(_kind_of, theirs)) & set(map(_kind_of, listed)):
        raise Refused(
            f"This link is for someone else: the campus knows you by {known_by(person)}, and the"
            " roster has another. Ask your teacher for your own link, or to correct the roster.",
            403,
        )


def known_by(person: CampusPerson | CampusIdentity) -> str:
    address = person.email and f"the address {person.email}"
    student_id = person.campus_id and f"the student id {person.campus_id}"
    return " or ".join(filter(None, (address, student_id)))


def free_among(rows: Sequence[Invitation]) -> list[Invitation]:
    """Where two rows of one roster name a person, neither is theirs until the staff mend it."""
    counts = Counter(row.contest_id for row in rows)
    return [row for row in rows if not row.user_id and counts[row.contest_id] == 1]


def take_rows(db: Session, identity: CampusIdentity) -> list[Contest]:
    """At a login. Returns the contests that it put them in."""
    rows = free_among(rows_for(db, identity))
    return [db.get_one(Contest, row.contest_id) for row in rows if _take(db, row, identity.user)]


def hand_out_rows(db: Session, contest: Contest) -> None:
    """After a roster has come in, to those who have logged in before."""
    query = select(Invitation).filter_by(kind=InvitationKind.ROSTER, contest_id=contest.id)
    by_key = defaultdict(set)
    for row in db.scalars(query):
        for key in keys_of_row(row):
            by_key[key].add(row)
    recent = CampusIdentity.confirmed_at > time.time() - _DAYS_BELIEVED * DAY
    claimants = defaultdict(set)
    for identity in db.scalars(select(CampusIdentity).where(recent)):
        named = {row for key in keys_of(identity.email, identity.campus_id) for row in by_key[key]}
        for row in free_among(list(named)):
            claimants[row].add(identity.user)
    for row, users in claimants.items():
        if len(users) == 1:
            _take(db, row, users.pop())


def has_row(db: Session, contest_id: int | None, user: User) -> bool:
    query = select(Invitation.id).filter_by(kind=InvitationKind.ROSTER, contest_id=contest_id)
    return db.scalar(query.filter_by(user_id=user.id).limit(1)) is not None


def _take(db: Session, row: Invitation, user: User) -> bool:
    """Whoever is in the contest already stays where they are, unless the row names a team."""
    if has_row(db, row.contest_id, user):
        return False
    listed = db.get_one(Entrant, row.entrant_id)
    present = entrants.entrant_of(db, listed.contest, user)
    if listed.team or not present:
        with suppress(Refused), db.begin_nested():  # one of the two may be disqualified
            entrants.move(db, user, listed)
    if not (present := entrants.entrant_of(db, listed.contest, user)):
        return False
    row.user, row.uses_left, row.entrant_id = user, 0, present.id
    user.real_name = user.real_name or row.real_name
    if present is not listed:
        entrants.remove_if_empty(db, listed)
    return True
