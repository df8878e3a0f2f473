"""The HTTP API. Its OpenAPI description is made from these routes and schemas."""

from importlib import import_module

from apiflask import APIFlask, HTTPError
from flask.typing import ResponseReturnValue

from referee_server.api import operations
from referee_server.api.blueprint import blueprint
from referee_server.http import errors
from referee_server.http.safety import csrf

for _subject in ("accounts", "contests", "bots", "matches", "tables"):
    import_module(f"{__name__}.{_subject}")


def set_up(app: APIFlask) -> None:
    app.config["SECURITY_SCHEMES"] = {"token": {"type": "http", "scheme": "bearer"}}
    app.config["SERVERS"] = [{"url": "/"}]
    app.config["DESCRIPTION"] = "Errors are JSON with a `message`. Times are seconds since 1970."
    app.register_error_handler(HTTPError, _invalid)
    csrf.exempt(blueprint)
    app.register_blueprint(blueprint)
    app.register_blueprint(operations.blueprint)


def _invalid(error: HTTPError) -> ResponseReturnValue:
    places = error.detail.values() if isinstance(error.detail, dict) else ()
    problems = [
        f"{field}: {' '.join(why) if isinstance(why, list) else 'Not valid.'}"
        for fields in places
        if isinstance(fields, dict)
        for field, why in fields.items()
    ]
    return errors.answer(error.status_code, " ".join(problems)[:1000] or str(error.message))
