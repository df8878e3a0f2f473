"""The viewer's motion, keys and links. Animations are paused as they start, so no test waits."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee.games import find_game
from referee.viewer.page import Shown, as_page
from tests.support.odd_games import random_game

CENTRE = """(card) => {
  const { x, y, width, height } = card.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
STEP_AND_FREEZE = """() => {
  document.querySelector("[aria-label^='Next move']").click();
  document.getAnimations().forEach((animation) => animation.pause());
  return document.getAnimations().length;
}"""
FINISH = "() => document.getAnimations().forEach((animation) => animation.finish())"


@pytest.fixture
def watch(tmp_path, visit):
    def open_page(games, place, motion="reduce"):
        (tmp_path / "out.html").write_text(as_page(games), "utf-8")
        page = visit(f"file://{tmp_path}").page
        page.emulate_media(reduced_motion=motion)
        page.goto(f"file://{tmp_path}/out.html#{place}")
        expect(page.locator(".felt").first).to_be_visible()
        return page

    return open_page


def test_a_card_travels_from_the_hand_unless_motion_is_unwanted(watch):
    record = random_game(find_game("durak"), list("abc"))
    at = next(at for at, move in enumerate(record.moves) if move.startswith("beat"))
    page = watch([Shown(1, record)], f"move={at}", "no-preference")
    card = page.locator(f"[data-face='{record.moves[at].split()[1]}']")
    in_hand = card.evaluate(CENTRE)
    page.evaluate(STEP_AND_FREEZE)
    assert card.evaluate(CENTRE) == pytest.approx(in_hand, abs=3)
    page.evaluate(FINISH)
    assert card.evaluate(CENTRE) != pytest.approx(in_hand, abs=30)
    page.emulate_media(reduced_motion="reduce")
    assert page.evaluate(STEP_AND_FREEZE) == 0


def test_a_fight_is_decided_pair_by_pair_with_its_sums(watch):
    record = random_game(find_game("battle"), ["a", "b"])
    at, move = next((at, move) for at, move in enumerate(record.moves) if "+" in move)
    added = move.split()[-1]
    page = watch([Shown(1, record)], f"move={at}", "no-preference")
    page.evaluate(STEP_AND_FREEZE)
    expect(page.locator(".fight")).to_contain_text(f"{added} = {sum(map(int, added.split('+')))}")
    first, second = page.locator(".sums").evaluate_all(
        "(sums) => sums.map((each) => each.getAnimations()[0].effect.getComputedTiming())"
    )
    assert 0 < first["endTime"] < second["delay"]


def test_long_names_leave_the_charts_figures_in_sight_on_a_phone(watch):
    record = random_game(find_game("battle"), ["W" * 40, "M" * 40])
    review = {"judge": "greedy", "chances": [[0.25, 0.75]] * (len(record.moves) + 1)}
    page = watch([Shown(1, record, review)], "move=1")
    page.set_viewport_size({"width": 390, "height": 844})
    for figure in ("25%", "75%"):
        expect(page.locator(".legend").get_by_text(figure)).to_be_in_viewport(ratio=0.9)


def test_the_keys_the_links_and_the_same_deal_beside_it(watch):
    record = random_game(find_game("battle"), ["one", "two"])
    twin = replace(record, seats=["two", "one"])
    twin.moves = [record.moves[0], record.moves[2], record.moves[1], *record.moves[3:]]
    review = {
        "judge": "greedy",
        "chances": [[0.5, 0.5]] * 12 + [[0.9, 0.1]] * (len(record.moves) - 11),
        "turning_points": [{"move": 12, "side": 0, "before": 0.5, "after": 0.9}],
    }
    page = watch([Shown(1, record, review), Shown(2, twin)], "")
    move = page.get_by_label("Move", exact=True)
    for key, frame in (("PageDown", 10), ("ArrowLeft", 9), ("k", 12)):
        page.keyboard.press(key)
        expect(move).to_have_value(str(frame))
    expect(page.locator(".seat:has(.leading) strong")).to_have_text("one")
    for key in "+vs":
        page.keyboard.press(key)
    expect(page.get_by_label("Speed")).to_have_value("2")
    expect(page).to_have_url(re.compile("#game=1&move=12&seat=0&beside=2$"))

    page.reload()
    expect(page.locator(".own strong")).to_have_text(["one", "two"])
    expect(page.locator(".seat.side-0 strong")).to_have_text(["one", "one"])
    page.get_by_role("link", name="The two games first differ").click()
    expect(move).to_have_value("2")
    page.get_by_role("list", name="All moves").get_by_role("link").nth(7).click()
    expect(move).to_have_value("7")

    page.keyboard.press("f")
    expect(page.locator(".sidebar")).to_be_hidden()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Copy a link to this move")
