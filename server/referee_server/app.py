"""The Flask application."""

from apiflask import APIFlask

from referee_server import api, web
from referee_server.http import context, errors, provider, safety
from referee_server.services.operations.founding import open_site
from referee_server.services.site_settings import setting
from referee_server.settings import Settings


def create_app(settings: Settings) -> APIFlask:
    app = APIFlask(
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
