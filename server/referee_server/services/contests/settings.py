"""What a contest's settings may be, whether they come from the form or from the API."""

from collections.abc import Mapping
from typing import Any

from referee.basics.text import printable
from referee.games import RuleError, find_game
from referee.games.options import spell
from referee.match.broken_rules import BrokenRules
from referee.match.rules import MOST_MEMORY_MB, MOST_MS, Rules
from referee_sandbox.packages.listing import BadPackageList, read_packages
from referee_server.services.contests.rubrics import tidied_rubric
from referee_server.services.refusals import Refused, one_line

RANGES: dict[str, tuple[float, float]] = {
    "players": (2, 64),
    "move_ms": (1, MOST_MS),
    "reserve_ms": (0, MOST_MS),
    "memory_mb": (32, MOST_MEMORY_MB),
    "bots_each": (1, 1000),
    "team_size": (1, 100),
    "uploads_a_day": (1, 100_000),
    "challenges_a_day": (0, 100_000),
    "disk_mb": (1, 10**7),
    "ladder_games": (1, 10**9),
    "ladder_hours": (0.001, 10_000),
    "final_games": (1, 10**9),
    "final_hours": (0.001, 10_000),
    "grading_games": (0, 100_000),
    "prize_places": (1, 100),
}
LONGEST_DESCRIPTION = 100_000
LIMITS = ("move_ms", "reserve_ms", "memory_mb")


def read_rules(given: Mapping[str, Any], present: Rules | None = None) -> Rules:
    """Rules from typed values, of which only the game is needed. A refusal names the field.

    Settings that are as they were give the `present` rules, whatever has become of the game.
    """
    if present and _as_typed(given) == _as_typed(present.settings):
        return present
    field = "game"
    try:
        game = find_game(given["game"])
        field = "options"
        options = game.read_options(given.get("options") or {})
        field = "players"
        players = given.get("players")
        if present and present.game != game.name and players == present.players:
            players = players if players in game.table_sizes else None  # left from the other game
        game.check_size(players or game.usual_size)
        field = "game"
        limits = {name: given[name] for name in LIMITS if name in given}
        rules = Rules.checked(game.name, options, players, **limits)
    except (RuleError, BrokenRules) as error:
        raise Refused(str(error), field=field) from error
    return present if present and rules.settings == present.settings else rules


def _as_typed(settings: Mapping[str, Any]) -> dict[str, Any]:
    options = settings.get("options") or {}
    return {**settings, "options": {name: spell(value) for name, value in options.items()}}


def changed_rules(rules: Rules, given: Mapping[str, Any]) -> Rules:
    """The rules with those changes. Another game brings its own options and seats.

    An option that is given as None goes back to its default.
    """
    if given.get("game", rules.game).strip().lower() != rules.game.lower():
        return read_rules({name: getattr(rules, name) for name in LIMITS} | dict(given))
    merged = {**rules.options, **given.get("options", {})}
    options = {name: value for name, value in merged.items() if value is not None}
    return read_rules({**rules.settings, **given, "options": options}, rules)


def tidied(columns: Mapping[str, Any]) -> dict[str, Any]:
    tidy = dict(columns)
    if "title" in tidy:
        tidy["title"] = one_line(tidy["title"], 100, "A title", "title")
        if not tidy["title"]:
            raise Refused("Give it a title.", field="title")
    if "description" in tidy:
        tidy["description"] = printable(tidy["description"] or "").strip()
    if tidy.get("rubric") is not None:
        tidy["rubric"] = tidied_rubric(tidy["rubric"])
    if "languages" in tidy:
        tidy["languages"] = tidy["languages"] or None
    if "packages" in tidy:
        tidy["packages"] = _packages(tidy["packages"] or "")
    return tidy


def _packages(given: str | list[str]) -> list[str]:
    try:
        return read_packages(given if isinstance(given, str) else "\n".join(given))
    except BadPackageList as error:
        raise Refused(str(error), field="packages") from error
