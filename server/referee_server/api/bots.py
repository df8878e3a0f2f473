from typing import Any

from flask import Response

from referee_server.api import schemas
from referee_server.api.blueprint import api, needs_token
from referee_server.db import Bot, Match, Version, writing
from referee_server.http.arrival import arrival_time
from referee_server.http.context import access, db, site, wake
from referee_server.http.downloads import download_version
from referee_server.http.safety import limit_uploads
from referee_server.services.contests.contests import days_late, ladder_of
from referee_server.services.entries import bots, uploads
from referee_server.services.matches import history
from referee_server.services.stages import leaderboards
from referee_server.services.stages.last_fit import last_fit_of
from referee_server.services.unrated import challenges


def _described(version: Version) -> dict[str, Any]:
    fit = last_fit_of(db(), ladder_of(db(), version.bot.contest)).fit
    is_theirs = access().sees_inside(version.bot)
    private = ("reason", "build_output", "making", "slowest_ms", "peak_mb")
    return {name: getattr(version, name) if is_theirs else None for name in private} | {
        "id": version.id,
        "status": version.status,
        "bot": version.bot_id,
        "number": version.number,
        "language": version.language,
        "created_at": version.created_at,
        "rating": leaderboards.rating_of(fit, version),
        "against_previous": leaderboards.gain_of(fit, version) if is_theirs else None,
        "trials": [match.id for match in history.trials_of(db(), version)],
    }


@api.post("/contests/<slug>/bots")
@limit_uploads
@api.input(schemas.UploadSchema, location="files", arg_name="given")
@api.output(schemas.VersionSchema, 202)
@needs_token
def upload(slug: str, given: dict[str, Any]) -> dict[str, Any]:
    """Upload a version of your bot. It is then checked."""
    user = access().logged_in()
    contest = access().contest(slug)
    file = given["file"]
    version = uploads.receive(
        db(),
        site().cache,
        user,
        contest,
        given["name"],
        file.stream,
        file.filename or "",
        arrival_time(),
        program=given.get("program"),
    )
    wake()
    late = days_late(contest, version.bot.entrant, arrival_time())
    return _described(version) | {"days_late": late}


@api.get("/versions/<int:number>")
@api.output(schemas.VersionSchema)
def version(number: int) -> dict[str, Any]:
    """A version's status and, for its owners, why it failed."""
    return _described(access().version(number))


@api.get("/versions/<int:number>/file")
@api.doc(
    security="token",
    responses={200: {"description": "The file.", "content": {"application/octet-stream": {}}}},
)
def version_file(number: int) -> Response:
    """A version's upload, as it was sent."""
    return download_version(access().version(number))


@api.post("/versions/<int:number>/activate")
@api.output(schemas.VersionSchema)
@needs_token
def activate(number: int) -> dict[str, Any]:
    """Roll back to a retired version. One that was never checked is checked first."""
    found = access().version(number)
    user = access().require_inside(found.bot)
    with writing(db()):
        bots.roll_back(db(), user, found, arrival_time())
    wake()
    return _described(found)


@api.get("/bots/<int:number>")
@api.output(schemas.BotSchema)
def bot(number: int) -> Bot:
    """A bot and its versions."""
    return access().bot(number)


@api.post("/bots/<int:number>/withdraw")
@api.output(schemas.BotSchema)
@needs_token
def withdraw(number: int) -> Bot:
    """Take a bot out of play. An upload, a roll-back or `bring-back` undoes that."""
    found = access().bot(number)
    user = access().require_inside(found)
    with writing(db()):
        bots.withdraw(db(), user, found, arrival_time())
    return found


@api.post("/bots/<int:number>/bring-back")
@api.output(schemas.BotSchema)
@needs_token
def bring_back(number: int) -> Bot:
    """Undo a withdrawal. After the deadline, only an organiser can."""
    found = access().bot(number)
    user = access().require_inside(found)
    with writing(db()):
        bots.bring_back(db(), user, found, arrival_time())
    return found


@api.post("/bots/<int:number>/challenges")
@api.input(schemas.ChallengeSchema, arg_name="given")
@api.output(schemas.MatchSchema, 202)
@needs_token
def challenge(number: int, given: dict[str, int]) -> Match:
    """Have your bot play an unrated match against another."""
    ours = access().bot(number)
    user = access().require_inside(ours)
    theirs = access().bot(given["opponent"])
    with writing(db()):
        match = challenges.challenge(db(), user, ours, theirs)
    wake()
    return match
