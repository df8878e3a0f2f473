import html
import io
import re
import time
import zipfile
from urllib.parse import urljoin

import pytest

from referee_server.services.contests.times import time_left
from tests.support import ROOT

ASSIGNMENT = """# Project 3

Beat **greedy**. See [marks](#live), <script>alert(1)</script> and [this](javascript:alert(1)).

![A diagram](https://example.org/a.png)

## Live

| part | points |
| --- | ---: |
| passing | 40 |
"""


def test_the_assignment_is_markdown_that_can_run_and_load_nothing(room):
    room.change(description=ASSIGNMENT + "\nA long one. " * 5000)
    page = room.visitor.get("/contests/class").text
    assert "<strong>greedy</strong>" in page and page.count("<h1") == 1
    assert "&lt;script&gt;alert" in page and 'href="javascript' not in page
    assert '<a href="https://example.org/a.png">A diagram</a>' in page
    assert 'href="#about-live"' in page and 'id="about-live"' in page
    assert page.count('id="live"') == 1 and "style=" not in page
    refused = room.organiser.api("PATCH", "contests/class", json={"description": "x" * 100_001})
    assert refused.status_code == 422


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(59, "Under a minute"), (3599, "59 minutes"), (3660, "1 hour, 1 minute"), (176_399, "2 days")],
)
def test_time_left_is_never_rounded_up(seconds, words):
    assert time_left(seconds) == words


def test_each_student_sees_their_own_time_left(room):
    room.student("usual")
    deadline = time.time() + 26.5 * 3600
    room.change(deadline=deadline)
    room.extend("extended", deadline + 2 * 86400)
    usual, extended = room.log_in("usual"), room.log_in("extended")
    assert "1 day, 2 hours</strong> left" in usual.get("/contests/class").text
    assert "3 days, 2 hours</strong> left" in extended.get("/contests/class").text


def test_staff_post_and_remove_announcements(room):
    student, path = room.student("first"), "contests/class/announcements"
    room.organiser.does(f"/{path}", text="Room *12*\r\n<b>today</b>")
    second = room.organiser.api("POST", path, json={"text": "No lecture"}).json
    page = student.get("/contests/class").text
    assert page.index("No lecture") < page.index("Room <em>12</em>") and "<b>today" not in page
    assert student.json(path)["announcements"][0] == second
    assert room.organiser.api("POST", path, json={"text": " \n"}).status_code == 422
    assert student.api("DELETE", f"{path}/{second['id']}").status_code == 403
    elsewhere = f"contests/battle/announcements/{second['id']}"
    assert room.organiser.api("DELETE", elsewhere).status_code == 404
    assert room.organiser.api("DELETE", f"{path}/{second['id']}").status_code == 204
    room.organiser.does(f"/{path}/1/remove")
    assert student.json(path) == {"announcements": []}


def test_the_starters_are_the_contests_languages_as_referee_new_writes_them(room, referee):
    room.change(languages=["rust", "c"], rules={"game": "durak"})
    links = re.findall(r'href="(\S+\.zip)"', room.visitor.get("/contests/class").text)
    assert sorted(links) == [f"/contests/class/starters/{name}.zip" for name in ("c", "rust")]
    assert room.visitor.get("/contests/class/starters/python.zip").status_code == 404
    archive = zipfile.ZipFile(io.BytesIO(room.visitor.get(max(links)).data))
    referee("new", "my_bot", "--language", "rust", "--game", "durak")
    written = (path for path in (referee.folder / "my_bot").rglob("*") if path.is_file())
    assert {name: archive.read(name) for name in archive.namelist()} == {
        str(path.relative_to(referee.folder)): path.read_bytes() for path in written
    }


def test_the_manuals_index_lists_each_page_once(site):
    listed = re.findall(r'<li><a href="/manual/(\w+)"', site.visitor.get("/manual").text)
    assert sorted(listed) == sorted(path.stem for path in (ROOT / "docs").glob("*.md"))


def test_every_link_of_the_manual_leads_somewhere(site):
    pages, waiting = {}, ["/manual", "/games/battle", "/games/durak"]
    links = set()
    while waiting:
        if (address := waiting.pop()) in pages:
            continue
        answer = site.visitor.get(address)
        assert answer.status_code == 200, address
        pages[address] = answer.text if answer.mimetype == "text/html" else ""
        for link in re.findall(r'(?:href|src)="(.*?)"', pages[address].partition("<main>")[2]):
            if not link.startswith("https://"):
                path, _, anchor = urljoin(address, html.unescape(link)).partition("#")
                links.add((path, anchor))
                waiting.append(path)
    assert {"/manual/protocol", "/manual/examples/example_games/hearts.py"} < pages.keys()
    assert [each for each in links if each[1] and f'id="{each[1]}"' not in pages[each[0]]] == []
    assert site.visitor.get("/manual/images/replay.png").mimetype == "image/png"
    assert site.visitor.get("/manual/../README.md").status_code == 404
