import csv
import io
import time
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import select

from referee_server.db import CampusIdentity, Entrant, Invitation, User
from tests.support.local import Person
from tests.support.site import PASSWORD

CLEAN = "name,email,team\nPupil Één,one@example.org,Red\nPupil Two,two@example.org,\n"
PAGE = "/contests/class/entrants/roster"
ROSTERS = Path(__file__).parents[2] / "inputs" / "rosters"


def test_preview_then_one_link_for_each_row(each_site):
    site, path = each_site, "/contests/class/entrants/roster"
    site.new_contest()

    def links():
        sheet = site.organiser.get("/contests/class/entrants/invitations.csv").data.decode(
            "utf-8-sig"
        )
        return list(csv.DictReader(io.StringIO(sheet)))

    assert "Pupil Één" in site.organiser.post(path, file=(io.BytesIO(CLEAN.encode()), "r.csv")).text
    assert links() == []
    site.organiser.does(path, text=CLEAN, confirmed="y")
    rows = links()
    site.organiser.does(path, text=CLEAN, confirmed="y")
    assert links() == rows and len({row["link"] for row in rows}) == 2

    one, two = (urlsplit(row["link"]).path for row in rows)
    first, second = Person(site.app), site.person("second")
    assert second.get("/contests/class").status_code == 404
    first.does(one, name="first", password=PASSWORD)
    assert second.post(one).status_code == 410 and first.post(two).status_code == 409
    second.does(two)
    version = second.upload(slug="class")
    assert first.get(f"/versions/{version}/file").status_code == 403

    site.organiser.does(
        path, text=CLEAN.replace("two@example.org,", "two@example.org,red"), confirmed="y"
    )
    assert first.get(f"/versions/{version}/file").status_code == 200
    assert second.json("me")["bots"][0]["owner"] == "Red"


def send(room, content, query="", **fields):
    content = (ROSTERS / content).read_bytes() if content.endswith(".csv") else content.encode()
    fields["file"] = (io.BytesIO(content), "list.csv")
    return room.organiser.api("POST", f"contests/class/roster{query}", data=fields)


def bring(room, content, **fields):
    answer = send(room, content, **fields)
    assert answer.status_code == 200, answer.text
    return answer.json


def listed(room):
    rows = room.read(select(Invitation).filter_by(kind="roster").order_by(Invitation.id))
    return [(row.real_name, row.email, row.student_id) for row in rows]


class Preview(HTMLParser):
    """What a browser would send from the preview's form."""

    def __init__(self, answer):
        super().__init__()
        self.text, self.fields = answer.text, defaultdict(list)
        self.feed(answer.text)
        del self.fields["csrf_token"]

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "select":
            self._select = given["name"]
        elif "selected" in given:
            self.fields[self._select] = [given["value"]]
        elif tag == "input" and (given["type"] == "hidden" or "checked" in given):
            self.fields[given["name"]].append(given["value"])

    def send(self, room, **changes):
        return room.organiser.post(PAGE, **self.fields | changes)


def preview(room, name):
    file = (io.BytesIO((ROSTERS / name).read_bytes()), name)
    return Preview(room.organiser.post(PAGE, file=file))


def test_the_request_previews_and_then_brings_in(room):
    shown = send(room, "canvas-gradebook.csv", "?preview=true").json
    assert listed(room) == [] and shown == bring(room, "canvas-gradebook.csv")
    assert [(each["name"], each["id"], each["team"]) for each in shown["people"]] == [
        ("Ann Ash", "S101", None),
        ("Bo Birch", "S102", None),
    ]
    assert shown["ignored_columns"] == ["Quiz 1 (77)", "Current Score"]
    assert [each["line"] for each in shown["left_out"]] == [2, 5]
    for path in ("entrants", "entrants/invitations.csv"):
        assert "S102" in room.organiser.get(f"/contests/class/{path}").text
    grouped = bring(room, "moodle-two-groups.csv", team="Owls", skip=[4, 5])
    assert [each["team"] for each in grouped["people"]] == ["Owls", "Owls"]
    assert "isn't Unicode" in send(room, "excel-gbk.csv", "?preview=true").json["warnings"][0]


def test_the_teacher_puts_the_preview_right(room):
    page = preview(room, "excel-cp1250.csv")
    assert "read as windows-1252" in page.text
    unseen = page.send(room, encoding="windows-1250", line="3", confirmed="y")
    assert unseen.status_code == 409 and listed(room) == []
    assert Preview(unseen).send(room, confirmed="y").status_code == 303
    assert listed(room) == [("Jiří Dvořák", "jiri@example.edu", "")]

    page = preview(room, "moodle-two-groups.csv")
    assert "Which groups are teams?" in page.text
    page = Preview(page.send(room, team="Owls", **{"use-1": "ignored"}))
    assert page.send(room, confirmed="y").status_code == 303
    assert listed(room)[1] == ("Ann", "ann@example.edu", "")
    assert set(room.read(select(Entrant.team))) == {None, "Owls"}


def test_another_list_fills_in_what_was_missing(each_room):
    room = each_room
    bring(room, "name,email\nAnn Ash,ANN@example.edu")
    bring(room, "name,id\nBo Birch,S102")
    bring(room, "canvas-groups.csv")
    bring(room, "brightspace.csv")
    assert listed(room) == [
        ("Ann Ash", "ANN@example.edu", "S101"),
        ("Bo Birch", "bo@example.edu", "S102"),
    ]
    kept = room.read(select(Invitation.identifiers).order_by(Invitation.id))[-1]
    assert (kept["canvas_name"], kept["org_defined_id"]) == ("Birch, Bo", "#102")
    assert room.read(select(Entrant.team)) == ["Owls"]
    bring(room, "name,email,id\nBo Birch,birch@example.edu,S102", replace="true")
    assert listed(room)[1] == ("Bo Birch", "birch@example.edu", "S102")


def test_a_spreadsheet_that_drops_zeros_changes_no_id(room):
    bring(room, "name,id\nAnn Ash,0042")
    bring(room, "name,id\nAnn Ash,42", replace="true")
    assert listed(room) == [("Ann Ash", "", "0042")]


def test_two_people_are_never_taken_for_one(room):
    bring(room, "name,email,id\nAnn Ash,ann@example.edu,71\nBo Birch,,72\nCy Cedar,,")
    for row in ("Ann Ash,ann@example.edu,72", "Di Dale,di@example.edu,71"):
        assert "Line 2" in send(room, f"name,email,id\n{row}").json["message"]
    again = "name,email\nAnn Ash,ann2@example.edu\nCy Cedar,cy@example.edu"
    people = send(room, again, "?preview=true").json["people"]
    assert [each["is_new"] for each in people] == [True, True]
    assert [each["is_new"] for each in bring(room, again, by_name="true")["people"]] == [
        True,
        False,
    ]


def test_the_preview_refuses_a_team_that_only_looks_like_another(room):
    answer = send(room, "name,team\nAnn,Owls\nBo,OwIs", "?preview=true")
    assert "Line 3: The name OwIs looks too much like Owls" in answer.json["message"]


def give_address(room, name, address):
    room.upload(name)
    room.log_in(name).does("/account", real_name="", email=address)


def test_members_are_linked_to_their_rows_and_keep_their_bots(room):
    bring(room, "name,email\nAnn Ash,ann@example.edu")
    give_address(room, "ann", "Ann@example.edu")
    give_address(room, "bo", "bo@example.edu")
    people = bring(room, "canvas-gradebook.csv")["people"]
    assert [each["user"] for each in people] == ["ann", "bo"]
    room.close_after()
    assert {user: (row["id"], row["status"]) for user, row in room.grades().items()} == {
        "ann": ("S101", "rated"),
        "bo": ("S102", "rated"),
    }
    assert "/join/" not in room.organiser.get("/contests/class/entrants/invitations.csv").text


def test_a_row_goes_to_whom_the_campus_has_vouched_for(room):
    give_address(room, "other", "bo@example.edu")
    room.student("bo")
    (number,) = room.read(select(User.id).filter_by(name="bo"))
    vouched = {"email": "bo@example.edu", "campus_id": "", "confirmed_at": time.time()}
    with room.changing() as db:
        db.add(CampusIdentity(issuer="campus", subject="1", user_id=number, **vouched))
    bring(room, "canvas-gradebook.csv")
    assert room.read(select(Invitation.user_id).filter_by(student_id="S102")) == [number]


def test_typing_an_address_opens_no_teams_code(room):
    give_address(room, "ann", "ann@example.edu")
    bring(room, "canvas-groups.csv")
    version = room.upload("ann")
    give_address(room, "other", "bo@example.edu")
    assert [each["user"] for each in bring(room, "canvas-groups.csv")["people"]] == ["ann", None]
    assert room.student("other").api("GET", f"versions/{version}/file").status_code == 403
