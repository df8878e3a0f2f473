"""A person's game against bots, from the site's side. The site never runs a bot."""

import secrets
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from referee.basics.text import shortened
from referee.games import layout
from referee.games.points import side_of
from referee.match.rules import Rules
from referee.viewer.reasons import public_reason
from referee_server.db import (
    Bot,
    Contest,
    LiveTable,
    Match,
    MatchKind,
    MatchState,
    User,
    now,
    writing,
)
from referee_server.services.entries import bots
from referee_server.services.matches import queue
from referee_server.services.matches.replays import PERSON, names_in
from referee_server.services.matches.results import name_of_place
from referee_server.services.refusals import Refused

IDLE_MINUTES = 10
_OPEN = (Match.kind == MatchKind.LIVE, Match.state != MatchState.DONE)
_FOR_A_TURN = ("legal", "gestures", "previews")
_LISTS = ("told", "faulted", "notices", "seat_scores", "side_scores")


def open_table_of(db: Session, user: User) -> Match | None:
    return db.scalar(select(Match).filter_by(user_id=user.id).where(*_OPEN))


def partner_count(rules: Rules) -> int:
    """Where teams differ in size, a person joins one of the largest."""
    return max(map(len, rules.teams)) - 1


def sit_down(
    db: Session, user: User, contest: Contest, company: list[Bot], most_tables: int
) -> LiveTable:
    """Starts a live game, and ends any other that the person has. Partners come first in `company`.

    This makes its own transaction.
    """
    if reason := contest.rules.why_unplayable():  # too slow for a transaction, the first time
        raise Refused(f"This game can't be played now. {public_reason(reason)}.", 409)
    with writing(db):
        rules = contest.rules
        versions = [bots.active_version(bot) for bot in company if bot.contest_id == contest.id]
        if len(company) != rules.players - 1 or len(versions) != len(company) or not all(versions):
            raise Refused(f"Choose {rules.players - 1} of this contest's active bots.")
        db.execute(delete(Match).filter_by(user_id=user.id).where(*_OPEN))
        if (db.scalar(select(func.count(Match.id)).where(*_OPEN)) or 0) >= most_tables:
            raise Refused("Every table is taken. Try again in a few minutes.", 429)
        lineup = [version.id for version in versions if version]
        match = queue.add_match(db, contest, MatchKind.LIVE, lineup, 1)
        match.user_id = user.id
        seats = [seat for team in rules.teams if len(team) > partner_count(rules) for seat in team]
        db.add(table := LiveTable(match=match, seat=secrets.choice(seats), touched_at=now(db)))
    return table


def table_for(db: Session, user: User, number: int) -> LiveTable:
    """A live game, for its own player only. Not even an organiser may watch."""
    table = db.get(LiveTable, number)
    if not table or table.match.user_id != user.id:
        raise Refused(
            f"You have no such table. One is closed after {IDLE_MINUTES} idle minutes.", 404
        )
    return table


def seats_at(table: LiveTable) -> list[str]:
    """The lineup fills the person's team first, and then the others, one after another."""
    teams = table.match.rules.teams
    own = teams[side_of(teams, table.seat)]
    order = [seat for seat in own if seat != table.seat]
    order += [seat for team in teams if team != own for seat in team]
    names = {seat: name_of_place(place) for place, seat in enumerate(order)}
    return [names.get(seat, PERSON) for seat in range(len(order) + 1)]


def shown_names(table: LiveTable) -> list[str]:
    names = names_in(table.match)
    return [names[seat] for seat in seats_at(table)]


def state_of(table: LiveTable) -> dict[str, Any]:
    match = table.match
    shown = table.shown or {}
    if match.state == MatchState.SET_ASIDE:
        raise Refused("The server could not keep this table going.", 503)
    is_your_turn = bool(shown.get("legal")) and table.move is None
    if match.state == MatchState.DONE:
        status = "over"
    else:
        status = "your turn" if is_your_turn else "waiting"
    return {
        "id": match.id,
        "game": match.rules.game,
        "names": shown_names(table),
        "seat": table.seat,
        "status": status,
        "turn": shown.get("turn", 0),
        "teams": match.rules.edition.teams,
        "areas": _areas(shown),
        **{key: shown.get(key, []) if is_your_turn else [] for key in _FOR_A_TURN},
        "hint": shown.get("hint") if is_your_turn else None,
        "scenes": shown.get("scenes", []) if table.move is None else [],
        **{key: shown.get(key, []) for key in _LISTS},
        **{key: shown.get(key) for key in ("view", "winners", "scores", "verdict")},
    }


def _areas(shown: dict[str, Any]) -> Any:
    """Release 0.1.0 stored only the view."""
    return shown.get("areas", [[layout.fields(shown["view"])]]) if shown else None


def make_move(db: Session, user: User, number: int, turn: int, move: str) -> LiveTable:
    """`turn` stops a double click, or an old tab, from answering a later question.

    This makes its own transaction.
    """
    with writing(db):
        table = table_for(db, user, number)
        state = state_of(table)
        if state["status"] != "your turn" or turn != state["turn"]:
            raise Refused("It is not your turn, or the game has moved on.", 409)
        if move not in state["legal"]:
            legal = shortened(", ".join(state["legal"]), 2000)
            raise Refused(f"That move is not legal. These are: {legal}.")
        table.move = move
        table.touched_at = now(db)
    return table


def leave(db: Session, table: LiveTable) -> None:
    db.execute(delete(Match).filter_by(id=table.match_id).where(*_OPEN))


def idle_tables(db: Session) -> list[LiveTable]:
    query = select(LiveTable).join(Match).where(*_OPEN)
    return list(db.scalars(query.where(LiveTable.touched_at < now(db) - IDLE_MINUTES * 60)))
