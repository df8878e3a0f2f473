"""Names that others see: of users, teams and bots. None may be blank, or pass for another."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from referee_server.services.refusals import Refused, one_line

# What Unicode draws as nothing, beyond its format characters, and the blank Braille pattern.
_UNSEEN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U0001d159\U000e0000-\U000e0fff]"
)
_DOT_ON_A_DOT = re.compile("(?<=[ij])\u0307+")


@cache
def _prototypes() -> dict[int, str]:
    """For each confusable character, the one text that stands for all that look like it."""
    from confusable_homoglyphs.confusables import confusables_data  # a megabyte, seldom needed

    # The library lists each pair both ways round, and wraps right-to-left letters in marks.
    alike = {
        text.strip("\u200e"): [each["c"].strip("\u200e") for each in others]
        for text, others in confusables_data.items()
    }
    return {
        ord(text): max(text, others[0], key=lambda each: (len(alike[each]), len(each), each))
        for text, others in alike.items()
        if len(text) == len(others) == 1
    }


def _visible(name: str) -> str:
    shown = (each for each in _UNSEEN.sub("", name) if unicodedata.category(each) != "Cf")
    return "".join("".join(shown).split())


def _skeleton(text: str) -> str:
    plain = unicodedata.normalize("NFD", text).translate(_prototypes())
    return _DOT_ON_A_DOT.sub("", unicodedata.normalize("NFKD", plain))


@lru_cache(maxsize=50_000)
def _looks(name: str) -> tuple[str, str]:
    """How it reads as it is written, where I passes for l but not for L, and in small letters."""
    shown = _visible(name)
    written = "L".join(_skeleton(part.casefold()) for part in _skeleton(shown).split("L"))
    small = _skeleton(unicodedata.normalize("NFKC", shown).casefold()).casefold()
    return written, small


def look_alike(name: str, others: Iterable[str | None]) -> str | None:
    """The first of the others that a reader could take the name for."""
    written, small = _looks(name)
    for other in filter(None, others):
        if written == _looks(other)[0] or small == _looks(other)[1]:
            return other
    return None


def is_blank(name: str) -> bool:
    return not any(unicodedata.category(each)[0] in "LNPS" for each in _visible(name))


def tidy_name(typed: str | None, most: int, what: str, field: str) -> str:
    name = one_line(typed, most, what, field)
    if is_blank(name):
        raise Refused(f"{what} can't be blank.", field=field)
    return name


def require_distinct(name: str, others: Iterable[str | None], field: str) -> None:
    if other := look_alike(name, others):
        raise Refused(f"The name {name} looks too much like {other}, which is taken.", 409, field)
