"""Why something can't be shown or played, in words that anyone may read."""

import re

from referee.basics.text import printable, shortened

# A path may have spaces in it, so the rest of the line goes with it.
_FROM_A_PATH_ON = re.compile(r"""[\s:(]*['"]?(?<![\w/<])(?:[A-Za-z]:\\|~?/)\S.*""")
_LONGEST = 400


def public_reason(error: object) -> str:
    """The first line of an error, up to any path of this machine, with no full stop."""
    line = printable(str(error)).partition("\n")[0]
    return shortened(_FROM_A_PATH_ON.sub("", line[: 2 * _LONGEST]).rstrip(".: "), _LONGEST)
