from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select
from sqlalchemy.orm import Session

PAGE_SIZE = 30


class Page(NamedTuple):
    items: Sequence[Any]
    number: int
    has_more: bool
    start: int = 0


def page_of(db: Session, query: Select[Any], number: int, size: int = PAGE_SIZE) -> Page:
    items = db.scalars(query.offset((number - 1) * size).limit(size + 1)).all()
    return Page(items[:size], number, len(items) > size, (number - 1) * size)


def slice_of(items: Sequence[Any], number: int, size: int = PAGE_SIZE) -> Page:
    start = (number - 1) * size
    return Page(items[start : start + size], number, len(items) > start + size, start)
