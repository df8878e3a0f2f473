"""Which rules a game's code gives. Results keep this, so they outlast the code and any change."""

import inspect
import io
import json
import math
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from referee.games import Game, Options, RuleError
from referee.games.dealing import score_range_of, teams_of
from referee.games.options import Value
from referee.games.points import Teams
from referee.games.registry import is_plug_in, plug_ins
from referee.match.broken_rules import BrokenRules, blamed_on
from referee.match.fingerprint import Findings, examine
from referee.match.scoring import Scale

OWN_CHANCE = (
    "The same deck and the same moves must always give the same game. Take all luck from the deck"
    " or from `self.chance`, never from the `random` module or the clock, and sort a set before"
    " its order matters."
)
_WIDEST_RANGE = 1e10
"""In typical spreads of the scores. Past it, differences would be lost in rounding."""
_STDOUT_LOCK = threading.Lock()
"""All threads share stdout. If two redirected it at once, it might never be put back."""


@dataclass(frozen=True)
class Edition:
    """A game's rules at one table size and with one set of options."""

    version: int = 1
    fingerprint: str = ""
    """Empty for what release 0.1.0 stored."""
    teams: Teams = ()
    """Empty if each seat plays alone."""
    scale: Scale | None = None
    """None unless it is a game of points."""

    def teams_at(self, players: int) -> Teams:
        return self.teams or [[seat] for seat in range(players)]

    def agrees_with(self, other: "Edition") -> bool:
        """Whether games under the two may be rated together."""
        fingerprints = {self.fingerprint, other.fingerprint} - {""}
        ranges = {each.scale and (each.scale.low, each.scale.high) for each in (self, other)}
        is_alike = (self.version, self.teams) == (other.version, other.teams)
        return is_alike and len(fingerprints) <= 1 and len(ranges) == 1

    @property
    def label(self) -> str:
        return f"version {self.version}" + f", {self.fingerprint}" * bool(self.fingerprint)

    def as_json(self) -> dict[str, Any]:
        fields = vars(self) | {"scale": self.scale and vars(self.scale)}
        return {name: value for name, value in fields.items() if value or name == "version"}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """Raises ValueError, TypeError or KeyError if a field has the wrong shape."""
        scale = None
        if given := fields.get("scale"):
            low, high, mean, spread = (
                float(given[name]) for name in ("low", "high", "mean", "spread")
            )
            if not (low < high and spread > 0 and math.isfinite(high - low + mean + spread)):
                raise ValueError(given)
            scale = Scale(low, high, str(given["unit"]), mean, spread)
        teams = tuple(tuple(map(int, team)) for team in fields.get("teams") or ())
        fingerprint = str(fields.get("fingerprint") or "")
        # Results from elsewhere have no fingerprint, and may mean something else by `version`.
        return cls(int(fields.get("version", 1)) if fingerprint else 1, fingerprint, teams, scale)


def edition_of(rules: type[Game], players: int, options: Options) -> Edition:
    """Raises RuleError if the game can't be rated, and BrokenRules if it can't even be played."""
    found = _edition_or_error(rules, players, tuple(options.items()))
    if isinstance(found, Exception):
        raise type(found)(*found.args)
    return found


@cache
def _edition_or_error(
    rules: type[Game], players: int, options: tuple[tuple[str, Value], ...]
) -> Edition | RuleError | BrokenRules:
    try:
        return _worked_out(rules, players, dict(options))
    except (RuleError, BrokenRules) as error:
        return error


def _worked_out(rules: type[Game], players: int, options: Options) -> Edition:
    _require_class_methods(rules)
    with blamed_on(rules.name, but_not=RuleError):  # options may not fit the table's size
        teams = teams_of(rules, players)
        limits = score_range_of(rules, players, options)
        low, high = map(float, limits or (0, 1))
    seats = sorted(seat for team in teams for seat in team)
    if seats != list(range(players)) or len(teams) < 2 or not all(teams):
        raise RuleError(
            f"{rules.name} can't be rated: its teams at {players} seats are {teams}. Each seat must"
            " be in exactly one team, and there must be two teams or more."
        )
    if not (low < high and math.isfinite(high - low)):
        raise RuleError(
            f"{rules.name} can't be rated: its score_range is {limits}, and must be two finite"
            " numbers, the lower first."
        )
    findings = _confirmed_findings(rules, players, options)
    if findings.flaw:
        raise RuleError(f"{rules.name} can't be rated: {findings.flaw}.")
    spread = findings.spread or (high - low) / 2
    if high - low > _WIDEST_RANGE * spread:
        raise RuleError(
            f"{rules.name} can't be rated: its score_range is far wider than its scores."
        )
    return Edition(
        version=rules.version if isinstance(rules.version, int) else 1,
        fingerprint=findings.fingerprint,
        teams=tuple(map(tuple, teams)) if len(teams) < players else (),
        scale=Scale(low, high, str(rules.unit), findings.mean, spread) if limits else None,
    )


def _require_class_methods(rules: type[Game]) -> None:
    """Such a method would be ignored. One with other parameters is a plug-in's own business."""
    for name in ("score_range", "teams", "move_values"):
        own = inspect.getattr_static(rules, name)
        wanted = len(inspect.signature(getattr(Game, name)).parameters) + 1
        if inspect.isfunction(own) and len(inspect.signature(own).parameters) == wanted:
            raise RuleError(f"In {rules.name}, `{name}` must have @classmethod above it.")


def _confirmed_findings(rules: type[Game], players: int, options: Options) -> Findings:
    """A plug-in is examined twice. Another process also has another order in its sets."""
    plug_in = plug_ins().get(rules.name.lower()) if is_plug_in(rules) else None
    if not plug_in:
        return _findings(rules, players, options)
    request = json.dumps([plug_in.address, players, options, sys.path])
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "referee.match.second_opinion", request],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as other:
        try:
            findings = _findings(rules, players, options)
        finally:
            printed = other.communicate()[0].decode(errors="replace")
    if other.returncode:
        raise BrokenRules(f"{rules.name} could not be tried in a new process:\n{printed[-2000:]}")
    fingerprint, foreign = json.loads(printed.splitlines()[-1])
    if foreign:
        raise RuleError(
            f"{rules.name} imports {', '.join(foreign)}, which bots don't have. A plug-in may"
            " import only its own package, the standard library, numpy and referee.games."
        )
    if fingerprint != findings.fingerprint:
        raise RuleError(
            f"{rules.name} can't be rated, because its rules use chance of their own. {OWN_CHANCE}"
        )
    return findings


def _findings(rules: type[Game], players: int, options: Options) -> Findings:
    authors_prints = io.StringIO()
    with blamed_on(rules.name), _STDOUT_LOCK, redirect_stdout(authors_prints):
        findings = examine(rules, players, options)
        if findings.error:
            raise findings.error
    return findings
