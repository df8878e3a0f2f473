"""Whether a contest's staff may see the real name and address on a member's account."""

from sqlalchemy.orm import Session

from referee_server.db import Member, User


def note_reader(db: Session, user: User | None) -> None:
    """Says whom this session reads for. Until then, it is taken to be no organiser."""
    db.info["is_for_organiser"] = bool(user and user.is_organiser)


def may_read_account(db: Session, is_only_placed: bool) -> bool:
    """Any contest's staff can place any user, so that alone must tell them nothing."""
    return not is_only_placed or bool(db.info.get("is_for_organiser"))


def name_and_address_of(db: Session, member: Member) -> tuple[str, str]:
    if not may_read_account(db, member.is_only_placed):
        return "", ""
    return member.user.real_name, member.user.email
