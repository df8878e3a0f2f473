"""Plays a person's game against bots. It can be taken up again from its last question."""

import time

from sqlalchemy import select

from referee.games import Event, Game
from referee.match.bot_seat import Usage
from referee.match.deals import Deal
from referee.match.lineup import Lineup
from referee.match.records import SavedGame
from referee.match.seat import Seat
from referee.match.table import Table, new_record
from referee.viewer.live import SeatWindow
from referee_sandbox.backends import Sandbox
from referee_server.db import LiveTable
from referee_server.services.matches.results import pack_result, store_result
from referee_server.services.unrated import tables
from referee_server.tasks.claim import Abandoned, Claim

_LOOK_SECONDS = 0.05


class _PersonSeat(Seat):
    def __init__(self, claim: Claim, window: SeatWindow, record: SavedGame) -> None:
        self._claim = claim
        self._window = window
        self._record = record

    def choose(self, game: Game, events: list[Event]) -> str:
        question = self._window.question()
        with self._claim.holding() as (db, match):
            table = db.get_one(LiveTable, match.id)
            turn = (table.shown or {}).get("turn", 0)
            # After a restart this question is the stored one, and may have been answered.
            if not table.record or table.record["moves"] != self._record.moves:
                # Counting our own questions, since the number of moves would betray a `hold`.
                turn += 1
                table.record = self._record.as_json()
                table.move = None
            table.shown = question | {"turn": turn}
        query = select(LiveTable.move).filter_by(match_id=match.id)
        while True:
            self._claim.tick()
            with self._claim.database.session() as db:
                row = db.execute(query).first()
            if not row:
                raise Abandoned
            if row.move is not None:
                return str(row.move)
            time.sleep(_LOOK_SECONDS)


def host(claim: Claim, sandbox: Sandbox) -> str:
    rules = claim.rules
    players = claim.passed_bots(sandbox)
    deal = Deal(rules.game_class, rules.players, claim.match.seed, 0)
    with claim.holding() as (db, match):
        table = db.get_one(LiveTable, match.id)
        seat = table.seat
        names = tables.shown_names(table)
        record = (
            SavedGame.from_json(table.record)
            if table.record
            else new_record(rules, deal, tables.seats_at(table))
        )
    window = SeatWindow(record, deal.chance_key, seat, names)
    person = _PersonSeat(claim, window, record)
    usage = {bot.name: Usage() for bot in players}
    with Lineup(sandbox, rules, players, usage, claim.tick) as lineup:
        Table(rules.game_class, deal, record, lineup.seat(record) | {seat: person}).play()

    ending = window.ending()
    result = pack_result(claim.match.lineup, [record], usage)
    with claim.storing() as (db, match):
        store_result(db, match, result, claim.seconds)
        table = db.get_one(LiveTable, match.id)
        table.shown = ending
        table.record = table.move = None
    return f"{len(record.moves)} moves"
