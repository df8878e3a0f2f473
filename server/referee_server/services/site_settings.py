"""Settings of the whole site."""

from sqlalchemy.orm import Session

from referee_server.db import Setting, User
from referee_server.services.audit_log import log_act


def setting(db: Session, name: str) -> str:
    found = db.get(Setting, name)
    return found.value if found else ""


def is_sign_up_open(db: Session) -> bool:
    return setting(db, "sign_up") == "open"


def set_sign_up(db: Session, by: User, is_open: bool) -> None:
    db.merge(Setting(name="sign_up", value="open" if is_open else "closed"))
    log_act(db, by, "opened sign-up" if is_open else "closed sign-up")
