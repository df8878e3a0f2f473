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
    "environments": ("Environments", "Every game for PettingZoo and Gymnasium, and as numbers"),
    "matches": ("Matches", "Comparing bots at home"),
    "coach": ("The coach", "Finding out why a bot loses"),
    "watching": ("Following a contest", "The leaderboard's marks, and a bot's page"),
    "viewer": ("Watching and playing", "The viewer's keys, and playing against a bot"),
    "ratings": ("Ratings", "What the leaderboard's figures mean"),
    "windows": ("Windows", "What differs there"),
}
_FOR_TEACHERS = {
    "contests": ("Running a contest", "The steps in order, staff, the final, and the API"),
    "assignments": ("Setting an assignment", "A contest's front page, and what students are given"),
    "rosters": ("Rosters and teams", "Bringing in a class list, and teams that students form"),
    "rubric": ("Points and the rubric", "Thresholds, late days, milestones and overrides"),
    "gradebooks": ("Dashboard and gradebooks", "Seeing who is behind, and handing in the grades"),
    "similar": ("Reading code", "What was handed in, and which of it is alike"),
    "teamwork": ("Teamwork", "Finding bots that lose on purpose to help a friend"),
    "cup": ("A cup and its evening", "A knock-out, revealed on a projector and on phones"),
    "methods": ("Methods", "How the ratings are worked out, and who plays whom"),
}
_FOR_OPERATORS = {
    "deploying": ("Deploying", "Settings, Compose, HTTPS, backups and monitoring"),
    "accounts": ("Accounts", "Campus login, lost passwords, and suspending or erasing a user"),
    "security": ("Security", "What the sandbox promises"),
    "performance": ("Performance", "Every measured figure, with its method"),
}
_FOR_DEVELOPERS = {
    "games": ("New games", "Games as plug-ins, with Hearts and Spades as examples"),
    "openspiel": ("OpenSpiel's games", "Games that need no code"),
    "architecture": ("Architecture", "Referee's design, and working on it"),
}
_SECTIONS = {
    "For entrants": FOR_ENTRANTS,
    "The games": {"battle": ("Battle", "Its rules"), "durak": ("Durak", "Its rules")},
    "For teachers and organisers": _FOR_TEACHERS,
    "For operators": _FOR_OPERATORS,
    "For game authors and developers": _FOR_DEVELOPERS,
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
    return render_template("manual/index.html", sections=_SECTIONS)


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
