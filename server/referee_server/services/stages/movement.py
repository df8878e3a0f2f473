"""How far each bot has moved on the ladder in the last day. A fit carries the places it needs."""

from collections.abc import Sequence
from typing import NamedTuple

from referee.basics.units import DAY
from referee_server.db import Version, rated_name
from referee_server.db.documents import EarlierOrder, LadderRow, StoredFit

_SECONDS_BETWEEN_ORDERS = 3600


class Movement(NamedTuple):
    places: int | None
    """Upwards. A newcomer has none."""
    is_clear: bool = False
    """Whether the games now rule out the place that it came from."""


def _recent(fit: StoredFit, at: float) -> list[EarlierOrder]:
    return [each for each in fit.get("earlier_orders", []) if each["until"] > at - DAY]


def earlier_orders(last: StoredFit, versions: Sequence[Version], at: float) -> list[EarlierOrder]:
    """For the fit that replaces `last` at that moment."""
    orders = _recent(last, at)
    if orders and at - orders[-1]["until"] < _SECONDS_BETWEEN_ORDERS:
        return orders
    bot_of = {rated_name(each.id): each.bot_id for each in versions}
    placed = [each["name"] for each in last["standings"] if not each["provisional"]]
    bots = [bot_of[name] for name in placed if name in bot_of]
    return [*orders, EarlierOrder(until=at, bots=bots)] if bots else orders


def movements(fit: StoredFit, rows: Sequence[LadderRow], at: float) -> dict[int, Movement]:
    """By bot, for those that have moved from the first place that they held in the last day."""
    first_places: dict[int, int] = {}
    for order in _recent(fit, at):
        for place, bot in enumerate(order["bots"], 1):
            first_places.setdefault(bot, place)
    moved = {}
    for row in rows:
        before = first_places.get(row["bot"])
        if not row["rank"] or before == row["rank"]:
            continue
        if before:
            best, worst = row["ranks"]
            moved[row["bot"]] = Movement(before - row["rank"], not best <= before <= worst)
        elif first_places and row["number"] == 1:
            moved[row["bot"]] = Movement(None)
    return moved
