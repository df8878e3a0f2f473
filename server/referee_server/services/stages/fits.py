"""A stage's ratings in the form that is stored, which is all that pages read."""

import io
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from referee.match.scoring import Scale
from referee.tournament.budget import Forecast
from referee.tournament.ratings import PairResults, Prospects, Standing
from referee.tournament.stages import RatedStage
from referee_server.db import Version, rated_name
from referee_server.db.documents import (
    Gain,
    Rating,
    StoredFit,
    StoredForecast,
    StoredStanding,
    stored_mean,
)

_SQUARES = ("shares", "games", "means", "margins")
"""A crosstable that was stored in format 0005 or before has these, with a cell for every pair."""
_GROWTH_FOR_A_POINT = 1.15
"""A version's chart gets a new point when its games have grown by this factor."""


def _rating(standing: Standing) -> Rating:
    return Rating(
        elo=standing.elo,
        interval=standing.interval,
        games=standing.games,
        score=standing.score,
        provisional=standing.provisional,
        mean_score=stored_mean(standing.mean_score) if standing.mean_score else None,
    )


def _stored(standing: Standing, prospects: Prospects | None) -> StoredStanding:
    return {
        **_rating(standing),
        "name": standing.name,
        "ranks": standing.ranks,
        "ahead_of_next": standing.ahead_of_next,
        "group": standing.group,
        "chance_of_first": prospects.first.get(standing.name) if prospects else None,
        "chance_of_prize": prospects.prize.get(standing.name) if prospects else None,
    }


def _gains(stage: RatedStage, versions: Sequence[Version]) -> dict[str, Gain]:
    """Each rated version against its bot's one before."""
    by_bot: dict[int, list[Version]] = {}
    for version in versions:
        if rated_name(version.id) in stage.ratings:
            by_bot.setdefault(version.bot_id, []).append(version)
    pairs = [pair for theirs in by_bot.values() for pair in pairwise(theirs)]
    earlier_names = [rated_name(earlier.id) for earlier, _ in pairs]
    later_names = [rated_name(later.id) for _, later in pairs]
    leads = stage.ratings.differences(later_names, earlier_names)
    return {
        name: Gain(elo=lead.elo, interval=lead.interval, chance=lead.chance, over=earlier.number)
        for name, (earlier, _), lead in zip(later_names, pairs, leads, strict=True)
        if lead
    }


def due_for_a_point(stage: RatedStage, last: StoredFit) -> list[Standing]:
    return [
        each
        for each in stage.standings()
        if each.games >= _GROWTH_FOR_A_POINT * last["charted"].get(each.name, 0)
    ]


def stored_fit(
    stage: RatedStage, versions: Sequence[Version], ahead: Forecast, last: StoredFit
) -> StoredFit:
    ratings = stage.ratings
    former = ratings.standings([each.name for each in stage.former], with_ranks=False)
    return StoredFit(
        standings=[_stored(each, stage.prospects) for each in stage.standings()],
        prize_places=stage.prize_places,
        retired={each.name: _rating(each) for each in former},
        progress=_gains(stage, versions),
        excluded=[each.id for each in versions if each.bot.is_disqualified],
        pinned=ratings.pin.name if ratings.pin else None,
        games=ratings.games,
        repeated_games=ratings.repeated_games,
        forecast=StoredForecast(
            games_left=ahead.games_left, seconds_left=ahead.seconds_left, precision=ahead.precision
        ),
        charted=last["charted"] | {each.name: each.games for each in due_for_a_point(stage, last)},
    )


def packed_crosstable(stage: RatedStage) -> bytes:
    """The crosstable as bytes, in the order of the standings."""
    pairs = stage.ratings.crosstable(each.name for each in stage.standings())
    packed = io.BytesIO()
    cells = np.stack([pairs.rows, pairs.columns]).astype(np.int32)
    np.savez(packed, size=pairs.size, cells=cells, layers=pairs.layers.astype(np.float32))
    return packed.getvalue()


def unpacked_crosstable(packed: bytes, scale: Scale | None) -> PairResults:
    with np.load(io.BytesIO(packed)) as arrays:
        if "cells" in arrays:
            rows, columns = arrays["cells"]
            return PairResults(int(arrays["size"]), rows, columns, arrays["layers"], scale)
        squares = np.stack([arrays[name] for name in _SQUARES if name in arrays])
    rows, columns = np.nonzero(squares[1])
    return PairResults(squares.shape[1], rows, columns, squares[:, rows, columns], scale)
