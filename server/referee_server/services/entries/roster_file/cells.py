"""What a cell's text looks like."""

import re
import unicodedata

_ADDRESS = r"[^@\s,;<>:\"]+@[^@\s,;<>]+"
_NAME_AND_ADDRESS = re.compile(
    rf"(?:([^@<>\t;|]*?)\s*<|([^@<>\t;|,]*) )?(?:mailto:)?({_ADDRESS})>?"
)
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv|phd)\.?", re.IGNORECASE)
_LONGEST_ADDRESS = 360


def name_and_address(cell: str) -> tuple[str, str]:
    """Of an address alone, or of `Ann Ash <ann@example.edu>`. Both are empty for anything else."""
    could_be = "@" in cell and len(cell) <= _LONGEST_ADDRESS
    if could_be and (found := _NAME_AND_ADDRESS.fullmatch(cell)):
        return (found[1] or found[2] or "").strip('" '), found[3]
    return "", ""


def address_in(cell: str) -> str:
    return name_and_address(cell)[1]


def is_like_an_id(cell: str) -> bool:
    is_year = re.fullmatch(r"(19|20)\d\d", cell)
    return not is_year and bool(re.fullmatch(r"#?[A-Za-z]{0,4}-?\d{3,12}[A-Za-z]{0,2}", cell))


def is_like_a_name(cell: str) -> bool:
    return bool(re.search(r"[^\W\d_]", cell)) and not re.search(r"[\d@_/:=#%]", cell)


def in_spoken_order(name: str) -> str:
    """`Ash, Ann` is Ann Ash."""
    last, *rest = (part.strip() for part in name.split(","))
    suffixes = [part for part in rest if _SUFFIX.fullmatch(part)]
    given = [part for part in rest if part not in suffixes]
    return " ".join([*given, last, *suffixes]).strip() if len(given) == 1 else name


def bare_letters(text: str) -> str:
    """Its letters and digits, small and without accents."""
    apart = unicodedata.normalize("NFD", text[:100].casefold())
    return unicodedata.normalize("NFC", "".join(filter(str.isalnum, apart)))
