import re
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, render_template
from markdown_it import MarkdownIt
from markupsafe import Markup

from referee.games import RuleError, find_game
from referee.viewer.rulebook import rules_of
from referee_server.http.context import access, db
from referee_server.services.refusals import Refused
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


def _fence(renderer: Any, tokens: Sequence[Any], place: int, *rest: Any) -> str:
    """A `cards` block has a line for each picture: cards and words, then `:` and a caption."""
    if tokens[place].info != "cards":
        return str(renderer.fence(tokens, place, *rest))
    lines = (line.partition(":") for line in tokens[place].content.splitlines())
    pictures = [(words.split(), caption.strip()) for words, _, caption in lines]
    return render_template("parts/pictures.html", pictures=pictures)


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MARKDOWN.add_render_rule("fence", _fence)


@blueprint.get("/games/<name>")
def game(name: str) -> str:
    try:
        rules = find_game(name)
    except RuleError as error:
        raise Refused(str(error), 404) from error
    html = re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', _MARKDOWN.render(rules_of(rules)))
    return render_template("game.html", game=rules, rules=Markup(html))
