"""Names that Windows can't give to files. It would mistake them for others, or for devices."""

import re
from collections.abc import Iterable

from referee.basics.errors import BadBot

_FORBIDDEN = re.compile(
    r'[<>:"|?*\0-\x1f]|[. ]\Z|\A(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|\Z)',
    re.IGNORECASE,
)


def require_windows_names(paths: Iterable[tuple[str, ...]]) -> None:
    spellings: dict[str, str] = {}
    for parts in paths:
        for depth, part in enumerate(parts, 1):
            path = "/".join(parts[:depth])
            if _FORBIDDEN.search(part):
                raise BadBot(f"Windows doesn't allow the name {path!r}. Rename it or leave it out.")
            if (other := spellings.setdefault(path.lower(), path)) != path:
                raise BadBot(
                    f"{other!r} and {path!r} differ only in their capitals, so Windows can't keep"
                    " both. Rename one."
                )
