"""A rubric, as a contest's requests take and give it."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Float, Integer, List, Nested, String
from apiflask.validators import Length, Range

from referee_server.services.contests.rubrics import MOST_ROWS, RUBRIC_RANGES
from referee_server.services.contests.times import LAST_MOMENT

_SCORE = {"description": "A share of the wins from 0 to 1, or a mean score in a game of points."}


def points_field(**options: Any) -> Float:
    return Float(validate=Range(*RUBRIC_RANGES["points"]), **options)


def _whole(name: str, **options: Any) -> Integer:
    return Integer(strict=True, validate=Range(*RUBRIC_RANGES[name]), **options)


def _rows(schema: type[Schema]) -> List[Any]:
    return List(Nested(schema), validate=Length(max=MOST_ROWS))


class ThresholdSchema(Schema):
    bot = String(required=True, validate=Length(max=40))
    score = Float(required=True, metadata=_SCORE)
    points = points_field(required=True)


class RankBandSchema(Schema):
    top = _whole("top", required=True)
    points = points_field(required=True)


class MilestoneSchema(Schema):
    name = String(required=True)
    deadline = Float(allow_none=True, validate=Range(1, LAST_MOMENT))
    points = points_field(required=True)
    bot = String(allow_none=True, validate=Length(max=40))
    score = Float(allow_none=True, metadata=_SCORE)


class RubricSchema(Schema):
    passing = points_field()
    thresholds = _rows(ThresholdSchema)
    ranks = _rows(RankBandSchema)
    milestones = _rows(MilestoneSchema)
    late_days = _whole("late_days")
    late_penalty = Float(
        validate=Range(*RUBRIC_RANGES["late_penalty"]),
        metadata={"description": "In per cent, for each started day."},
    )
    most_games = _whole("most_games")
