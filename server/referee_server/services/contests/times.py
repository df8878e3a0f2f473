"""Moments, as people in a contest's time zone read and type them."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from referee_server.services.refusals import Refused

LAST_MOMENT = datetime(2201, 1, 1, tzinfo=UTC).timestamp()


@cache
def time_zones() -> list[str]:
    places = (zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc"))
    return ["UTC", *sorted(places)]


def on_the_wall(moment: float, zone: str) -> datetime:
    return datetime.fromtimestamp(moment, ZoneInfo(zone))


def as_typed(moment: float, zone: str) -> datetime:
    """As a form shows it and sends it back: in whole minutes, and with no zone."""
    return on_the_wall(moment, zone).replace(tzinfo=None, second=0, microsecond=0)


def in_words(moment: float, zone: str = "UTC") -> str:
    local = on_the_wall(moment, zone)
    return f"{local.day} {local:%b %Y, %H:%M} {zone.replace('_', ' ')}"


def time_left(seconds: float) -> str:
    """In its two largest units, and rounded down, so that nobody counts on time they lack."""
    days, minutes = divmod(int(seconds // 60), 24 * 60)
    parts = [(days, "day"), (minutes // 60, "hour"), (minutes % 60, "minute")]
    largest = parts[:2] if days else parts[1:]
    words = [f"{count} {unit}{'s' * (count != 1)}" for count, unit in largest if count]
    return ", ".join(words) or "Under a minute"


def from_the_wall(typed: datetime | None, zone: str, field: str) -> float | None:
    if typed is None:
        return None
    if not 2000 <= typed.year <= 2200:
        raise Refused(f"The year {typed.year} can't be right.", field=field)
    first, second = (typed.replace(tzinfo=ZoneInfo(zone), fold=fold).timestamp() for fold in (0, 1))
    if first != second:
        how = "comes twice" if first < second else "is skipped"
        raise Refused(f"The clocks change then in {zone}, and {typed:%H:%M} {how}.", field=field)
    return first
