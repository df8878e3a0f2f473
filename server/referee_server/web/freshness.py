"""A page that keeps itself up to date is drawn again only if something has changed."""

import hashlib
import time
from collections.abc import Sequence

from flask import Response, abort, g, request

from referee_server.db import Contest
from referee_server.http.context import db
from referee_server.services.stages import leaderboards

_MOST_SECONDS = 60
"""Whatever the ladders do, clocks and notices are brought up to date this often."""


def skip_if_unchanged(contests: Sequence[Contest]) -> None:
    """Answers 304 if their ladders are as the asker last saw them. Else it sets `g.stamp`."""
    states = [leaderboards.state_of(db(), each) for each in contests]
    period = int(time.time() // _MOST_SECONDS)
    g.stamp = hashlib.sha256(repr((states, period)).encode()).hexdigest()[:16]
    if request.if_none_match.contains_weak(g.stamp):
        abort(Response(status=304))
