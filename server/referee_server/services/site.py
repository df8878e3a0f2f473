"""Settings of the whole site, and the log of what organisers did."""

from sqlalchemy.orm import Session

from referee_server.db import Act, Setting, User


def setting(db: Session, name: str) -> str:
    found = db.get(Setting, name)
    return found.value if found else ""


def is_sign_up_open(db: Session) -> bool:
    return setting(db, "sign_up") == "open"


def set_sign_up(db: Session, by: User, is_open: bool) -> None:
    db.merge(Setting(name="sign_up", value="open" if is_open else "closed"))
    log_act(db, by, "opened sign-up" if is_open else "closed sign-up")


def log_act(db: Session, by: User | None, text: str) -> None:
    db.add(Act(user_id=by and by.id, text=text))
