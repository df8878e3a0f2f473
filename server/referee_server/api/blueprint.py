from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar, cast

from apiflask import APIBlueprint
from flask import request

from referee_server.http.context import access, contest_of_request
from referee_server.services.refusals import Refused

_Handler = TypeVar("_Handler", bound=Callable[..., Any])


class _Decorator(Protocol):
    def __call__(self, view: _Handler, /) -> _Handler: ...


class _Routes(Protocol):
    """Flask's own types don't allow a view to return what a schema will dump."""

    get: Callable[..., _Decorator]
    post: Callable[..., _Decorator]
    patch: Callable[..., _Decorator]
    delete: Callable[..., _Decorator]
    input: Callable[..., _Decorator]
    output: Callable[..., _Decorator]
    doc: Callable[..., _Decorator]


blueprint = APIBlueprint("api", __name__, url_prefix="/api/v1", tag="Referee")
api = cast(_Routes, blueprint)
needs_token = api.doc(security="token")


_WITH_A_PREVIEW = ("api.change_contest", "api.extend", "api.bring_roster")


@blueprint.before_request
def _refuse_missing_preview() -> None:
    """Whoever asks for a preview expects that nothing will change."""
    is_change = request.method not in ("GET", "HEAD")
    if is_change and "preview" in request.args and request.endpoint not in _WITH_A_PREVIEW:
        raise Refused("This request has no preview, so nothing was done.")


def _guard(require: Callable[[], object]) -> _Decorator:
    """Put a guard above `api.input`, so that nobody else is told what a request should hold."""

    def decorate(view: _Handler) -> _Handler:
        @wraps(view)
        def guarded(*arguments: Any, **named: Any) -> Any:
            require()
            return view(*arguments, **named)

        return needs_token(cast(_Handler, guarded))

    return decorate


for_founders = _guard(lambda: access().founder())
for_staff = _guard(lambda: access().staff(contest_of_request()))
for_owners = _guard(lambda: access().owner(contest_of_request()))
