"""The log of what organisers and staff did."""

from sqlalchemy.orm import Session

from referee_server.db import Act, Contest, User


def log_act(db: Session, by: User | None, text: str, contest: Contest | None = None) -> None:
    db.add(Act(user_id=by and by.id, contest_id=contest and contest.id, text=text))
