from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField
from wtforms import HiddenField, StringField
from wtforms.validators import InputRequired

from referee.basics.units import MB
from referee_sandbox.intake.settings import settings_for
from referee_sandbox.limits import UPLOAD_MB
from referee_server.db import Contest, User, now
from referee_server.http.arrival import arrival_time
from referee_server.http.context import access, db, site, wake
from referee_server.http.safety import limit_uploads
from referee_server.services.contests import contests
from referee_server.services.entries import bots, entrants, undecided, uploads
from referee_server.services.refusals import Refused
from referee_server.web.forms import Form

blueprint = Blueprint("uploads", __name__)
_MOST_CHOICES = 200


class UploadForm(Form):
    name = StringField(
        "Bot's name", [InputRequired()], description="The same name again makes a new version."
    )
    file = FileField(
        "File",
        description=f"A source file, or a zip or tar archive of a folder. Up to {UPLOAD_MB} MB.",
        render_kw={"required": True, "data-most-bytes": UPLOAD_MB * MB},
    )

    held = HiddenField()
    """Stands for the file while its owner picks one of the `choices`."""
    choices: Sequence[str] = ()

    @property
    def example(self) -> str:
        return settings_for(program=self.choices[0])

    def receive(self, contest: Contest, *, as_house: bool = False) -> ResponseReturnValue | None:
        """Takes a posted upload. Returns where to go next, or None if the form must be shown."""
        if not self.validate_on_submit():
            return None
        user = access().logged_in()
        with self.attempt(), self._sent(user) as (stream, file_name):
            version = uploads.receive(
                db(),
                site().cache,
                user,
                contest,
                self.name.data,
                stream,
                file_name,
                arrival_time(),
                as_house=as_house,
                program=request.form.get("program"),
            )
            wake()
            return redirect(url_for("bots.version", number=version.id), 303)
        if isinstance(self.refusal, undecided.MustChoose):
            self.choices = self.refusal.choices[:_MOST_CHOICES]
            self.held.data = self.refusal.mark
        return None

    @contextmanager
    def _sent(self, user: User) -> Iterator[tuple[IO[bytes], str]]:
        if file := self.file.data:
            yield file.stream, file.filename
        elif self.held.data:
            path, file_name = undecided.held(site().cache, user, self.held.data)
            with path.open("rb") as stream:
                yield stream, file_name
        else:
            raise Refused("Choose a file.", field="file")


@blueprint.route("/contests/<slug>/upload", methods=["GET", "POST"])
@limit_uploads
def upload(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    entrant = entrants.entrant_of(db(), contest, user)
    own = bots.bots_of(db(), entrant)
    playing = (entrant and bots.in_play(db(), entrant)) or own
    form = UploadForm(name=playing[-1].name if playing else "")
    return form.receive(contest) or form.page(
        "contests/upload.html",
        contest=contest,
        entrant=entrant,
        why_closed=contests.why_closed(contest, entrant, now(db())),
    )
