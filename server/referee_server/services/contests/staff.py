"""The people who run a contest."""

from sqlalchemy.orm import Session

from referee_server.db import Contest, StaffMember, StaffRole, User
from referee_server.services.audit_log import log_act
from referee_server.services.refusals import Refused


def set_role(db: Session, by: User, contest: Contest, user: User, role: StaffRole | None) -> None:
    """A role of None takes them off the staff."""
    owners = [each.user for each in contest.staff if each.role == StaffRole.OWNER]
    if owners == [user] and role != StaffRole.OWNER and not by.is_organiser:
        raise Refused("You are its only owner. Make someone else an owner first.", 409)
    contest.staff = [each for each in contest.staff if each.user is not user]
    db.flush()
    if role:
        contest.staff.append(StaffMember(user=user, role=role))
        log_act(db, by, f"made {user.name} an {role} of {contest.slug}", contest)
    else:
        log_act(db, by, f"took {user.name} off the staff of {contest.slug}", contest)
