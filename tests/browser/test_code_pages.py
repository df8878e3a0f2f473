from playwright.sync_api import expect

from tests.support import bots, copies
from tests.support.classroom import Classroom
from tests.support.serving import serving


def test_a_teacher_follows_a_similar_pair_to_its_source(tmp_path, visit):
    room = Classroom(tmp_path)
    written = copies.functions("python", 0, 3)
    disguises = ("renamed", "commented", "dead code")
    for name, *how in (("ann", written), ("bo", written[:2]), ("bo", written, disguises)):
        content = bots.zipped(copies.bot("python", *how) | {"notes.txt": "Hello"})
        room.student(name).upload(content, f"{name}-bot", "class", "bot.zip")
        room.worker.drain()
    with serving(room.app) as url:
        teacher = visit(url)
        teacher.log_in("teacher", at="/contests/class/similar")
        teacher.sees("Side by side")
        teacher.inspect("similar")
        teacher.click("Side by side")
        teacher.sees("Match 1")
        teacher.inspect("similar-pair")
        lines = [
            teacher.page.locator("mark", has_text=name).first for name in ("def f1(", "def my_1f")
        ]
        assert lines[0].bounding_box()["y"] == lines[1].bounding_box()["y"]
        teacher.click("See how it changed")
        expect(teacher.page.locator("ins").first).to_be_visible()
        teacher.inspect("changes")
        teacher.click("Source")
        teacher.sees("notes.txt")
        teacher.inspect("source")
