"""Rows as a CSV file that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence

SUBMISSIONS_LIST = "referee-submissions.csv"
"""In a site's zip of submissions, it says whose each folder is."""


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    # Excel takes UTF-8 for what it is only after a byte-order mark, which scripts trip over.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")
