"""Times are seconds since 1970, as floats, which both databases keep and compare alike."""

import time
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, Double, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column

Id = Annotated[int, mapped_column(primary_key=True)]
MadeAt = Annotated[float, mapped_column(Double, default=time.time)]
Document = dict[str, Any]
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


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
        Document: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }
