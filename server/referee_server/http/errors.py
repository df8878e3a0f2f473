"""Every error as a sentence: in a page for people, and in JSON for scripts."""

import logging

from flask import Flask, g, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from werkzeug.exceptions import HTTPException
from werkzeug.http import HTTP_STATUS_CODES

from referee_sandbox.limits import UPLOAD_MB
from referee_server.db import cause_of, is_disk_full
from referee_server.http import provider
from referee_server.http.context import access, db, is_for_scripts
from referee_server.http.safety import UPLOAD_ENDPOINTS
from referee_server.services.accounts import campus
from referee_server.services.accounts.access import NotShown
from referee_server.services.refusals import Refused

log = logging.getLogger(__name__)
_WORDS = {
    404: "There is nothing at this address.",
    413: "That is more than this form takes.",
    429: "That is too many tries. Wait a few minutes.",
    500: "Something went wrong on the server. It has been logged.",
}


def set_up(app: Flask) -> None:
    app.register_error_handler(
        Refused, lambda error: answer(error.status, error.message, **error.details)
    )
    app.register_error_handler(NotShown, _not_shown)
    app.register_error_handler(HTTPException, _http_error)
    for kind in (OperationalError, PoolTimeout, OSError):
        app.register_error_handler(kind, _host_error)


def answer(status: int, message: str, **details: object) -> ResponseReturnValue:
    if is_for_scripts():
        return (
            jsonify(message=message, **details),
            status,
            {"WWW-Authenticate": "Bearer"} if status == 401 else {},
        )
    if status == 401:
        back = request.full_path.rstrip("?") if request.method == "GET" else None
        return redirect(url_for("accounts.login", next=back))
    g.database_is_down = status >= 500  # so that the page asks it nothing
    title = "Not allowed" if status == 403 else HTTP_STATUS_CODES[status].capitalize()
    return render_template("error.html", title=title, message=message), status


def _not_shown(error: NotShown) -> ResponseReturnValue:
    if is_for_scripts():
        return answer(404, error.message)
    if not (user := access().user):
        return answer(401, error.message)
    can_link = provider.issuer() and not campus.identity_of(db(), user, provider.issuer())
    return render_template("not_shown.html", message=error.message, can_link=can_link), 404


def _http_error(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    if isinstance(error, CSRFError):
        return answer(
            400, "This form has expired, or cookies are off. Go back, reload it and try again."
        )
    if status == 413 and request.endpoint in UPLOAD_ENDPOINTS:
        return answer(413, f"The file is too large: the limit is {UPLOAD_MB} MB.")
    return answer(status, _WORDS.get(status) or error.description or error.name)


def _host_error(error: Exception) -> ResponseReturnValue:
    log.error("%s %s failed: %s", request.method, request.endpoint, cause_of(error))
    if is_disk_full(error):
        return answer(507, "The server's disk is full, so this was not saved. Tell an organiser.")
    return answer(503, "The server can't reach its storage just now. Try again in a moment.")
