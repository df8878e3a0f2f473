"""A finished match's games and logs, with only the parts that someone may see."""

from collections import Counter
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.check import OPPONENT
from referee.match.records import SavedGame
from referee_server.db import Match, MatchGames, Private
from referee_server.services.accounts.access import Access
from referee_server.services.matches.results import name_of_place, unpack
from referee_server.services.refusals import Refused

PERSON = "person"
"""Stands in a live game's seats for the user who played."""


def names_in(match: Match) -> dict[str, str]:
    """What to show for each name in its stored games. They stay distinct."""
    names = {OPPONENT: "random#trial", PERSON: f"@{match.user.name}" if match.user else PERSON}
    seen: Counter[str] = Counter()
    for each in match.participants:
        name = each.version.bot.name
        seen[name] += 1
        names[name_of_place(each.place)] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return names


def _named(stored: dict[str, Any], names: dict[str, str]) -> SavedGame:
    return SavedGame.from_json(stored | {"seats": [names[name] for name in stored["seats"]]})


def games_of(access: Access, match: Match) -> list[SavedGame]:
    """A match's games, without their private parts."""
    access.require_replay(match)
    names = names_in(match)
    return [_named(game, names) for game in unpack(access.db.get_one(MatchGames, match.id).packed)]


def public_game(db: Session, match: Match, number: int) -> SavedGame:
    """Without its private parts. The caller decides who may see it."""
    return _named(unpack(db.get_one(MatchGames, match.id).packed)[number - 1], names_in(match))


def numbered_lines(db: Session, match_id: int, names: dict[str, str]) -> bytes:
    """Its games without their private parts, each with the `match` and its `number` in that."""
    games = unpack(db.get_one(MatchGames, match_id).packed)
    return b"".join(
        _named(game, names).as_line(match=match_id, number=number)
        for number, game in enumerate(games, 1)
    )


def require_game(access: Access, match: Match, number: int) -> None:
    access.require_replay(match)
    if not 1 <= number <= match.games:
        raise Refused(f"This match has {match.games} games.", 404)


def game_for(access: Access, match: Match, number: int) -> SavedGame:
    """One game, with the details, notes and logs of the bots that they may look inside."""
    require_game(access, match, number)
    stored = unpack(access.db.get_one(MatchGames, match.id).packed)[number - 1]
    game = _named(stored, names_in(match))
    for private in access.db.scalars(select(Private).filter_by(match_id=match.id)):
        if access.sees_inside(match.participants[private.place].version.bot):
            for fault in game.faults:
                if stored["seats"][fault["seat"]] == name_of_place(private.place):
                    latest = max(int(key) for key in private.details if int(key) <= number)
                    fault["detail"] = private.details[str(latest)]
            remarks = unpack(private.logs)["games"].get(str(number), {}) if private.logs else {}
            game.notes += remarks.get("notes", [])
            game.logs += remarks.get("logs", [])
    return game


def own_seats(access: Access, match: Match, game: SavedGame) -> list[int]:
    """The seats of their own bots, or the one that they sat in. House bots come last."""
    names = names_in(match)
    own = [each for each in match.participants if access.owns(each.version.bot)]
    own.sort(key=lambda each: each.version.bot.is_house)
    wanted = [names[name_of_place(each.place)] for each in own]
    if access.user and access.user.id == match.user_id:
        wanted.insert(0, names[PERSON])
    return [seat for name in wanted for seat, each in enumerate(game.seats) if each == name]


def log_for(access: Access, match: Match, place: int) -> str:
    if place >= len(match.participants):
        raise Refused("This match has no such bot.", 404)
    access.require_inside(match.participants[place].version.bot)
    private = access.db.get(Private, (match.id, place))
    text = unpack(private.logs)["log"] if private and private.logs else ""
    return text or "It printed nothing, or its log was old and has been cleared.\n"
