"""Blueprints whose every page is for organisers."""

from apiflask import APIBlueprint
from flask import Blueprint

from referee_server.http.context import access


def for_organisers(name: str, prefix: str | None = None) -> Blueprint:
    # APIFlask can only describe an app whose guarded blueprints are of its own kind.
    guarded = APIBlueprint(name, __name__, url_prefix=prefix, enable_openapi=False)

    @guarded.before_request
    def guard() -> None:
        access().organiser()

    return guarded
