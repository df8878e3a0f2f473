"""What the HTTP server knows of how a request arrived. It has read all of it before we start."""

import time

from flask import request

from referee_server.db import now
from referee_server.http.context import db

ARRIVED_AT = "referee.arrived_at"
CUT_OFF_BY = "referee.cut_off_by"


def arrival_time() -> float:
    """When its last byte came, on the database's clock, however long it has waited since."""
    moment = now(db())
    if arrived_at := request.environ.get(ARRIVED_AT):
        moment -= time.monotonic() - arrived_at
    return moment


def require_whole_body() -> None:
    if cause := request.environ.get(CUT_OFF_BY):
        raise cause
