"""What a contest's settings may be, whether they come from the form or from the API."""

from collections.abc import Mapping
from typing import Any

from referee.basics.text import printable
from referee.games import RuleError, find_game
from referee.match.rules import MOST_MEMORY_MB, MOST_MS, Rules
from referee_server.services.refusals import Refused, one_line

RANGES: dict[str, tuple[float, float]] = {
    "players": (2, 64),
    "move_ms": (1, MOST_MS),
    "reserve_ms": (0, MOST_MS),
    "memory_mb": (32, MOST_MEMORY_MB),
    "bots_each": (1, 1000),
    "uploads_a_day": (1, 100_000),
    "challenges_a_day": (0, 100_000),
    "disk_mb": (1, 10**7),
    "ladder_games": (1, 10**9),
    "ladder_hours": (0.001, 10_000),
    "final_games": (1, 10**9),
    "final_hours": (0.001, 10_000),
    "grading_games": (0, 100_000),
}
LONGEST_DESCRIPTION = 4000
LIMITS = ("move_ms", "reserve_ms", "memory_mb")


def read_rules(given: Mapping[str, Any]) -> Rules:
    """Rules from typed values, of which only the game is needed. A refusal names the field."""
    field = "game"
    try:
        game = find_game(given["game"])
        field = "options"
        options = game.read_options(given.get("options") or {})
        field = "players"
        limits = {name: given[name] for name in LIMITS if name in given}
        return Rules.checked(game.name, options, given.get("players"), **limits)
    except RuleError as error:
        raise Refused(str(error), field=field) from error


def changed_rules(rules: Rules, given: Mapping[str, Any]) -> Rules:
    """The rules with those changes. Another game brings its own options and seats."""
    if given.get("game", rules.game).strip().lower() != rules.game:
        return read_rules({name: getattr(rules, name) for name in LIMITS} | dict(given))
    options = {**rules.options, **given.get("options", {})}
    return read_rules({**rules.settings, **given, "options": options})


def tidied(columns: Mapping[str, Any]) -> dict[str, Any]:
    tidy = dict(columns)
    if "title" in tidy:
        tidy["title"] = one_line(tidy["title"], 100, "A title", "title")
        if not tidy["title"]:
            raise Refused("Give it a title.", field="title")
    if "description" in tidy:
        tidy["description"] = printable(tidy["description"] or "").strip()
    if "languages" in tidy:
        tidy["languages"] = tidy["languages"] or None
    return tidy
