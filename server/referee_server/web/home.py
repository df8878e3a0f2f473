from flask import Blueprint, render_template

from referee_server.http.context import access, db
from referee_server.services.site_settings import is_sign_up_open
from referee_server.services.stages import revisions
from referee_server.services.stages.leaderboards import leaderboard

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def index() -> str:
    contests = access().contests()
    boards = [(each, leaderboard(db(), each)) for each in contests if not each.is_archived]
    finals = {each.id: revisions.latest(db(), each, published=True) for each, _ in boards}
    return render_template(
        "home.html",
        boards=boards,
        archived=[each for each in contests if each.is_archived],
        finals=finals,
        is_sign_up_open=is_sign_up_open(db()),
    )
