"""A version's source code, and what changed since the version before."""

from flask import Blueprint, render_template, request

from referee.source.changes import changes_between
from referee.source.helper import Helper
from referee.source.listing import read_to_show, shaded_lines
from referee_server.db import Version
from referee_server.http.context import access, db, site
from referee_server.services.code import reading
from referee_server.services.paging import slice_of
from referee_server.services.refusals import Refused
from referee_server.web.templating import page_number

blueprint = Blueprint("source", __name__, url_prefix="/versions/<int:number>")
_FILES_LISTED = 100


def _readable(number: int) -> Version:
    version = access().version(number)
    access().require_inside(version.bot)
    return version


@blueprint.get("/source")
def source(number: int) -> str:
    version = _readable(number)
    with reading.for_a_page(db(), site().cache, version) as (files,):
        name = request.args.get("file") or next(iter(files))
        if name not in files:
            raise Refused("This version has no such file.", 404)
        excerpt = read_to_show(files[name])
        sizes = {each: path.stat().st_size for each, path in files.items()}
    with Helper(reading.SECONDS_FOR_A_PAGE) as helper:
        lines = shaded_lines(helper, name, excerpt.text) if excerpt else []
    return render_template(
        "code/source.html",
        version=version,
        name=name,
        sizes=sizes,
        files=slice_of(list(sizes), page_number(), _FILES_LISTED),
        excerpt=excerpt,
        lines=lines,
    )


@blueprint.get("/changes")
def changes(number: int) -> str:
    version = _readable(number)
    earlier = [each for each in version.bot.versions if each.number < version.number]
    asked = request.args.get("since", version.number - 1, type=int)
    before = next((each for each in earlier if each.number == asked), None)
    if earlier and not before:
        raise Refused("This bot has no such earlier version.", 404)
    found = []
    if before:
        with (
            reading.for_a_page(db(), site().cache, before, version) as (old, new),
            Helper(reading.SECONDS_FOR_A_PAGE) as helper,
        ):
            found = changes_between(helper, old, new)
    return render_template(
        "code/changes.html", version=version, earlier=earlier, before=before, changes=found
    )
