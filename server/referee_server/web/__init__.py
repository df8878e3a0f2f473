"""The pages: a blueprint for each subject."""

from importlib import import_module

from flask import Blueprint, Flask

from referee.viewer.page import ASSETS
from referee_server.web import templating

_SUBJECTS = """
    home avatars accounts joining campus contests uploads bots matches tables finals own_teams
    watching
    organise.overview organise.people organise.status organise.settings organise.entrants
    organise.roster
    organise.house organise.teamwork organise.staff organise.disqualifying organise.retiring
    organise.rubric organise.grades
    manual starting organise.announcing
    source organise.similar coaching
    organise.dashboard organise.gradebooks
    evening organise.cups
"""


def set_up(app: Flask) -> None:
    for subject in _SUBJECTS.split():
        app.register_blueprint(import_module(f"{__name__}.{subject}").blueprint)
    app.register_blueprint(
        Blueprint("viewer", __name__, static_folder=ASSETS, static_url_path="/viewer")
    )
    templating.set_up(app)
