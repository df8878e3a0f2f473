"""The database is the truth: all state is here, and nothing that matters is anywhere else."""

from referee_server.db.announcements import Announcement
from referee_server.db.base import Base
from referee_server.db.bots import Bot, Chunk, Submission, Version, rated_name, version_id_of
from referee_server.db.contests import Contest, Entrant, Member, PackageSet, StaffMember, TeamOffer
from referee_server.db.cups import StoredCup
from referee_server.db.engine import Database, now, writing
from referee_server.db.kinds import (
    InvitationKind,
    MatchKind,
    MatchState,
    Role,
    StaffRole,
    StageKind,
    StudyState,
    VersionStatus,
    Watchers,
)
from referee_server.db.matches import Heartbeat, LiveTable, Match, MatchGames, Participant, Private
from referee_server.db.people import ERASED, Act, CampusIdentity, Invitation, Setting, Token, User
from referee_server.db.stages import Override, RatingPoint, Revision, StoredStage
from referee_server.db.studies import Study
from referee_server.db.troubles import cause_of, has_room, is_damage, is_disk_full

__all__ = [
    "ERASED",
    "Act",
    "Announcement",
    "Base",
    "Bot",
    "CampusIdentity",
    "Chunk",
    "Contest",
    "Database",
    "Entrant",
    "Heartbeat",
    "Invitation",
    "InvitationKind",
    "LiveTable",
    "Match",
    "MatchGames",
    "MatchKind",
    "MatchState",
    "Member",
    "Override",
    "PackageSet",
    "Participant",
    "Private",
    "RatingPoint",
    "Revision",
    "Role",
    "Setting",
    "StaffMember",
    "StaffRole",
    "StageKind",
    "StoredCup",
    "StoredStage",
    "Study",
    "StudyState",
    "Submission",
    "TeamOffer",
    "Token",
    "User",
    "Version",
    "VersionStatus",
    "Watchers",
    "cause_of",
    "has_room",
    "is_damage",
    "is_disk_full",
    "now",
    "rated_name",
    "version_id_of",
    "writing",
]
