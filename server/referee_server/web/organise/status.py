"""The queue, the workers and the matches that failed."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from referee_server.db import Match, MatchState, writing
from referee_server.http.context import access, db, site, wake
from referee_server.services.coaching import studies
from referee_server.services.matches import queue
from referee_server.services.operations import health
from referee_server.services.paging import page_of
from referee_server.web.forms import done
from referee_server.web.organise.guard import for_organisers
from referee_server.web.templating import page_number

blueprint = for_organisers("status", "/organise")


@blueprint.get("/status")
def status() -> str:
    troubled = select(Match).where(queue.NOT_DONE, Match.error.is_not(None))
    return render_template(
        "organise/status.html",
        health=health.health(db(), site().settings),
        page=page_of(db(), troubled.order_by(Match.id), page_number()),
        studies=page_of(db(), studies.unfinished(), 1),
        study_count=studies.count(db(), studies.IS_UNFINISHED),
        paused=[
            contest
            for contest in access().contests()
            if contest.is_paused and not contest.is_archived
        ],
        lease_seconds=site().settings.lease_seconds,
    )


@blueprint.post("/matches/retry")
def retry() -> ResponseReturnValue:
    """Retries the match that the form names, or else all that are set aside."""
    aside = select(Match).filter_by(state=MatchState.SET_ASIDE)
    only = request.form.get("match")
    with writing(db()):
        matches = [match for match in db().scalars(aside).all() if only in (None, str(match.id))]
        for match in matches:
            queue.retry(db(), access().organiser(), match)
    wake()
    return done(f"Back in the queue: {len(matches)}.", ".status")


@blueprint.post("/matches/<int:number>/cancel")
def cancel(number: int) -> ResponseReturnValue:
    with writing(db()):
        queue.cancel(db(), access().organiser(), db().get(Match, number))
    return done(f"Match {number} is cancelled. Its worker stops within a few seconds.", ".status")
