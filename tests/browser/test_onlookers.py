"""The front page's game, and a leaderboard that changes under its reader."""

import pytest
from playwright.sync_api import expect

from tests.support.classroom import Classroom, with_strengths
from tests.support.serving import serving


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("onlookers"), ladder_games=200, replays="everyone")
    with serving(room.app) as url:
        room.url = url
        yield room


def test_the_front_pages_game_is_still_until_asked_if_motion_is_unwelcome(room, visit):
    visitor = visit(room.url)
    page = visitor.page
    page.emulate_media(reduced_motion="reduce")
    page.clock.install()
    page.goto("/")
    visitor.sees("Two house bots play Battle")
    table = page.locator(".featured-table")

    def moves_on():
        before = table.text_content()
        page.clock.run_for(4000)
        return table.text_content() != before

    assert not moves_on()
    page.get_by_role("button", name="Play").click()
    assert moves_on()
    page.get_by_role("button", name="Pause").click()
    assert not moves_on()


def test_the_leaderboard_changes_without_losing_the_readers_place(room, visit, monkeypatch):
    with_strengths(room, monkeypatch)
    room.upload("a", file_name="-3.py")
    room.settle()
    page = visit(room.url).page
    page.set_viewport_size({"width": 375, "height": 400})
    page.clock.install()
    page.goto("/contests/class/leaderboard")
    expect(page.locator("tbody tr").last).to_contain_text("a-bot")
    expect(page.get_by_role("columnheader", name="Beats next")).to_be_hidden()
    page.get_by_text("Finer statistics").click()
    link = page.get_by_role("link", name="Watch a-bot play")
    link.focus()
    scrolled = "[scrollY, document.querySelector('.scroll').scrollLeft]"
    before = page.evaluate(scrolled)
    assert all(before)

    room.upload("a", file_name="3.py")
    room.settle()
    page.clock.run_for(15_000)
    expect(page.locator("tbody tr").first).to_contain_text("a-bot")
    expect(link).to_be_focused()
    expect(page.get_by_role("columnheader", name="Beats next")).to_be_visible()
    assert page.evaluate(scrolled) == pytest.approx(before, abs=30)

    page.get_by_role("link", name="a-bot", exact=True).click()
    opponent = page.get_by_role("group", name="Opponents").get_by_role("link", name="greedy")
    name = opponent.bounding_box()
    assert name["width"] > name["height"], "A phone has squeezed the name into a column"
