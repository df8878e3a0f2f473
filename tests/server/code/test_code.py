import csv
import html
import io
import json
import re
import threading
import zipfile

import pytest
from sqlalchemy import select

from referee_server.db import User
from referee_server.services.code import similar
from tests.support import bots, copies, wait_for
from tests.support.classroom import FAILING, FAR_OFF, Classroom, this_moment


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.setattr(similar, "WAIT_SECONDS", 120)
    return Classroom(tmp_path / "site")


def program(seed, *disguises):
    return copies.bot("python", copies.functions("python", seed), disguises)["main.py"]


def hand_in(room, name, content, slug="class", file_name="bot.py", bot=None):
    version = room.student(name).upload(content, bot or f"{name}-bot", slug, file_name)
    room.worker.drain()
    return version


def pairs(person, query=""):
    found = person.json(f"contests/class/similar{query}")
    assert found["is_up_to_date"]
    return [(each["a"], each["b"]) for each in found["pairs"]]


def text_of(answer):
    assert answer.status_code == 200, answer.text
    return html.unescape(re.sub(r"<.*?>", "", answer.text))


def erase(room, name):
    (number,) = room.read(select(User.id).filter_by(name=name))
    room.organiser.does(f"/organise/people/{number}/erase", name=name)


def test_staff_see_a_copy_side_by_side_until_it_is_erased(each_room, monkeypatch):
    monkeypatch.setattr(similar, "WAIT_SECONDS", 120)
    room = each_room
    room.change(bots_each=2)
    original = hand_in(room, "ann", program(0))
    copy = hand_in(room, "bo", program(0, "renamed"), file_name=FAILING)
    hand_in(room, "cy", program(1))
    hand_in(room, "cy", program(1), bot="cy-again")
    assert pairs(room.organiser) == [("ann-bot", "bo-bot")]
    address = f"/contests/class/similar/{original}/{copy}"
    assert address in room.organiser.get("/contests/class/similar").text
    page = text_of(room.organiser.get(address))
    assert "def f3(" in page and "def my_3f_thing(" in page and "not proof" in page
    assert "def choose" not in page
    assert room.organiser.json(address[1:])["passages"][0]["b"]["file"] == FAILING
    assert room.log_in("ann").get(address).status_code == 403

    erase(room, "bo")
    assert not pairs(room.organiser) and room.organiser.get(address).status_code == 303
    assert room.organiser.get(f"/versions/{copy}/source").status_code == 410
    cache = room.app.extensions["referee"].cache.folder
    assert not any(b"my_3f" in path.read_bytes() for path in cache.rglob("*") if path.is_file())


def test_each_upload_is_read_once_and_no_page_waits_for_it(room, monkeypatch):
    hand_in(room, "ann", program(0))
    hand_in(room, "bo", program(0, "renamed"))
    assert len(pairs(room.organiser)) == 1
    read, may_go_on, real = [], threading.Event(), similar.phrases_of

    def held_up(helper, code):
        read.append(threading.current_thread())
        may_go_on.wait(120)
        return real(helper, code)

    monkeypatch.setattr(similar, "phrases_of", held_up)
    monkeypatch.setattr(similar, "WAIT_SECONDS", 0)
    hand_in(room, "cy", program(0, "constants"))
    meanwhile = room.organiser.json("contests/class/similar")
    assert not meanwhile["is_up_to_date"] and len(meanwhile["pairs"]) == 1
    assert "being compared" in room.organiser.get("/contests/class/similar").text
    may_go_on.set()
    wait_for(lambda: room.organiser.json("contests/class/similar")["is_up_to_date"], "the report")
    assert len(pairs(room.organiser)) == 3 and len(read) == 1


def test_earlier_contests_are_for_their_own_staff(room):
    room.asks("POST", "contests", slug="before", rules={"game": "battle"})
    for name, seed in (("ann", 0), ("di", 1), ("ed", 1)):
        hand_in(room, name, program(seed), "before")
    hand_in(room, "ann", program(0))
    hand_in(room, "bo", program(1, "renamed"))
    assert not pairs(room.organiser)
    assert pairs(room.organiser, "?earlier=before") == [("bo-bot", "di-bot"), ("bo-bot", "ed-bot")]
    helper = room.person("helper")
    room.organiser.does("/contests/class/staff", name="helper", role="assistant")
    for address in ("/contests/class/similar", "/api/v1/contests/class/similar"):
        assert helper.get(f"{address}?earlier=before").status_code == 403
    assert 'value="before"' not in helper.get("/contests/class/similar").text


def test_a_house_bot_is_taken_as_handed_out(room):
    hand_in(room, "ann", program(0))
    hand_in(room, "bo", program(0))
    assert pairs(room.organiser)
    file = (io.BytesIO(program(0).encode()), "bot.py")
    room.organiser.does("/contests/class/house", name="skeleton", file=file)
    assert not pairs(room.organiser)


def test_source_and_changes(room):
    files = {
        "main.py": "x = 1\nprint('<b>\u202e')\n",
        "gone.txt": "old",
        "net.bin": b"\0\1",
        "<i>.txt": "word " * 200_000,
    }
    hand_in(room, "ann", bots.zipped(files), file_name="bot.zip")
    del files["gone.txt"]
    files |= {"main.py": files["main.py"].replace("1", "2"), "net.bin": b"\0\2"}
    second = hand_in(room, "ann", bots.zipped(files), file_name="bot.zip")
    ann, address = room.log_in("ann"), f"/versions/{second}"
    page = ann.get(f"{address}/source")
    assert '<span class="number">2</span>' in page.text and "print('<b>\\u202e')" in text_of(page)
    assert "<b>" not in page.text and "<i>" not in page.text and "style=" not in page.text
    assert "not text" in text_of(ann.get(f"{address}/source?file=net.bin"))
    huge = ann.get(f"{address}/source?file=<i>.txt")
    assert "only its start" in text_of(huge) and len(huge.data) < 20_000
    assert ann.get(f"{address}/source?file=../upload").status_code == 404

    changes = room.organiser.get(f"{address}/changes").text
    marked = re.findall(r"<(ins|del)>(.*?)</\1>", changes)
    assert [(how, re.sub("<.*?>", "", line)) for how, line in marked] == [
        *(("del", "x = 1"), ("ins", "x = 2"), ("del", "old"))
    ]
    assert "It is not text." in changes
    stranger = room.person("stranger")
    assert {stranger.get(f"{address}/{each}").status_code for each in ("source", "changes")} == {
        403
    }


def test_the_zip_has_everybody_and_the_commands_read_it(room, referee, tmp_path):
    room.change(bots_each=2)
    ann = hand_in(room, "ann", program(0))
    hand_in(room, "ann", program(5), file_name=FAILING)
    again = hand_in(room, "ann", program(0, "constants"), bot="again")
    hand_in(room, "bo", program(4), file_name=FAILING)
    bo = hand_in(room, "bo", program(1) + "def (", file_name=FAILING)
    hand_in(room, "di", program(3))
    erase(room, "di")
    deadline = this_moment()
    room.change(deadline=FAR_OFF)
    cy = hand_in(room, "cy", program(1, "renamed"))
    room.change(deadline=deadline)

    content = room.organiser.get("/contests/class/submissions.zip").data
    listed = zipfile.ZipFile(io.BytesIO(content)).read("referee-submissions.csv").decode()
    rows = list(csv.DictReader(io.StringIO(listed)))
    failed, late = f"FAILED-bo-bo-bot-{bo}", f"LATE-cy-cy-bot-{cy}"
    working = [f"ann-ann-bot-{ann}", f"ann-again-{again}"]
    assert [row["folder"] for row in rows] == [*working, failed, late]
    assert late.encode() in room.organiser.get("/api/v1/contests/class/submissions").data
    assert (rows[2]["status"], rows[2]["reason"]) == ("failed", "It failed.")

    (tmp_path / "all.zip").write_bytes(content)
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "all")
    found = json.loads(referee("similar", "all", "--json").stdout)
    assert [(each["a"], each["b"]) for each in found["pairs"]] == [(failed, late)]
    assert not found["left_out"]
    played = json.loads(
        referee("tournament", "all.zip", "--games", 12, "--jobs", 1, "--json").stdout
    )
    named = [each["name"] for each in played["bots"] + played["left_out"]]
    assert sorted(named) == sorted([*working, failed, late])
