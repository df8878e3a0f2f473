"""Blueprints whose every page is for organisers, or for a contest's staff."""

from collections.abc import Callable

from apiflask import APIBlueprint
from flask import Blueprint

from referee_server.http.context import access, contest_of_request


def for_organisers(name: str, prefix: str | None = None) -> Blueprint:
    return _guarded(name, prefix, lambda: access().organiser())


def for_staff(name: str, prefix: str | None = None) -> Blueprint:
    """Each of its addresses names a contest, by its `slug` or by a bot's `number`."""
    return _guarded(name, prefix, lambda: access().staff(contest_of_request()))


def for_owners(name: str, prefix: str | None = None) -> Blueprint:
    """The same, for what assistants may not do."""
    return _guarded(name, prefix, lambda: access().owner(contest_of_request()))


def for_any_staff(name: str, prefix: str | None = None) -> Blueprint:
    """Its pages must themselves keep to the contests of whoever asks."""
    return _guarded(name, prefix, lambda: access().any_staff())


def _guarded(name: str, prefix: str | None, require: Callable[[], object]) -> Blueprint:
    # APIFlask can only describe an app whose guarded blueprints are of its own kind.
    guarded = APIBlueprint(name, __name__, url_prefix=prefix, enable_openapi=False)

    @guarded.before_request
    def guard() -> None:
        require()

    return guarded
