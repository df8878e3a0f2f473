"""A tournament's standings and crosstable, as rows for a spreadsheet."""

from referee.runner.tally import Tally
from referee.tournament.ratings import Prospects, Ratings

_RATING_COLUMNS = "rank name elo low high best_rank worst_rank provisional games score"
_MEAN_COLUMNS = "mean_score mean_low mean_high unit"


def standings_sheet(
    ratings: Ratings, prospects: Prospects | None, tally: Tally, left_out: dict[str, str]
) -> list[list[object]]:
    standings = ratings.standings()
    names = [each.name for each in standings]
    header = _RATING_COLUMNS.split() + (_MEAN_COLUMNS.split() if ratings.scale else [])
    header += ["chance_of_first", "chance_of_prize", "faults", "problem"]
    header += [f"vs {name}" for name in names]
    is_connected = all(each.group == 1 for each in standings)
    rows: list[dict[str, object]] = []
    table = zip(standings, ratings.crosstable(names).cells(), strict=True)
    for rank, (each, cells) in enumerate(table, 1):
        row: dict[str, object] = {
            "rank": rank if is_connected else "",
            "name": each.name,
            "elo": each.elo,
            "provisional": "yes" if each.provisional else "no",
            "games": each.games,
            "score": each.score,
            "faults": tally.faults[each.name].total(),
        }
        row["low"], row["high"] = each.interval
        row["best_rank"], row["worst_rank"] = each.ranks
        if prospects and each.name in prospects.first:
            row["chance_of_first"] = prospects.first[each.name]
            row["chance_of_prize"] = prospects.prize[each.name]
        if score := each.mean_score:
            row["mean_score"] = score.mean
            row["mean_low"], row["mean_high"] = score.interval
            row["unit"] = score.unit
        for name, cell in zip(names, cells, strict=True):
            if cell:
                row[f"vs {name}"] = cell.mean_score.mean if cell.mean_score else cell.share
        rows.append(row)
    rows += [{"name": name, "problem": why.splitlines()[0]} for name, why in left_out.items()]
    return [list(header), *([row.get(column, "") for column in header] for row in rows)]
