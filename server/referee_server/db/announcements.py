from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from referee_server.db.base import NEVER_REUSE_IDS, Base, Id, MadeAt


class Announcement(Base):
    __tablename__ = "announcements"
    __table_args__ = (NEVER_REUSE_IDS,)  # or a page left open could remove a later one
    id: Mapped[Id]
    contest_id: Mapped[int] = mapped_column(ForeignKey("contests.id"), index=True)
    text: Mapped[str]
    """In Markdown."""
    posted_at: Mapped[MadeAt]
