"""The manual, and the games' rules."""

import re
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, render_template, send_file, url_for

from referee.basics.shipped import shipped
from referee.games import RuleError, find_game
from referee.viewer.example_turn import example_turn
from referee.viewer.rulebook import rules_of
from referee_server.services.refusals import Refused
from referee_server.web.markdown import as_page

blueprint = Blueprint("manual", __name__)
FOR_ENTRANTS = {
    "tutorial": ("Tutorial", "From a starter to a bot that beats greedy"),
    "training": ("Training a network", "A bot that learns to beat greedy"),
    "bots": ("Writing a bot", "Files, languages, limits and commands"),
    "protocol": ("The protocol", "What a bot and the referee say to each other"),
    "kit": ("The kit", "Helpers for Python bots"),
    "libraries": ("Libraries", "What a bot can import"),
    "matches": ("Matches", "Comparing bots at home"),
    "coach": ("The coach", "Finding out why a bot loses"),
    "watching": ("Following a contest", "The leaderboard's marks, and a bot's page"),
    "viewer": ("Watching and playing", "The viewer's keys, and playing against a bot"),
    "ratings": ("Ratings", "What the leaderboard's figures mean"),
    "windows": ("Windows", "What differs there"),
}
_TYPES = {".png": "image/png", ".py": "text/plain"}


@cache
def _files() -> dict[str, Path]:
    """By their addresses under /manual, where a page has no suffix."""
    docs = shipped("docs")
    found = (*docs.glob("*.md"), *docs.glob("images/*.png"), *docs.glob("examples/*/*.py"))
    return {path.relative_to(docs).as_posix().removesuffix(".md"): path for path in sorted(found)}


def _title(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ").replace("`", "")


def _address_of(link: str) -> str | None:
    if re.match(r"#|https?://|mailto:", link):
        return link
    if link.startswith("../README.md"):
        return url_for("manual.index")
    path, mark, anchor = link.partition("#")
    name = path.removesuffix(".md")
    return url_for("manual.page", page=name) + mark + anchor if name in _files() else None


@blueprint.get("/manual")
def index() -> str:
    others = {
        name: _title(path)
        for name, path in _files().items()
        if path.suffix == ".md" and name not in FOR_ENTRANTS
    }
    return render_template("manual/index.html", others=others)


@blueprint.get("/manual/<path:page>")
def page(page: str) -> str | Response:
    if not (path := _files().get(page.removesuffix(".md"))):
        raise Refused("The manual has no such page.", 404)
    if path.suffix != ".md":
        return send_file(path, _TYPES[path.suffix])
    text = as_page(path.read_text(encoding="utf-8"), _address_of)
    return render_template("manual/page.html", title=_title(path), text=text)


@blueprint.get("/games/<name>")
def game(name: str) -> str:
    try:
        rules = find_game(name)
    except RuleError as error:
        raise Refused(str(error), 404) from error
    # The example goes after the first paragraph, unless that is inside something else.
    text = as_page(rules_of(rules), _address_of)
    found = re.match(r"(?s)<h1.*?</h1>\s*(<p>.*?</p>)?", text)
    cut = found.end() if found else 0
    return render_template(
        "manual/rules.html",
        game=rules.name,
        opening=text[:cut],
        turn=example_turn(rules),
        rest=text[cut:],
    )
