import re

import pytest
from playwright.sync_api import expect

from tests.support.cups import CupRoom
from tests.support.serving import serving

LONG_NAMES = ["W" * 40, "深度学习扑克牌大师超级无敌冠军机器人第三代", "بطل الورق الذي لا يقهر"]
PROJECTORS = [(1920, 1080), (1280, 720), (1024, 768)]
STICKING_OUT = """() => {
  const room = document.querySelector("main").getBoundingClientRect();
  const sticksOut = (element) => {
    const { top, right, bottom, left, width } = element.getBoundingClientRect();
    const over = [room.top - top, right - room.right, bottom - room.bottom, room.left - left];
    return width > 0 && Math.max(...over) > 2;
  };
  const drawn = "main *:not(.cup-table *, .cup-row bdi, .cup-confetti, .cup-confetti *)";
  return [...document.querySelectorAll(drawn)].filter(sticksOut).map((each) => each.outerHTML);
}"""
PRESS_TWICE = """() => {
  const press = () => new KeyboardEvent("keydown", { key: " ", bubbles: true });
  document.body.dispatchEvent(press());
  document.body.dispatchEvent(press());
}"""


@pytest.fixture
def room(tmp_path):
    room = CupRoom(tmp_path, entrants=0)
    for number, name in enumerate([*LONG_NAMES, "plain"]):
        room.upload(f"student{number}", name)
    room.settle()
    with serving(room.app) as url:
        room.url = url
        yield room


def pause(page):
    page.wait_for_timeout(600)  # a quicker press is taken for a slip


def shows(page, state):
    expect(page.locator("body")).to_have_attribute("data-scene", state["kind"])
    for row in state["standings"][:1] if state["kind"] == "standings" else ():
        expect(page.locator("#scene .cup-new .cup-name")).to_have_text(row["bot"]["name"])


def fits_every_projector(page):
    for width, height in PROJECTORS:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.evaluate(STICKING_OUT) == []


def test_a_whole_evening_on_a_projector_and_a_phone(room, visit):
    cup = room.make_cup(title="<b>Spring</b> cup")
    presenter, spectator = visit(room.url), visit(room.url)
    screen, phone = presenter.page, spectator.page

    def press(key="Space", by=1):
        expected = cup.rehearsed(cup.presenters()["presenter"]["step"] + by)
        pause(screen)
        screen.keyboard.press(key)
        shows(screen, expected)
        assert cup.presenters()["presenter"]["step"] == expected["presenter"]["step"]
        return expected

    def press_until(kind):
        while (state := press("PageDown"))["kind"] != kind:
            pass
        return state

    def stays_put(act):
        turn = cup.state()["turn"]
        pause(screen)
        act()
        pause(screen)
        assert cup.state()["turn"] == turn

    presenter.log_in("teacher", at=f"{cup.url}/presenter")
    presenter.sees("still being played")
    room.settle()
    room.chart_games(playouts=20)
    presenter.sees("ready to begin")
    presenter.sees("<b>Spring</b> cup")
    expect(screen.get_by_role("img", name="QR code")).to_be_visible()
    fits_every_projector(screen)
    phone.set_viewport_size({"width": 375, "height": 740})
    phone.goto(cup.url)

    # A rehearsal is marked, keeps its place through a reload, and reveals nothing.
    screen.goto(f"{cup.url}/rehearsal")
    expect(screen.get_by_text("Spectators see none of this")).to_be_visible()
    stays_put(lambda: screen.keyboard.press("Space"))
    shows(screen, cup.rehearsed(1))
    screen.reload()
    shows(screen, cup.rehearsed(1))
    screen.goto(f"{cup.url}/presenter")

    # A held key takes one step, and no key counts while a card is being turned over.
    pause(screen)
    screen.keyboard.down("Space")
    shows(screen, cup.rehearsed(1))
    stays_put(lambda: screen.keyboard.down("Space"))
    screen.keyboard.up("Space")
    screen.emulate_media(reduced_motion="no-preference")
    tools = screen.context.new_cdp_session(screen)
    tools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    shows(phone, press("ArrowRight"))
    stays_put(lambda: screen.keyboard.press("Space"))
    screen.emulate_media(reduced_motion="reduce")
    tools.send("Animation.setPlaybackRate", {"playbackRate": 1})
    shows(phone, press("PageUp", by=-1))
    fits_every_projector(screen)

    # A press while the connection is down takes its one step when it is back.
    screen.context.set_offline(True)
    pause(screen)
    screen.keyboard.press("Space")
    expect(screen.get_by_role("alert")).to_contain_text("connection is lost")
    screen.context.set_offline(False)
    shows(screen, cup.rehearsed(2))
    expect(screen.get_by_role("alert")).to_be_empty()
    presenter.complaints = [each for each in presenter.complaints if "DISCONNECTED" not in each]

    seen = set()
    state = press_until("bracket")
    while state["kind"] != "podium":
        is_first = state["kind"] not in seen
        seen.add(state["kind"])
        if state["kind"] == "game":
            game = room.organiser.get(state["presenter"]["game_url"]).json
            expect(screen.locator("#coming")).to_contain_text("The end of this game")
            if is_first:
                # The phone follows move by move, and a doubled key ends the game and no more.
                screen.wait_for_event("response", lambda answer: "/move" in answer.url)
                screen.keyboard.press("p")
                expect(screen.locator("#coming")).to_contain_text("Paused")
                move = int(screen.locator(".cup-game").get_attribute("data-frame"))
                expect(phone.locator(".cup-game")).to_have_attribute("data-frame", str(move))
                assert 0 < move < len(game["frames"]) - 1
                spectator.sees(game["frames"][move]["text"])
                spectator.sees("%")
                assert game["verdict"] not in phone.locator("main").inner_text()
            stays_put(lambda: screen.evaluate(PRESS_TWICE))
            expect(screen.locator("#coming")).to_contain_text("The result")
        if state["kind"] == "result":
            presenter.sees(state["tie"]["result"]["luck_in_words"])
        if is_first:
            shows(phone, state)
            fits_every_projector(screen)
        if is_first and state["kind"] == "result":
            screen.reload()
            shows(screen, state)
            spectator.inspect("evening-phone")
            spectator.click("Bracket", "button")
            expect(phone.locator("#bracket .cup-won")).to_have_count(1)
            spectator.click("Now", "button")
        state = press()
    assert seen == {"bracket", "tie", "game", "result"}
    fits_every_projector(screen)
    presenter.inspect("evening-podium")

    spectator.click("See and share")
    champion = state["podium"][0]["bot"]["name"]
    expect(phone).to_have_title(f"{champion} wins <b>Spring</b> cup")
    assert champion in phone.locator("[property='og:description']").get_attribute("content")
    expect(phone.locator("script")).to_have_count(0)
    expect(phone.get_by_role("link", name="Watch the best game")).to_have_count(4)
    spectator.inspect("evening-result")
    spectator.click("Watch the best game: Final")
    expect(phone.locator("#viewer")).to_contain_text(champion)


def test_a_second_window_follows_the_one_in_which_keys_are_pressed(room, visit):
    cup = room.finished_cup()
    cup.step_to("tie")
    presenter = visit(room.url)
    laptop, projector = presenter.page, presenter.page.context.new_page()
    presenter.log_in("teacher", at=f"{cup.url}/presenter")
    shows(laptop, cup.presenters())
    projector.goto(f"{cup.url}/presenter")

    pause(laptop)
    laptop.keyboard.press("Enter")
    expect(laptop.locator(".cup-game")).to_have_attribute("data-frame", re.compile("[1-9]"))
    laptop.keyboard.press("p")
    expect(laptop.locator("#coming")).to_contain_text("Paused")
    move = laptop.locator(".cup-game").get_attribute("data-frame")
    expect(projector.locator(".cup-game")).to_have_attribute("data-frame", move)
    for _ in range(4):
        projector.wait_for_event("response", timeout=180_000)
    assert projector.locator(".cup-game").get_attribute("data-frame") == move
    assert cup.state()["game"]["move"] == int(move)

    # A key counts even while cards are moving.
    projector.evaluate("document.querySelector('.cup-table').animate({ opacity: 0.9 }, 1e7).id")
    projector.keyboard.press("PageDown")
    expect(laptop.locator("#coming")).to_have_text("Next: The result")
