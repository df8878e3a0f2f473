"""A program that reads a workbook on its input, and prints its visible sheets as JSON.

The library makes room for every cell up to the farthest one, and ends its process if it can't.
So one stray cell in a far corner would stop the site, if this were not a process of its own.
"""

import io
import json
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_MOST_MEMORY = 512 * 2**20
_MOST_CELLS = 1_000_000


def _as_text(cell: object) -> str:
    """A workbook keeps a whole number, such as an id, as a fraction."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _sheets(content: bytes) -> dict[str, list[list[str]]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {}
    cells = 0
    for each in book.sheets_metadata:
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(each.name)
            last_row, last_column = sheet.end or (0, 0)
            cells += (last_row + 1) * (last_column + 1)
            if cells > _MOST_CELLS:
                raise MemoryError
            rows = sheet.to_python(skip_empty_area=False)
            sheets[each.name] = [list(map(_as_text, row)) for row in rows]
    return sheets


if __name__ == "__main__":
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(_sheets(sys.stdin.buffer.read()), sys.stdout)
