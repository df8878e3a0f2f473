"""The HTTP API. Its OpenAPI description is made from these routes and schemas."""

from collections.abc import Iterator
from importlib import import_module

from apiflask import APIFlask, HTTPError
from flask.typing import ResponseReturnValue

from referee_server.api import operations
from referee_server.api.blueprint import blueprint
from referee_server.http import errors
from referee_server.http.safety import csrf

for _subject in (
    "accounts",
    "contests",
    "bots",
    "matches",
    "tables",
    "organising",
    "roster",
    "teamwork",
    "grades",
    "announcements",
    "similar",
    "coaching",
    "cups",
):
    import_module(f"{__name__}.{_subject}")


def set_up(app: APIFlask) -> None:
    app.config["SECURITY_SCHEMES"] = {"token": {"type": "http", "scheme": "bearer"}}
    app.config["SERVERS"] = [{"url": "/"}]
    app.config["DESCRIPTION"] = "Errors are JSON with a `message`. Times are seconds since 1970."
    app.schema_name_resolver = lambda schema: type(schema).__name__.removesuffix("Schema")
    app.register_error_handler(HTTPError, _invalid)
    csrf.exempt(blueprint)
    app.register_blueprint(blueprint)
    app.register_blueprint(operations.blueprint)


def _problems(detail: object, path: tuple[str, ...] = ()) -> Iterator[str]:
    """A sentence for each field that is wrong, however deep it lies."""
    if isinstance(detail, dict):
        for field, inner in detail.items():
            yield from _problems(inner, (*path, str(field)))
    elif isinstance(detail, list):
        field = ".".join(each for each in path[1:] if each != "_schema") or "The request"
        yield f"{field}: {' '.join(map(str, detail))}"


def _invalid(error: HTTPError) -> ResponseReturnValue:
    problems = " ".join(_problems(error.detail))[:1000]
    return errors.answer(error.status_code, problems or str(error.message))
