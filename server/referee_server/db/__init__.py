"""The database is the truth: all state is here, and nothing that matters is anywhere else."""

from referee_server.db.base import Base
from referee_server.db.bots import Bot, Chunk, Submission, Version
from referee_server.db.contests import Contest, Entrant, Member
from referee_server.db.engine import Database, cause_of, now, writing
from referee_server.db.matches import LiveTable, Match, MatchGames, Participant, Private, Worker
from referee_server.db.people import Act, Invitation, Setting, Token, User
from referee_server.db.ratings import RatingPoint, Revision, RoundRobin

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
    "now",
    "writing",
]
