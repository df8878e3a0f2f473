"""The pages: a blueprint for each subject."""

from importlib import import_module

from flask import Blueprint, Flask

from referee.viewer.page import ASSETS
from referee_server.web import templating

_FOR_EVERYONE = """
    accounts avatars bots campus coaching contests evening finals home joining manual matches
    own_teams source starting tables uploads watching
"""
_FOR_STAFF = """
    announcing cups dashboard disqualifying entrants gradebooks grades house overview people
    retiring roster rubric settings similar staff status teamwork
"""


def set_up(app: Flask) -> None:
    for subject in [*_FOR_EVERYONE.split(), *(f"organise.{each}" for each in _FOR_STAFF.split())]:
        app.register_blueprint(import_module(f"{__name__}.{subject}").blueprint)
    app.register_blueprint(
        Blueprint("viewer", __name__, static_folder=ASSETS, static_url_path="/viewer")
    )
    templating.set_up(app)
