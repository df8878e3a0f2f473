"""Whose account a campus login opens.

That rests on the provider's issuer and subject alone. An address never finds an account, since
users and staff can type any that they like.
"""

import time
from typing import NamedTuple

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from referee_server.db import CampusIdentity, User
from referee_server.services.refusals import Refused


class CampusPerson(NamedTuple):
    """What the provider vouches for. Any but the first two may be empty."""

    issuer: str
    subject: str
    real_name: str
    email: str
    """Empty unless it is verified."""
    campus_id: str
    has_unverified_email: bool = False

    @property
    def label(self) -> str:
        return self.email or self.campus_id or self.real_name or self.subject


def user_of(db: Session, person: CampusPerson) -> User | None:
    identity = db.get(CampusIdentity, (person.issuer, person.subject))
    return identity.user if identity else None


def identity_of(db: Session, user: User, issuer: str | None) -> CampusIdentity | None:
    return db.scalar(select(CampusIdentity).filter_by(user_id=user.id, issuer=issuer))


def link(db: Session, user: User, person: CampusPerson) -> CampusIdentity:
    """Ties the login to the account, or brings what is known of it up to date."""
    if user_of(db, person) not in (None, user):
        raise Refused("This campus login belongs to another account. Log out to use that.", 409)
    identity = identity_of(db, user, person.issuer)
    if identity and identity.subject != person.subject:
        raise Refused(f"The account {user.name} has another campus login already.", 409)
    for column, value in (("email", person.email), ("campus_id", person.campus_id)):
        if value:  # a campus may hand either on to someone new
            db.execute(update(CampusIdentity).filter_by(**{column: value}).values({column: ""}))
    if not identity:
        db.add(identity := CampusIdentity(issuer=person.issuer, subject=person.subject, user=user))
    identity.email, identity.campus_id = person.email, person.campus_id
    identity.confirmed_at = time.time()
    user.real_name = user.real_name or person.real_name
    user.email = user.email or person.email
    return identity


def with_doubtful_addresses(db: Session) -> set[int]:
    """The ids of users who typed an address, while the campus gives it, or them, to another."""
    typed, verified = func.lower(User.email), func.lower(CampusIdentity.email)
    vouched = select(verified).where(CampusIdentity.email != "")
    has_another = User.id.in_(vouched.with_only_columns(CampusIdentity.user_id))
    is_confirmed = vouched.where(CampusIdentity.user_id == User.id, verified == typed).exists()
    return set(db.scalars(select(User.id).where(has_another | typed.in_(vouched), ~is_confirmed)))


def unlink(db: Session, user: User) -> None:
    if not user.password_hash:
        raise Refused("You have no password, so you could never log in again.", 409)
    db.execute(delete(CampusIdentity).filter_by(user_id=user.id))
