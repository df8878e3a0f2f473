"""The report on bots that may be playing for a friend."""

from dataclasses import asdict
from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, Dict, Enum, Float, Integer, List, Nested, String

from referee.tournament.teamwork import words
from referee_server.api.blueprint import api, for_staff
from referee_server.api.schemas import RatingSchema, described_text
from referee_server.db import StageKind
from referee_server.http.context import access, db
from referee_server.services.stages import teamwork

_CONTRAST = {"description": "together, apart and games_apart: its share of wins, or mean score."}


class WhichStageSchema(Schema):
    stage = Enum(StageKind, by_value=True, load_default=None)


class SuspectPairSchema(Schema):
    helper = String()
    helped = String()
    games = Integer(metadata={"description": "In which both sat."})
    elo = Float(metadata={"description": "What those games are worth to the helped bot."})
    chance = Float(metadata={"description": "Of so odd a pair in an honest contest."})
    unit = described_text("In a game of points.")
    of_helped = Dict(metadata=_CONTRAST)
    of_helper = Dict(metadata=_CONTRAST)
    evidence = List(String())
    watch = List(Dict(), metadata={"description": "Each has a match and a game in it."})


class NamedRatingSchema(RatingSchema):
    name = String()


class TeamworkSchema(Schema):
    stage = Enum(StageKind, by_value=True)
    games = Integer()
    is_latest_only = Boolean(metadata={"description": "A long ladder's early games are left out."})
    collusion = List(Nested(SuspectPairSchema))
    collusion_checked = Boolean(metadata={"description": "False if the games can't tell."})
    collusion_summary = String()
    bots_without_collusion = List(Nested(NamedRatingSchema), allow_none=True)


@api.get("/contests/<slug>/teamwork")
@for_staff
@api.input(WhichStageSchema, location="query", arg_name="asked")
@api.output(TeamworkSchema)
def teamwork_report(slug: str, asked: dict[str, StageKind | None]) -> dict[str, Any]:
    """Pairs in which one bot may be playing for the other. It accuses nobody."""
    found = teamwork.report_on(db(), access().contest(slug), asked["stage"])
    suspects = [
        {
            "helper": each.helper.bot.name,
            "helped": each.helped.bot.name,
            **each.suspicion.figures(),
            "evidence": each.evidence,
            "watch": [game._asdict() for game in each.watch],
        }
        for each in found.suspects
    ]
    standings = [asdict(each.without) | {"name": each.version.bot.name} for each in found.standings]
    return {
        "stage": found.kind,
        "games": found.games,
        "is_latest_only": found.is_latest_only,
        "collusion": suspects,
        "collusion_checked": not found.report.why_cannot_tell,
        "collusion_summary": words.summary(found.report),
        "bots_without_collusion": standings if suspects else None,
    }
