from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

from apiflask import APIBlueprint

_View = TypeVar("_View", bound=Callable[..., Any])


class _Decorator(Protocol):
    def __call__(self, view: _View, /) -> _View: ...


class _Routes(Protocol):
    """Flask's own types don't allow a view to return what a schema will dump."""

    get: Callable[..., _Decorator]
    post: Callable[..., _Decorator]
    delete: Callable[..., _Decorator]
    input: Callable[..., _Decorator]
    output: Callable[..., _Decorator]
    doc: Callable[..., _Decorator]


blueprint = APIBlueprint("api", __name__, url_prefix="/api/v1", tag="Referee")
api = cast(_Routes, blueprint)
needs_token = api.doc(security="token")
