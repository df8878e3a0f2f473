import re
import unicodedata

from referee.basics.text import printable


class Refused(Exception):
    """A request that can't be granted. The message is for the person who made it."""

    def __init__(
        self,
        message: str,
        status: int = 422,
        field: str | None = None,
        details: dict[str, object] | None = None,
    ) -> None:
        """`details` are further keys for a script's answer."""
        super().__init__(message)
        self.message = message
        self.status = status
        self.field = field
        self.details = details or {}


def one_line(text: str | None, most: int, what: str, field: str | None = None) -> str:
    """Typed text, tidied. It may be empty."""
    text = " ".join(unicodedata.normalize("NFC", text or "").split())
    if len(text) > most:
        raise Refused(f"{what} may have up to {most} characters.", field=field)
    if printable(text) != text:
        raise Refused(f"{what} may not hold control characters.", field=field)
    return text


def folded(name: str) -> str:
    """A key that is equal for names that differ only in case, width or invisible characters."""
    visible = (each for each in name if unicodedata.category(each) != "Cf")
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", "".join(visible)).casefold()).strip()
