"""The log of what organisers did."""

from sqlalchemy.orm import Session

from referee_server.db import Act, User


def log_act(db: Session, by: User | None, text: str) -> None:
    db.add(Act(user_id=by and by.id, text=text))
