"""The viewer as one file that opens offline."""

import base64
import hashlib
import re
from pathlib import Path
from typing import NamedTuple

import orjson

from referee.match.records import SavedGame
from referee.viewer.frames import frames_of

ASSETS = Path(__file__).parent / "assets"
MOST_GAMES = 200
_MODULES = ("dom", "cards", "parts", "table", "timeline", "moves", "chances", "viewer")
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src {style_hash}; script-src {script_hash}">
<title>Replay · Referee</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<main><h1>Replay</h1><div id="viewer"></div>{findings}</main>
<script type="application/json" id="replays">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


class Shown(NamedTuple):
    number: int
    record: SavedGame
    review: dict[str, object] | None = None
    """The coach's."""
    opens_at: int = 0


def embedded(value: object) -> str:
    """JSON that can't end the script element that it stands in."""
    return orjson.dumps(value).decode().replace("<", "\\u003c")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def as_page(games: list[Shown], findings: str = "") -> str:
    """A web page that replays the games. `findings` is HTML, which goes below the viewer."""
    style = "".join((ASSETS / f"{name}.css").read_text("utf-8") for name in ("theme", "table"))
    modules = "".join((ASSETS / f"{name}.js").read_text("utf-8") for name in _MODULES)
    script = re.sub(r"(?m)^import .*\n|^export ", "", modules)
    replays = [
        frames_of(record) | {"number": number, "review": review, "opens_at": opens_at}
        for number, record, review, opens_at in games
    ]
    return _PAGE.format(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=embedded(replays),
        findings=findings,
    )
