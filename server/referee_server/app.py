"""The Flask application."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from apiflask import APIFlask
from werkzeug.routing import Rule

from referee_server import api, web
from referee_server.http import context, errors, provider, safety
from referee_server.services.operations.founding import open_site
from referee_server.services.site_settings import setting
from referee_server.settings import Settings


class _Route(Rule):
    def _compile_builder(self, append_unknown: bool = True) -> Callable[..., tuple[str, str]]:
        """Put off until a link to the route is made. For all of them it takes most of a start."""
        compiled = cache(partial(super()._compile_builder, append_unknown))
        return lambda *route, **values: compiled()(*route, **values)


class _App(APIFlask):
    url_rule_class = _Route

    def _register_schema_and_get_ref(
        self, spec: Any, registered_schema_classes: dict[int, str], schema_obj: Any
    ) -> dict[str, str]:
        """APIFlask forgets a schema that it first met inside another, and would add it again."""
        name = self.schema_name_resolver(schema_obj)
        if name in spec.components.schemas:
            registered_schema_classes.setdefault(id(type(schema_obj)), name)
        return super()._register_schema_and_get_ref(spec, registered_schema_classes, schema_obj)


def create_app(settings: Settings) -> APIFlask:
    app = _App(
        "referee_server",
        title="Referee",
        version="1",
        json_errors=False,
        spec_path="/api/v1/openapi.json",
        docs_path=None,  # that page would load from a CDN
    )
    database = open_site(settings)
    with database.session() as db:
        app.secret_key = setting(db, "secret_key")
    context.set_up(app, settings, database)
    safety.set_up(app, settings)
    provider.set_up(app, settings)
    errors.set_up(app)
    api.set_up(app)
    web.set_up(app)
    return app
