"""A contest's announcements."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Float, Integer, List, Nested, String

from referee_server.api.blueprint import api, for_staff
from referee_server.db import Announcement, writing
from referee_server.http.context import access, db
from referee_server.services.contests import announcements


class NewAnnouncementSchema(Schema):
    text = String(required=True, metadata={"description": "In Markdown."})


class AnnouncementSchema(NewAnnouncementSchema):
    id = Integer()
    posted_at = Float()


class AnnouncementsSchema(Schema):
    announcements = List(Nested(AnnouncementSchema))


@api.get("/contests/<slug>/announcements")
@api.output(AnnouncementsSchema)
def list_announcements(slug: str) -> dict[str, Any]:
    """A contest's announcements, newest first."""
    return {"announcements": announcements.newest_first(db(), access().contest(slug))}


@api.post("/contests/<slug>/announcements")
@for_staff
@api.input(NewAnnouncementSchema, arg_name="given")
@api.output(AnnouncementSchema, 201)
def announce(slug: str, given: dict[str, Any]) -> Announcement:
    """Post an announcement on the contest's front page."""
    contest = access().contest(slug)
    with writing(db()):
        return announcements.post(db(), access().staff(contest), contest, given["text"])


@api.delete("/contests/<slug>/announcements/<int:number>")
@for_staff
@api.output({}, 204)
def remove_announcement(slug: str, number: int) -> None:
    """Remove an announcement."""
    contest = access().contest(slug)
    with writing(db()):
        announcements.remove(db(), access().staff(contest), contest, number)
