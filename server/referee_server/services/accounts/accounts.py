"""Users, passwords and API tokens."""

import hashlib
import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from referee_server.db import (
    CampusIdentity,
    Contest,
    Entrant,
    Invitation,
    InvitationKind,
    Token,
    User,
)
from referee_server.services.audit_log import log_act
from referee_server.services.names import look_alike, require_distinct, tidy_name
from referee_server.services.refusals import Refused, folded, one_line

SHORTEST_PASSWORD = 8
MOST_TOKENS = 50
# OWASP's setting for Argon2id. The library's own takes 64 MB, and a class logs in all at once.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def _bytes(secret: str) -> bytes:
    return secret.encode(errors="surrogatepass")


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= 1000:
        message = f"A password has from {SHORTEST_PASSWORD} to 1,000 characters."
        raise Refused(message, field="password")
    return _HASHER.hash(_bytes(password))


def find_user(db: Session, name: str) -> User | None:
    key = folded(name)
    query = select(User).filter_by(key=key, is_erased=False)
    return db.scalar(query) if key.isprintable() else None


def user_named(db: Session, name: str) -> User:
    if not (user := find_user(db, name)):
        raise Refused("There is no such user.", field="name")
    return user


def has_organiser(db: Session) -> bool:
    return db.scalar(select(User.id).filter_by(is_organiser=True).limit(1)) is not None


def _is_user_name(name: str) -> bool:
    """Many scripts write vowels as marks, and Persian parts letters with a non-joiner."""
    return (name[0].isalnum() or name[0] == "_") and all(
        unicodedata.category(each)[0] in "LNM" or each in "._-\u200c" for each in name
    )


def add_user(db: Session, name: str, password_hash: str, *, is_organiser: bool = False) -> User:
    name = tidy_name(name, 32, "A user name", "name")
    if not _is_user_name(name):
        raise Refused("A user name has letters, digits and . _ - only.", field="name")
    if folded(name) == "house" or find_user(db, name):
        raise Refused(f"The name {name} is taken.", 409, "name")
    require_distinct(name, ["house", *db.scalars(select(User.name))], "name")
    teams = select(Entrant.team).join(Contest).where(~Contest.is_archived).distinct()
    if look_alike(name, db.scalars(teams)):  # it is not named, since its contest may be private
        raise Refused(f"The name {name} is a team's, or looks too much like one.", 409, "name")
    user = User(
        name=name,
        key=folded(name),
        password_hash=password_hash,
        session_key=secrets.token_urlsafe(24),
        is_organiser=is_organiser,
    )
    db.add(user)
    db.flush()
    return user


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())


def check_password(db: Session, name: str, password: str) -> User | None:
    """Checks a login. A name that doesn't exist takes as long as one that does."""
    user = find_user(db, name)
    try:
        _HASHER.verify((user and user.password_hash) or _decoy(), _bytes(password))
    except VerificationError:
        return None
    if user:
        require_not_suspended(user)
    return user


def require_not_suspended(user: User) -> None:
    if user.is_suspended:
        raise Refused("This account is suspended. Ask an organiser about it.", 403)


def set_password(db: Session, user: User, password_hash: str) -> None:
    """Whoever knew the old one is shut out: sessions, tokens and reset links all end."""
    user.password_hash = password_hash
    user.session_key = secrets.token_urlsafe(24)
    db.execute(delete(Token).filter_by(user_id=user.id))
    db.execute(delete(Invitation).filter_by(user_id=user.id, kind=InvitationKind.RESET))


def reset_password(db: Session, user: User, password_hash: str) -> None:
    """For an account that was lost. Whoever had it may have linked their own campus login."""
    set_password(db, user, password_hash)
    db.execute(delete(CampusIdentity).filter_by(user_id=user.id))


def set_suspended(db: Session, by: User, user: User, is_suspended: bool) -> None:
    """Their sessions end, and their tokens stop until it is undone. Their bots play on."""
    if user.id == by.id:
        raise Refused("You can't suspend yourself.", 409)
    user.is_suspended = is_suspended
    if is_suspended:
        user.session_key = secrets.token_urlsafe(24)
        db.execute(delete(Invitation).filter_by(user_id=user.id, kind=InvitationKind.RESET))
    log_act(db, by, f"{'suspended' if is_suspended else 'ended the suspension of'} {user.name}")


def set_organiser(db: Session, by: User, user: User, is_organiser: bool) -> None:
    if user.id == by.id:
        raise Refused("Another organiser must do that, so that there always is one.", 409)
    user.is_organiser = is_organiser
    log_act(db, by, f"made {user.name} {'an' if is_organiser else 'no longer an'} organiser")


def _digest(secret: str) -> str:
    return hashlib.sha256(_bytes(secret)).hexdigest()


def add_token(db: Session, user: User, label: str | None) -> tuple[Token, str]:
    """Makes a token. Its secret can be shown only now, since only a digest is stored."""
    if db.scalar(select(func.count()).select_from(Token).filter_by(user_id=user.id)) == MOST_TOKENS:
        raise Refused(f"You have {MOST_TOKENS} tokens. Revoke one first.", 409)
    secret = f"rfr_{secrets.token_urlsafe(32)}"
    label = one_line(label, 60, "A label", "label") or "unnamed"
    db.add(token := Token(user_id=user.id, digest=_digest(secret), label=label))
    db.flush()
    return token, secret


def tokens_of(db: Session, user: User) -> list[Token]:
    return list(db.scalars(select(Token).filter_by(user_id=user.id).order_by(Token.id)))


def revoke_token(db: Session, user: User, token_id: int) -> None:
    token = db.get(Token, token_id)
    if not token or token.user_id != user.id:
        raise Refused("You have no such token.", 404)
    db.delete(token)


def user_of_token(db: Session, secret: str) -> User | None:
    return db.scalar(select(User).join(Token).where(Token.digest == _digest(secret)))
