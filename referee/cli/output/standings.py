"""Ratings, printed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from referee.cli.output.terminal import say, say_table
from referee.tournament.ratings import (
    Cell,
    Difference,
    MeanScore,
    Prospects,
    Ratings,
    Standing,
    StopReason,
    as_percent,
    prospects_in_words,
)
from referee.tournament.ratings.fit import SMALL_FIELD
from referee.tournament.ratings.outcomes import why_repeats_count_once
from referee.tournament.ratings.scores import figures, mean_with_margin

WIDEST_CROSSTABLE = 30


def interval(ends: tuple[float, float]) -> str:
    return f"{ends[0]:.0f} to {ends[1]:.0f}"


def score_heading(standing: Standing) -> str:
    return f"{standing.mean_score.unit} a game" if standing.mean_score else "score"


def mean_in_words(score: MeanScore) -> str:
    return "{} ({} to {})".format(*figures(score.mean, score.interval))


def say_repeats(repeated: int, played: int) -> None:
    if repeated:
        say(f"\n{why_repeats_count_once(repeated, played)}")


def lead(difference: Difference) -> str:
    low, high = difference.interval
    places = 0 if high - low > 10 else 1
    ends = (f"{round(each, places) + 0.0:+.{places}f}" for each in (difference.elo, low, high))
    return "{} Elo (95% interval {} to {})".format(*ends)


def standing_as_json(standing: Standing, prospects: Prospects | None) -> dict[str, object]:
    return asdict(standing) | {
        "chance_of_first": prospects.first.get(standing.name) if prospects else None,
        "chance_of_prize": prospects.prize.get(standing.name) if prospects else None,
    }


def prospects_as_json(prospects: Prospects | None) -> dict[str, object]:
    return {
        "prize_order": prospects.order if prospects else [],
        "chance_of_order": prospects.order_is_right if prospects else None,
        "settled": bool(prospects and prospects.is_settled),
    }


def crosstable_as_json(ratings: Ratings, names: Sequence[str]) -> dict[str, object]:
    return {
        name: {
            other: {"score": cell.share, "games": cell.games, "mean_score": cell.mean_score}
            for other, cell in zip(names, cells, strict=True)
            if cell
        }
        for name, cells in zip(names, ratings.crosstable(names).cells(), strict=True)
    }


def _chance_columns(prospects: Prospects | None) -> dict[str, Mapping[str, float]]:
    if not prospects:
        return {}
    columns: dict[str, Mapping[str, float]] = {"is best": prospects.first}
    if 1 < (places := len(prospects.order)) < len(prospects.prize):
        columns[f"in top {places}"] = prospects.prize
    return columns


def say_standings(
    standings: Sequence[Standing],
    prospects: Prospects | None = None,
    ending: StopReason = StopReason.BALANCED,
) -> None:
    chances = _chance_columns(prospects)
    groups = sorted({each.group for each in standings})
    if len(groups) > 1:
        say("No games connect these groups, so nothing says which group is the stronger.")
    for group in groups:
        if len(groups) > 1:
            say(f"\nGroup {group}")
        rows = [
            (
                place,
                each.name,
                f"{each.elo:.0f}{'?' if each.provisional else ' '}",
                interval(each.interval),
                "–".join(map(str, dict.fromkeys(each.ranks))),
                "" if each.ahead_of_next is None else as_percent(each.ahead_of_next),
                *(_chance(column.get(each.name)) for column in chances.values()),
                f"{each.games:,}",
                mean_in_words(each.mean_score) if each.mean_score else f"{each.score:.1%}",
            )
            for place, each in enumerate((each for each in standings if each.group == group), 1)
        ]
        header = ("#", "bot", "Elo ", "95% interval", "could rank", "beats next", *chances)
        say_table((*header, "games", score_heading(standings[0])), rows, left=(1,))
    if any(each.provisional for each in standings):
        say("? Provisional: too few deals, or too one-sided, to be sure of.", dim=True)
    if prospects:
        say(f"\n{prospects_in_words(prospects, ending)}")
    elif ending == StopReason.LIMIT:
        say("\nPlay stopped at its limit, with too few games to say who is best.")


def _chance(chance: float | None) -> str:
    return "" if chance is None else as_percent(chance)


def say_if_sampled(ratings: Ratings, names: Sequence[str]) -> None:
    if len(names) <= SMALL_FIELD:
        return
    others = len(names) - 1
    met = len(ratings.crosstable(names).rows) // len(names)
    if met < others:
        say(
            f"\nWith more than {SMALL_FIELD} bots, each plays only a sample of the others: here"
            f" about {met:,} of {others:,}, which the intervals allow for."
        )


def say_crosstable(ratings: Ratings, names: Sequence[str], flags_for_a_wide_one: str) -> None:
    if len(names) > WIDEST_CROSSTABLE:
        say(f"The crosstable is too wide to print. You can get it with {flags_for_a_wide_one}.")
        return
    if ratings.scale:
        say(f"Each row's mean {ratings.scale.unit} against each column, ± the 95% margin:")
    else:
        say("Each row's share of the points against each column, in percent:")
    table = zip(names, ratings.crosstable(names).cells(), strict=True)
    rows = [(place, name, *map(_cell, cells)) for place, (name, cells) in enumerate(table, 1)]
    say_table(("#", "bot", *(f"{n:3}" for n in range(1, len(names) + 1))), rows, left=(1,))


def _cell(cell: Cell | None) -> str:
    if cell is None:
        return "·"
    if score := cell.mean_score:
        return mean_with_margin(score.mean, score.interval)
    return f"{cell.share * 100:.0f}"
