"""The words that columns may hold. They are stored, and the API shows them, so none may change."""

from enum import StrEnum


class StageKind(StrEnum):
    LADDER = "ladder"
    FINAL = "final"
    CUP = "cup"


class MatchKind(StrEnum):
    TRIAL = "trial"
    """The check of an upload."""
    LADDER = "ladder"
    FINAL = "final"
    GRADING = "grading"
    CUP = "cup"
    CHALLENGE = "challenge"
    LIVE = "live"

    @property
    def is_rated(self) -> bool:
        return self in (MatchKind.LADDER, MatchKind.FINAL)


class MatchState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    SET_ASIDE = "set aside"


class StudyState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class VersionStatus(StrEnum):
    CHECKING = "checking"
    ACTIVE = "active"
    FAILED = "failed"
    RETIRED = "retired"


class InvitationKind(StrEnum):
    ORGANISER = "organiser"
    JOIN = "join"
    ROSTER = "roster"
    REMOVED = "removed"
    """A row of a roster, put aside until the staff place its user again."""
    RESET = "reset"


class StaffRole(StrEnum):
    OWNER = "owner"
    ASSISTANT = "assistant"


class Watchers(StrEnum):
    """Who may watch a contest's replays."""

    EVERYONE = "everyone"
    PLAYERS = "players"
    ORGANISERS = "organisers"


class Role(StrEnum):
    """What a process does. A worker's role is also the name of its queue."""

    MATCHES = "matches"
    TABLES = "tables"
    SCHEDULER = "scheduler"
