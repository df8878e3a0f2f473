"""A tie's result, as an audience is told it."""

from collections.abc import Sequence

from referee.tournament.stages.ties import Decider
from referee_server.db.cups import StoredTieResult

_COULD_IT_BE_LUCK = {0.01: "Hardly.", 0.05: "Probably not.", 0.25: "Perhaps.", 1: "Easily."}


def about(result: StoredTieResult, names: Sequence[str], unit: str | None) -> dict[str, str]:
    faults = (
        f"{name} had a fault in {count:,} of the {result['games']:,} games."
        for name, count in zip(names, result["faults"], strict=True)
        if count
    )
    return {
        "in_words": " ".join([_how_it_was_won(result, names[result["winner"]], unit), *faults]),
        "luck_in_brief": next(
            answer for most, answer in _COULD_IT_BE_LUCK.items() if result["luck"] <= most
        ),
        "luck_in_words": _luck(result),
    }


def _how_it_was_won(result: StoredTieResult, winner: str, unit: str | None) -> str:
    if result["decided_by"] == Decider.SEED:
        return f"The extra deals were level too, so {winner} won as the better seed."
    if extra := result["extra_deals"]:
        return f"Level after deal {result['deals'] - extra:,}. {winner} won on extra deal {extra}."
    high, low = (f"{round(each, 2):,.12g}" for each in sorted(result["scores"], reverse=True))
    return f"{winner} won by {high} {unit or 'games'} to {low}."


def _luck(result: StoredTieResult) -> str:
    if result["decided_by"] != Decider.DEALS:
        return "Either bot could as well have won."
    percent = round(100 * result["luck"])
    how_often = {0: "less than 1 tie in 100", 1: "1 tie in 100", 100: "nearly every tie"}
    return (
        "Two equally good bots would finish at least this far apart in"
        f" {how_often.get(percent, f'{percent} ties in 100')}."
    )
