"""A contest's staff, and the log of what they did."""

from flask import request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from wtforms import SelectField, StringField
from wtforms.validators import InputRequired

from referee_server.db import Act, StaffRole, writing
from referee_server.http.context import access, db
from referee_server.services.accounts import accounts
from referee_server.services.contests import staff
from referee_server.services.paging import page_of
from referee_server.web.forms import Form, choices, done
from referee_server.web.organise.guard import for_staff
from referee_server.web.templating import page_number

blueprint = for_staff("staff", "/contests/<slug>/staff")


class StaffForm(Form):
    name = StringField("User name", [InputRequired()])
    role = SelectField(
        "Role",
        choices=choices({StaffRole.ASSISTANT.value: "assistant", StaffRole.OWNER.value: "owner"}),
    )


@blueprint.route("", methods=["GET", "POST"])
def staff_page(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = StaffForm()
    if form.is_submitted():
        by = access().owner(contest)
        if form.validate():
            with form.attempt():
                with writing(db()):
                    user = accounts.user_named(db(), form.name.data or "")
                    staff.set_role(db(), by, contest, user, StaffRole(form.role.data))
                return done(f"{user.name} is an {form.role.data}.", ".staff_page", slug=slug)
    acts = select(Act).filter_by(contest_id=contest.id).order_by(Act.id.desc())
    return form.page(
        "organise/staff.html", contest=contest, page=page_of(db(), acts, page_number(), 100)
    )


@blueprint.post("/remove")
def remove(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    by = access().owner(contest)
    number = request.form.get("user", type=int)
    with writing(db()):
        user = next((each.user for each in contest.staff if each.user_id == number), None)
        if user:
            staff.set_role(db(), by, contest, user, None)
    if user is by and not by.is_organiser:
        return done("You have left its staff.", "home.index")
    return done("Removed.", ".staff_page", slug=slug)
