"""How a saved game came out, in words. None of it needs the game's rules."""

import re
from collections.abc import Sequence

from referee.games.points import Teams, scores_by_side, winning_sides
from referee.match.records import SavedGame


def seat_names(record: SavedGame) -> list[str]:
    """A name for each seat. If a bot has several seats, their numbers are added."""
    seats = record.seats
    return [
        f"{name} ({seat})" if seats.count(name) > 1 else name for seat, name in enumerate(seats)
    ]


def side_names(record: SavedGame) -> list[str]:
    return [_side_name(record, team) for team in _teams(record)]


def verdict(record: SavedGame) -> str:
    teams = _teams(record)
    won = winning_sides(teams, record.winners)
    if not won:
        return "Nobody wins."
    if len(won) > 1:
        words = f"{_listed([_side_name(record, teams[side]) for side in won])} share the win"
    else:
        members = _members(record, teams[won[0]])
        words = f"{_listed(members)} {'win' if len(members) > 1 else 'wins'}"
    scores = {scores_by_side(teams, record.scores)[side] for side in won if record.scores}
    if len(scores) == 1:
        words += f" with {_amount(record, scores.pop())}"
    return f"{words}."


def seat_scores(record: SavedGame) -> list[str]:
    """Each seat's score with its unit. Empty if the game has no scores."""
    return [_amount(record, score) for score in record.scores]


def side_scores(record: SavedGame) -> list[tuple[str, str]]:
    """Each side's name and score, the best first. Empty if the game has no scores."""
    if not record.scores:
        return []
    teams = _teams(record)
    scored = zip(teams, scores_by_side(teams, record.scores), strict=True)
    ranked = sorted(scored, key=lambda side: -side[1])
    return [(_side_name(record, team), _amount(record, score)) for team, score in ranked]


def _teams(record: SavedGame) -> Teams:
    return record.edition.teams_at(len(record.seats))


def _members(record: SavedGame, team: Sequence[int]) -> list[str]:
    """A bot that fills a team, and sits nowhere else, is named once."""
    name = record.seats[team[0]]
    if {seat for seat, each in enumerate(record.seats) if each == name} == set(team):
        return [name]
    return [seat_names(record)[seat] for seat in team]


def _side_name(record: SavedGame, team: Sequence[int]) -> str:
    return " & ".join(_members(record, team))


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _amount(record: SavedGame, score: float) -> str:
    unit = record.edition.scale.unit if record.edition.scale else "points"
    if abs(score) == 1:
        unit = re.sub(r"(?<=[^es])s$", "", unit)
    return f"{round(score, 4) or 0:,.12g} {unit}"
