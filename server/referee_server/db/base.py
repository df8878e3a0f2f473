"""Times are seconds since 1970, as floats, which both databases keep and compare alike."""

import time
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, Dialect, Double, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, mapped_column

from referee.match.rules import Rules
from referee.tournament.rubric import Rubric
from referee_sandbox.intake.making import Making
from referee_server.db.documents import Mishap, RevisionContent, StoredFit, StoredMeanScore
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

Id = Annotated[int, mapped_column(primary_key=True)]
MadeAt = Annotated[float, mapped_column(Double, default=time.time)]
Document = dict[str, Any]
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class _Word(TypeDecorator[StrEnum]):
    """An enum as plain text, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, words: type[StrEnum]) -> None:
        super().__init__()
        self.words = words

    def process_bind_param(self, value: StrEnum | None, dialect: Dialect) -> str | None:
        return None if value is None else self.words(value).value

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self.words(value)


class _StoredRules(TypeDecorator[Rules]):
    impl = JSON
    cache_ok = True

    def process_result_value(self, value: Document | None, dialect: Dialect) -> Rules | None:
        return None if value is None else Rules.from_stored(value)


class _StoredRubric(TypeDecorator[Rubric]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Rubric | None, dialect: Dialect) -> Document | None:
        return None if value is None else asdict(value)

    def process_result_value(self, value: Document | None, dialect: Dialect) -> Rubric | None:
        return None if value is None else Rubric.from_stored(value)


_ENUMS = (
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
_JSON = (
    Document,
    list[Any],
    list[int],
    list[float],
    list[str],
    Making,
    Mishap,
    RevisionContent,
    StoredFit,
    StoredMeanScore,
)


class Base(DeclarativeBase):
    # Named constraints, or a migration could not drop them on SQLite.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        Rules: _StoredRules(none_as_null=True),
        Rubric: _StoredRubric(none_as_null=True),
        **{words: _Word(words) for words in _ENUMS},
        **dict.fromkeys(_JSON, JSON(none_as_null=True)),
    }
