"""The version whose rating a ladder holds still, so that a rating keeps its meaning for weeks."""

from collections.abc import Sequence

from referee.tournament.ratings import Pin
from referee_server.db import Version, rated_name
from referee_server.db.documents import Rating, StoredFit

_USUAL_ANCHORS = {"greedy": 1500.0, "random": 1000.0}
_OTHER_HOUSE_ELO = 1500.0
_ENOUGH_GAMES = 500
"""For a version that plays no more. Every interval is measured from the anchor."""
_LOPSIDED = 0.1
"""A bot that takes less than this part of a fair share has a rating that is too loose to hold."""


def anchor_of(
    versions: Sequence[Version], playing: Sequence[Version], last: StoredFit, sides: int
) -> Pin | None:
    """If another version has to take over, it is held at the rating that it has then."""
    known: dict[str, Rating] = {each["name"]: each for each in last["standings"]}
    known |= last["retired"]

    def can_hold(version: Version) -> bool:
        rating = known.get(rated_name(version.id))
        if version.bot.is_disqualified or version.bot.is_guest:
            return False
        if version not in playing and not (rating and rating["games"] >= _ENOUGH_GAMES):
            return False
        if not rating or rating["provisional"]:
            return version.bot.is_house
        return _LOPSIDED / sides < rating["score"] < 1 - _LOPSIDED / sides

    kept = Pin(*last["anchor"]) if "anchor" in last else None
    if kept and any(rated_name(each.id) == kept.name and can_hold(each) for each in versions):
        return kept
    candidates = sorted(filter(can_hold, playing), key=_preference)
    # A version with no games can't take over a scale that is already in use.
    rated = [each for each in candidates if rated_name(each.id) in known]
    if rated:
        return Pin(rated_name(rated[0].id), known[rated_name(rated[0].id)]["elo"])
    if candidates and not (kept and kept.name in known):
        first = candidates[0]
        return Pin(rated_name(first.id), _USUAL_ANCHORS.get(first.bot.name, _OTHER_HOUSE_ELO))
    return kept


def _preference(version: Version) -> tuple[bool, float, int]:
    bot = version.bot
    return not bot.is_house, -_USUAL_ANCHORS.get(bot.name, 0) * bot.is_house, version.id
