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
_STYLES = ("theme", "cards", "table", "viewer")
# They are joined into one script, so no two may give a name to different things.
_MODULES = """
    dom art cards parts matching motion seating table timeline remarks chances screen move-list
    controls viewer
""".split()  # noqa: SIM905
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
<main>
<div class="viewer-heading"><h1>Replay</h1>{to_findings}</div>
<div id="viewer"></div>
<div class="below-viewer lessons">{findings}</div>
</main>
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
    no_chart: str = ""
    """How to get the chart, if it has none."""


def embedded(value: object) -> str:
    """JSON that can't end the script element that it stands in."""
    return orjson.dumps(value).decode().replace("<", "\\u003c")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def as_page(games: list[Shown], findings: str = "") -> str:
    """A web page that replays the games. `findings` is HTML, which goes below the viewer."""
    styles = "".join((ASSETS / f"{name}.css").read_text("utf-8") for name in _STYLES)
    style = re.sub(r"(?m)^@import .*\n", "", styles)
    modules = "".join((ASSETS / f"{name}.js").read_text("utf-8") for name in _MODULES)
    script = re.sub(r"(?m)^import .*\n|^export ", "", modules)
    replays = [
        frames_of(record)
        | {"number": number, "review": review, "opens_at": opens_at, "no_chart": no_chart}
        for number, record, review, opens_at, no_chart in games
    ]
    return _PAGE.format(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=embedded(replays),
        findings=findings,
        to_findings="<p>The coach's findings are below the table.</p>" if findings else "",
    )
