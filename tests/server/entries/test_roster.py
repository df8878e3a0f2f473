import csv
import io
from urllib.parse import urlsplit

import pytest

from referee_server.services.entries.roster_file import as_text, read_roster
from referee_server.services.refusals import Refused
from tests.support.local import Person
from tests.support.site import PASSWORD

CLEAN = "name,email,team\nPupil Één,one@example.org,Red\nPupil Two,two@example.org,\n"
EXPECTED = [("Pupil Één", "one@example.org", "Red"), ("Pupil Two", "two@example.org", "")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r").encode("mac_roman"),
        f"```csv\n{CLEAN}```\n".encode(),
        f"sep=,\nClass 9b, autumn,,\n,,\n{CLEAN},,\n\n".encode(),
        CLEAN.replace("name,email,team", '"Full Name" , E-Mail Address,GROUP').encode(),
        "ID,Surname,First name,Email address,Groups\n"
        "1,Één,Pupil,one@example.org,Red\n2,Two,Pupil,two@example.org".encode(),
    ],
)
def test_a_roster_as_spreadsheets_save_it(saved):
    assert [person[1:] for person in read_roster(as_text(saved))] == EXPECTED


@pytest.mark.parametrize("name", ["雕辆涟竣雕辆涟竣雕", "한국 학생", "Ученик", "Żółć Ñ", "تلميذ"])
def test_a_name_in_any_script_arrives_whole(name):
    people = read_roster(as_text(CLEAN.replace("Pupil Één", name).encode()))
    assert people[0].name == name


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"PK\3\4", "CSV UTF-8"),
        (CLEAN.encode("utf-16")[:-1], "CSV UTF-8"),
        (b"Pupil One,one@example.org", "No header"),
        (b"name,email\n", "nobody"),
        (b"name,email\nOne,one at example.org", "Line 2"),
        (b"name,email\nOne,a@example.org\nTwo,A@example.org", "Lines 2 and 3"),
        (b"name\nOne\nOne", "Lines 2 and 3"),
        (b"name,email\nOne, Pupil,a@example.org", "more cells"),
        (b"name,email,e-mail\nOne,a@example.org,b@example.org", "mean the same"),
        (b'name,email\n"One,a@example.org\nTwo,b@example.org', "never closed"),
    ],
)
def test_an_unclear_roster_is_refused_with_the_reason(saved, words):
    with pytest.raises(Refused, match=words):
        read_roster(as_text(saved))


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
