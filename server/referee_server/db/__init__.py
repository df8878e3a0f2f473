"""The database is the truth: all state is here, and nothing that matters is anywhere else."""

from referee_server.db.base import Base
from referee_server.db.bots import Bot, Chunk, Submission, Version
from referee_server.db.contests import Contest, Entrant, Member
from referee_server.db.engine import Database, now, writing
from referee_server.db.matches import LiveTable, Match, MatchGames, Participant, Private, Worker
from referee_server.db.people import Act, Invitation, Setting, Token, User
from referee_server.db.ratings import RatingPoint, Revision, RoundRobin
from referee_server.db.troubles import cause_of, has_room, is_damage, is_disk_full

__all__ = [
    "Act",
    "Base",
    "Bot",
    "Chunk",
    "Contest",
    "Database",
    "Entrant",
    "Invitation",
    "LiveTable",
    "Match",
    "MatchGames",
    "Member",
    "Participant",
    "Private",
    "RatingPoint",
    "Revision",
    "RoundRobin",
    "Setting",
    "Submission",
    "Token",
    "User",
    "Version",
    "Worker",
    "cause_of",
    "has_room",
    "is_damage",
    "is_disk_full",
    "now",
    "writing",
]
