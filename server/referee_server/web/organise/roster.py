"""Bringing in a roster. The preview carries the file along, so nothing is stored before the end."""

import base64
import hashlib
from collections.abc import Iterable

from flask import request
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField
from wtforms import BooleanField, HiddenField, TextAreaField

from referee.basics.text import printable
from referee_server.db import Contest, writing
from referee_server.http.context import access, db
from referee_server.services.entries import roster
from referee_server.services.entries.roster_file.headers import Use
from referee_server.services.entries.roster_file.reading import Corrections, Reading, read_roster
from referee_server.services.entries.roster_file.tables import ENCODINGS, MOST_BYTES, MOST_COLUMNS
from referee_server.services.entries.roster_preview import Matching
from referee_server.services.refusals import Refused
from referee_server.web.forms import Form, done
from referee_server.web.organise.guard import for_staff

blueprint = for_staff("roster", "/contests/<slug>/entrants/roster")

_USES = {
    Use.IGNORED: "Ignored",
    Use.NAME: "Whole name",
    Use.FIRST: "First name",
    Use.PREFERRED: "Preferred first name",
    Use.MIDDLE: "Middle part of the name, such as van der",
    Use.LAST: "Last name",
    Use.EMAIL: "E-mail address",
    Use.ID: "Student id",
    Use.TEAM: "Team",
    Use.GROUPS: "Groups",
    Use.SECTION: "Section",
    Use.USERNAME: "Campus user name",
    Use.CANVAS_ID: "Canvas's own ID",
    Use.SIS_USER_ID: "Student id (Canvas's SIS User ID)",
    Use.SIS_LOGIN_ID: "Canvas's SIS Login ID",
    Use.ORG_DEFINED_ID: "Student id (Brightspace's OrgDefinedId)",
}


class RosterForm(Form):
    file = FileField(
        "CSV file or workbook",
        description="An export from Canvas, Moodle, Brightspace or another system, or your own"
        " list of names, addresses and, if you like, ids and teams.",
    )
    text = TextAreaField("Or paste the cells", render_kw={"rows": 6})
    carried = HiddenField()
    by_name = BooleanField(
        "Take people with the same name to be the same person",
        description="Only where the name is listed once, and no address or id says otherwise.",
    )
    replace = BooleanField("Replace the names, addresses and ids that differ with this list's")
    confirmed = BooleanField()

    @property
    def matching(self) -> Matching:
        return Matching(self.by_name.data, self.replace.data)

    def content(self) -> bytes:
        if self.file.data:
            return bytes(self.file.data.read(MOST_BYTES + 1))
        try:
            return (
                base64.urlsafe_b64decode(self.carried.data or "") or (self.text.data or "").encode()
            )
        except ValueError as error:
            raise Refused("The file was damaged on its way. Choose it again.") from error


def _changed_ticks(name: str) -> dict[str, bool]:
    """Only those that differ from the guess, since a new choice of columns brings new guesses."""
    ticked = set(request.form.getlist(name))
    guessed = set(request.form.getlist(f"guessed_{name}"))
    return {value: value in ticked for value in ticked ^ guessed}


def _corrections() -> Corrections:
    sent = request.form
    encoding = sent["encoding"] if sent.get("encoding") in ENCODINGS else ""
    sheet = sent.get("sheet", "")
    if sheet != sent.get("shown_sheet", ""):
        return Corrections(encoding, sheet)
    uses = {
        place: Use(use)
        for place in range(MOST_COLUMNS)
        if (use := sent.get(f"use-{place}", "")) in _USES
    }
    ticks = {
        int(line[:9]): tick for line, tick in _changed_ticks("line").items() if line.isdecimal()
    }
    return Corrections(encoding, sheet, uses, ticks, _changed_ticks("team"))


def _mark(reading: Reading, matching: Matching) -> str:
    """Of what a preview shows, so that a choice made after it is never confirmed unseen."""
    shown = [(row.name, row.email, row.id, row.team, row.identifiers) for row in reading.rows]
    return hashlib.sha256(ascii((shown, matching)).encode()).hexdigest()[:16]


def _encodings(content: bytes) -> Iterable[tuple[str, str]]:
    """Each with the same line of the file as it would read, to pick the right one by."""
    odd = [line for line in content.splitlines() if not line.isascii()]
    sample = odd[min(1, len(odd) - 1)][:40] if odd else b""
    for name, script in ENCODINGS.items():
        yield name, f"{script} ({name}): {printable(sample.decode(name, errors='replace'))}"


def _preview(
    contest: Contest, form: RosterForm, content: bytes, reading: Reading
) -> ResponseReturnValue:
    warnings = []
    with writing(db()):
        changes = roster.preview(db(), contest, reading.people, form.matching)
        with form.attempt():
            warnings = roster.foresee(db(), access().logged_in(), contest, changes)
    if not form.refusal:
        with form.attempt():
            roster.require_sound(changes)
    return form.page(
        "organise/preview.html",
        contest=contest,
        reading=reading,
        changes={change.person.line: change for change in changes},
        warnings=warnings,
        uses=_USES,
        encodings=_encodings(content),
        carried=base64.urlsafe_b64encode(content).decode(),
        mark=_mark(reading, form.matching),
    )


@blueprint.route("", methods=["GET", "POST"])
def bring_in(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = RosterForm()
    reading = None
    if form.validate_on_submit():
        with form.attempt():
            content = form.content()
            reading = read_roster(content, _corrections())
            if form.confirmed.data:
                return _confirm(contest, form, reading)
    if reading:
        return _preview(contest, form, content, reading)
    return form.page("organise/roster.html", contest=contest)


def _confirm(contest: Contest, form: RosterForm, reading: Reading) -> ResponseReturnValue:
    if request.form.get("mark") not in (None, _mark(reading, form.matching)):
        raise Refused("Your choices have changed the list. Look it over, and confirm again.", 409)
    with writing(db()):
        changes = roster.preview(db(), contest, reading.people, form.matching)
        changed = roster.apply(db(), access().logged_in(), contest, changes)
    said = f"Invited or changed: {changed}."
    if any(not (change.invitation or change.member) for change in changes):
        said += " Each new person has a link of their own."
    return done(said, "entrants.entrants_page", slug=contest.slug)
