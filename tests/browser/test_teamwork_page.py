from playwright.sync_api import expect

from tests.support.serving import serving
from tests.support.teamwork_class import HELPER, hold_class


def test_an_organiser_reads_the_report_and_watches_a_game(tmp_path, monkeypatch, visit):
    room = hold_class(tmp_path, monkeypatch)
    with serving(room.app) as url:
        teacher = visit(url)
        teacher.log_in("teacher", at="/contests/class")
        teacher.click("Teamwork")
        teacher.sees(f"{HELPER} may be helping bob-bot")
        teacher.inspect("teamwork")
        teacher.page.get_by_role("link", name=", game").first.click()
        expect(teacher.page.locator(".seat")).to_have_count(4)
        teacher.page.keyboard.press("End")
        expect(teacher.page.locator(".story")).to_contain_text("bob-bot wins")
