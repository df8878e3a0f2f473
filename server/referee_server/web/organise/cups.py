"""Making a cup, watching it being played, and deleting it."""

from flask.typing import ResponseReturnValue
from wtforms import BooleanField, IntegerField, SelectField, StringField
from wtforms.validators import InputRequired

from referee.tournament.stages.cup import PLACES
from referee_server.db import StageKind, writing
from referee_server.http.context import access, db, wake
from referee_server.services.cups import cups, knock_out
from referee_server.services.cups.progress import progress_of
from referee_server.services.matches import queue
from referee_server.services.stages import revisions
from referee_server.web.forms import Form, choices, done
from referee_server.web.organise.guard import for_staff

blueprint = for_staff("cups", "/contests/<slug>/cups")


class CupForm(Form):
    title = StringField("Title", default="The cup", render_kw={"maxlength": 60})
    source = SelectField(
        "Seeds from",
        choices=choices({kind.value: f"The {kind}" for kind in cups.SOURCES}),
        description="To keep a final's standings for the evening, publish it afterwards.",
    )
    places = SelectField(
        "Places",
        choices=choices({count: f"The top {count}" for count in PLACES}),
        coerce=int,
        default=8,
        description="Each entrant's best bot may have one. House bots take no part.",
    )
    deals = IntegerField(
        "Deals in a tie",
        [InputRequired()],
        default=cups.USUAL_DEALS,
        description="Each is played from every seat. More deals leave less to luck.",
        render_kw={"min": 1, "max": cups.MOST_DEALS},
    )
    shows_owners = BooleanField(
        "Show user names and team names to anybody with the link",
        description="Otherwise they see only the bots' names.",
    )


@blueprint.route("", methods=["GET", "POST"])
def page(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = CupForm(source=StageKind.FINAL if revisions.latest(db(), contest) else StageKind.LADDER)
    if form.is_submitted():
        user = access().owner(contest)
        if form.validate():
            settings = cups.CupSettings(
                StageKind(form.source.data),
                form.title.data or "",
                form.places.data,
                form.deals.data or 0,
                form.shows_owners.data,
            )
            with form.attempt():
                with writing(db()):
                    cups.make(db(), user, contest, settings)
                return done("The cup is being played. Only staff know of it.", ".page", slug=slug)
    listed = [(cup, progress_of(db(), cup)) for cup in cups.cups_of(db(), contest)]
    return form.page("organise/cups.html", contest=contest, cups=listed)


@blueprint.post("/<int:number>/retry")
def retry(slug: str, number: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    with writing(db()):
        for match in knock_out.set_aside(db(), cups.numbered(db(), contest, number)):
            queue.retry(db(), access().logged_in(), match)
    wake()
    return done("The matches that were set aside are back in the queue.", ".page", slug=slug)


@blueprint.post("/<int:number>/rerun")
def run_again(slug: str, number: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    user = access().owner(contest)
    with writing(db()):
        cups.run_again(db(), user, cups.numbered(db(), contest, number))
    return done("The cup is being played again. Its link is the same.", ".page", slug=slug)


@blueprint.post("/<int:number>/delete")
def delete(slug: str, number: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    user = access().owner(contest)
    with writing(db()):
        cups.delete_cup(db(), user, cups.numbered(db(), contest, number))
    return done("The cup is deleted.", ".page", slug=slug)
