from typing import Any

from apiflask import Schema
from apiflask.fields import Dict, Float, Integer, List

from referee_server.api.blueprint import api, needs_token
from referee_server.api.schemas import described_text
from referee_server.db import Version, writing
from referee_server.http.context import access, db, wake
from referee_server.services.coaching import analyses
from referee_server.services.refusals import Refused


class AnalysisSchema(Schema):
    state = described_text("Of the latest request: waiting, running, done or failed")
    progress = Float(metadata={"description": "Roughly, from 0 to 1."})
    error = described_text("Why it failed.")
    analysis = Dict(
        allow_none=True,
        metadata={"description": "The latest that was done, as `referee analyse --json` gives it."},
    )
    games = List(
        List(Integer()),
        metadata={"description": "For its game 1, game 2 and so on: a match, and a game in that."},
    )
    made_at = Float(allow_none=True)


def _described(version: Version) -> dict[str, Any]:
    if not (study := analyses.latest_request(db(), version)):
        raise Refused("Nobody has asked for an analysis of this version.", 404)
    report = analyses.report_on(access(), version)
    found = report._asdict() if report else {"analysis": None, "games": [], "made_at": None}
    return found | {"state": study.state, "progress": study.progress, "error": study.error}


@api.get("/versions/<int:number>/analysis")
@api.output(AnalysisSchema)
@needs_token
def analysis(number: int) -> dict[str, Any]:
    """The coach's analysis of your version, and how far the next one has got."""
    found = access().version(number)
    access().require_inside(found.bot)
    return _described(found)


@api.post("/versions/<int:number>/analysis")
@api.output(AnalysisSchema, 202)
@needs_token
def analyse(number: int) -> dict[str, Any]:
    """Ask for an analysis of your version's latest games. A worker makes it in its spare time."""
    found = access().version(number)
    access().require_inside(found.bot)
    with writing(db()):
        analyses.ask(access(), found)
    wake()
    return _described(found)
