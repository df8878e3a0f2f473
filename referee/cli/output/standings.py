"""Ratings, printed."""

from collections.abc import Sequence

from referee.cli.output.terminal import say, say_table
from referee.tournament.ratings import Difference, Ratings, Standing

WIDEST_CROSSTABLE = 30


def interval(ends: tuple[float, float]) -> str:
    return f"{ends[0]:.0f} to {ends[1]:.0f}"


def lead(difference: Difference) -> str:
    low, high = difference.interval
    return f"{round(difference.elo):+d} Elo (95% interval {round(low):+d} to {round(high):+d})"


def say_standings(standings: Sequence[Standing]) -> None:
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
                "" if each.ahead_of_next is None else f"{each.ahead_of_next:.0%}",
                f"{each.games:,}",
                f"{each.score:.1%}",
            )
            for place, each in enumerate((each for each in standings if each.group == group), 1)
        ]
        header = ("#", "bot", "Elo ", "95% interval", "could rank", "beats next", "games", "score")
        say_table(header, rows, left=(1,))
    if any(each.provisional for each in standings):
        say("? Provisional: too few deals, or too one-sided, to be sure of.", dim=True)


def say_crosstable(ratings: Ratings, names: Sequence[str]) -> None:
    if len(names) > WIDEST_CROSSTABLE:
        say("The crosstable is too wide to print; --csv and --json have it.")
        return
    say("Each row's share of the points against each column, in percent:")
    rows = [
        (place, name, *("·" if cell is None else f"{cell[0] * 100:.0f}" for cell in cells))
        for place, (name, cells) in enumerate(zip(names, ratings.crosstable(names), strict=True), 1)
    ]
    say_table(("#", "bot", *(f"{n:3}" for n in range(1, len(names) + 1))), rows, left=(1,))
