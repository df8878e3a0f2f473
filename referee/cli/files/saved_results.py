"""Reads how games came out from files of saved games, and counts no game twice."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from sys import intern
from typing import Any, NamedTuple

import orjson

from referee.basics.text import counted
from referee.cli.errors import Failure
from referee.cli.output.terminal import remark
from referee.games import RuleError
from referee.match.editions import Edition
from referee.match.records import DamagedGame, edition_in, read_lines, scores_in, seats_and_winners
from referee.match.rules import Rules
from referee.match.scoring import Result, Scale, course_of, result_of
from referee.tournament.ratings import Outcome, outcome_of


class SavedResults(NamedTuple):
    outcomes: Counter[Outcome]
    scale: Scale | None


class _Setting(NamedTuple):
    game: str
    players: int
    options: bytes


def results_in(files: Iterable[Path]) -> SavedResults:
    """A deal's games may lie anywhere in the files. A game with no `deal` is one by itself."""
    reader = _Reader()
    deals: dict[str, list[Result]] = defaultdict(list)
    counts: Counter[tuple[Result, ...]] = Counter()
    for path in files:
        for deal, game in reader.new_games(path):
            if deal is None:
                counts[game,] += 1
            else:
                deals[deal].append(game)
    _require_one_set_of_rules(reader.editions)
    counts.update(map(tuple, deals.values()))
    outcomes: Counter[Outcome] = Counter()
    for games, count in counts.items():
        outcomes[outcome_of(games)] += count
    rated = [game for games in counts for game in games if game.winners]
    return SavedResults(outcomes, _scale_of(rated, reader.editions))


def _require_one_set_of_rules(editions: dict[tuple[_Setting, Edition], str]) -> None:
    """A fingerprint also depends on the options and the table's size, which may differ."""
    if len(games := {setting.game for setting, _ in editions} - {""}) > 1:
        raise Failure(
            f"These are games of {' and '.join(sorted(games))}. Rate each game by itself."
        )
    if len({setting for setting, _ in editions if setting.game}) > 1:
        remark("These games differ in their options or their seats, and are rated together.")
    first_of: dict[object, tuple[Edition, str]] = {}
    for (setting, edition), place in editions.items():
        # All games must have one version. Those of a setting must also agree with its first
        # edition, and, since that may have no fingerprint, with its first that has one.
        for key in (None, setting, (setting, bool(edition.fingerprint))):
            other, other_place = first_of.setdefault(key, (edition, place))
            if other.version != edition.version or (key and not other.agrees_with(edition)):
                raise Failure(
                    f"The rules were not the same in {other_place} ({other.label}) as in {place}"
                    f" ({edition.label}). Rate the games of each set of rules by themselves."
                )


def _scale_of(rated: list[Result], editions: Iterable[tuple[_Setting, Edition]]) -> Scale | None:
    if not any(game.scores for game in rated):
        return None
    if not all(game.scores for game in rated):
        raise Failure("Some of these games have `scores` and some have none. Rate them apart.")
    scales = [edition.scale or _installed_scale(setting) for setting, edition in editions]
    if len({scale and (scale.low, scale.high) for scale in scales}) > 1:
        raise Failure(
            "These games are scored on different scales, because their options or their numbers"
            " of seats differ. Rate them apart."
        )
    scores = [score for game in rated for score in game.scores]
    scale = scales.pop() or _scale_from_scores(rated, min(scores), max(scores))
    slack = 1e-9 * scale.width  # a team's score is a mean
    if not scale.low - slack <= min(scores) <= max(scores) <= scale.high + slack:
        raise DamagedGame(f"Some scores are not from {scale.low:g} to {scale.high:g}.")
    return scale


def _installed_scale(setting: _Setting) -> Scale | None:
    try:
        options = orjson.loads(setting.options)
        return Rules.checked(setting.game, options, setting.players).edition.scale
    except RuleError:
        return None


def _scale_from_scores(rated: list[Result], low: float, high: float) -> Scale:
    """For results from elsewhere, which don't say what scores are possible."""
    if high - low > 1e100:
        raise DamagedGame("Some scores are too large to rate.")
    squares = ((score - fmean(game.scores)) ** 2 for game in rated for score in game.scores)
    mean = fmean(fmean(game.scores) for game in rated)
    return Scale(
        low, high if high > low else low + 1, "points", mean, math.sqrt(fmean(squares)) or 1
    )


class _Reader:
    def __init__(self) -> None:
        self.editions: dict[tuple[_Setting, Edition], str] = {}
        """Each with the first place that has it."""
        self._shared: dict[Result, Result] = {}
        self._seen_games: set[bytes] = set()
        self._seen_files: set[bytes] = set()

    def new_games(self, path: Path) -> list[tuple[str | None, Result]]:
        """Each game once, with its deal. A bare result repeats only if its whole file does."""
        games = []
        total = 0
        whole_file = hashlib.sha256()
        for number, fields in read_lines(path):
            place = f"{path}, line {number}"
            try:
                deal, game = self._read(fields, place)
                identity = hashlib.sha256(ascii((deal, game, fields.get("moves"))).encode())
            except (DamagedGame, RecursionError, orjson.JSONEncodeError) as error:
                raise DamagedGame(f"{place}: {error}.") from error
            total += 1
            whole_file.update(identity.digest())
            if deal is not None and "moves" in fields:
                if identity.digest() in self._seen_games:
                    continue
                self._seen_games.add(identity.digest())
            games.append((deal, game))
        if whole_file.digest() in self._seen_files:
            games = []
        self._seen_files.add(whole_file.digest())
        if repeats := total - len(games):
            remark(f"{path} has {counted(repeats, 'game')} already read. Each counts once.")
        return games

    def _read(self, fields: dict[str, Any], place: str) -> tuple[str | None, Result]:
        seats, winners = seats_and_winners(fields)
        edition = edition_in(fields)
        options = fields.get("options") if isinstance(fields.get("options"), dict) else {}
        setting = _Setting(
            str(fields.get("game") or "").strip().lower(),
            len(seats),
            orjson.dumps(options, option=orjson.OPT_SORT_KEYS),
        )
        self.editions.setdefault((setting, edition), place)
        names = tuple(map(intern, seats))
        scores = scores_in(fields)
        try:
            faults = fields.get("faults") or ()
            game = result_of(names, winners, scores, edition.teams, _course_in(fields), faults)
        except (LookupError, TypeError, AttributeError) as error:
            raise DamagedGame("an entry of `faults` is incomplete") from error
        deal = None if fields.get("deal") is None else str(fields["deal"])
        return deal, self._shared.setdefault(game, game)


def _course_in(fields: dict[str, Any]) -> str:
    try:
        return course_of(
            fields["deck"], fields.get("chance", ""), fields.get("tosses", []), fields["moves"]
        )
    except (KeyError, TypeError):  # a rating needs neither the deck nor the moves
        return ""
