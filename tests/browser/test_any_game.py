"""Games of every kind on the site: watched, played by hand, and shown after their rules change."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from referee_server.db import Bot, Contest, VersionStatus
from tests.browser.conftest import is_our_turn
from tests.support import bots, odd_games, wait_for
from tests.support.site import LEASE, Site

pytestmark = pytest.mark.xdist_group("test_any_game")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any-game")
    with Site(folder, lease_seconds=LEASE) as site:
        site.packages = folder / "packages"
        site.cli.environment["PYTHONPATH"] = odd_games.install(site.packages)
        site.pause_the_first_contests()
        site.token = site.user("teacher", is_organiser=True)
        site.start("scheduler", "worker", "tables", "site")
        yield site
    assert "Traceback" not in site.log.read_text(), site.log.read_text()


@pytest.fixture
def teacher(site, visit):
    visitor = visit(site.url)
    visitor.log_in("teacher", at="/")
    return visitor


def active_bot(site, slug, name):
    """Waits for it to pass its check, and returns its id."""
    query = select(Bot.id).filter_by(name=name).join(Contest).filter_by(slug=slug)
    query = query.where(Bot.versions.any(status=VersionStatus.ACTIVE))
    return wait_for(lambda: site.read(query), name)[0]


def new_contest(site, slug, game, **options):
    contest = {"slug": slug, "rules": {"game": game, "options": options}, "is_paused": True}
    answer = site.ask("POST", "contests", site.token, json=contest)
    assert answer.ok, answer.text
    site.make_quick()


def sit_down(site, visitor, game, **options):
    """In a new contest, against `random`."""
    new_contest(site, game, game, **options)
    random = active_bot(site, game, "random")
    visitor.page.goto(f"/contests/{game}/play?bot={random}")
    visitor.click("Deal")
    visitor.sees("Your turn")


def click_to_move(page, element):
    """Returns the move that the click made."""
    with page.expect_request(lambda request: request.method == "POST") as sent:
        element.click(position={"x": 8, "y": 12})  # the rest of a card may be covered
    return sent.value.post_data_json["move"]


def play_on(page, what=".pick"):
    """Clicks the first that there is of `what` until the game is over, and returns the moves."""
    moves = []
    while is_our_turn(page):
        moves.append(click_to_move(page, page.locator(what).first))
    return moves


def hold_contest(site, teacher, game):
    """Makes it, enters a bot, and opens one of the ladder's games."""
    teacher.page.goto("/organise/new")
    teacher.fill({"Title": game, "Game": game, "Ladder: games": "20"})
    teacher.click("Create the contest")
    teacher.sees(f"Rules of {game}")
    site.make_quick(games=100)  # enough for 30 deals each, and so for a place
    teacher.page.goto(f"/contests/{game}/upload")
    teacher.upload("mine", bots.source())
    teacher.sees("Ranked")
    teacher.page.goto(f"/contests/{game}/leaderboard")
    expect(teacher.page.locator(".leaderboard")).to_contain_text("mine")
    teacher.sees("Points a game")
    teacher.inspect(f"{game}-leaderboard")
    teacher.page.goto(f"/contests/{game}/matches")
    teacher.click("Ladder")
    teacher.click("Game 1")


def test_hearts(site, teacher):
    page = teacher.page
    hold_contest(site, teacher, "hearts")
    teacher.click("Next move")
    expect(page.locator(".story")).to_contain_text("passes")
    page.get_by_label("Show").select_option("1")
    page.locator("h1").click()
    page.keyboard.press("Home")
    name = page.locator(".own strong").inner_text()
    stories = []
    while not (stories and "plays" in stories[-1]):
        page.keyboard.press("ArrowRight")
        stories.append(page.locator(".story").inner_text())
        assert page.locator(".seat:not(.own) .rank").count() == 0
    assert [each.startswith(name) for each in stories if "passes" in each] == [True] * 3
    page.keyboard.press("End")
    expect(page.locator(".story")).to_contain_text(re.compile(r"wins? with -?\d+ point"))
    expect(page.locator(".scores dd")).to_have_count(4)

    page.goto("/contests/hearts/play")
    teacher.click("Deal")
    for _ in range(6):
        assert is_our_turn(page)
        click_to_move(page, page.locator(".own .pick").first)
    assert is_our_turn(page)
    state = site.get(page.url.split("/", 3)[3], site.token)
    assert [each.startswith("@teacher") for each in state["told"] if "passes" in each] == [True] * 3
    teacher.inspect("hearts-live")
    # A finger can't point first, so its tap only says what the move will do.
    page.locator("#board").dispatch_event("pointerdown", {"pointerType": "touch"})
    page.locator(".own .pick").first.dispatch_event("click")
    expect(page.locator("#preview")).to_contain_text(re.compile("^Play .+[♣♦♥♠]"))
    teacher.click("Cancel")
    assert len(play_on(page, ".own .pick")) == 10
    expect(page.locator(".scores dd")).to_have_text([re.compile(r"^-?\d+ points?$")] * 4)


def test_spades(site, teacher):
    page = teacher.page
    hold_contest(site, teacher, "spades")
    page.get_by_label("Move", exact=True).fill("15")
    expect(page.locator(".trick .card")).to_have_count(3)
    expect(page.get_by_text("team 1")).to_have_count(2)
    teacher.inspect("spades-replay")
    teacher.click("Last move")
    expect(page.locator(".story strong")).to_have_text(re.compile(r"^[a-z ]+ with -?\d+ points?\."))
    expect(page.locator(".scores dd")).to_have_count(2)

    page.goto("/contests/spades/play")
    teacher.fill({"Partner": "mine", "Opponent 1": "random", "Opponent 2": "random"})
    teacher.click("Deal")
    expect(page.locator(".seat", has_text="partner").locator("strong")).to_have_text("mine")
    assert is_our_turn(page) and not page.locator(".pick").count()
    assert click_to_move(page, page.get_by_role("button", name="Bid 3")) == "bid 3"
    assert len(play_on(page, ".own .pick")) == 13
    expect(page.locator(".scores")).to_contain_text(re.compile("@teacher & mine|mine & @teacher"))
    teacher.inspect("spades-over")


def test_a_grid_with_an_opening_and_then_without_its_plug_in(site, teacher):
    page = teacher.page
    sit_down(site, teacher, "noughts", opening_moves=2)
    teacher.sees("Choose a marked square")
    expect(page.locator("#told").get_by_text("The referee makes a random opening")).to_have_count(2)
    teacher.inspect("grid-live")
    moves = play_on(page)
    verdict = page.locator("#prompt").inner_text()
    teacher.click("Watch the replay")
    teacher.click("Next move")
    teacher.sees("random opening move")
    replay = page.url.partition("#")[0]

    def reinstall(old, new):
        page.goto("about:blank")  # so that no request is cut off
        odd_games.install(site.packages, old, new)
        site.kill("site")
        site.start("site")
        page.goto(replay)

    try:
        reinstall('"Three in a row."', '"Three in a row."\n    version = 2')
        teacher.sees("played under other rules")
        expect(page.locator(".square")).to_have_count(9)
        reinstall('f"mark {cell}"', 'f"put {cell}"')
        teacher.sees("the rules of noughts have changed")
        reinstall("LINES = ", "from json import no_such_name\nLINES = ")
        for words in ("can't be loaded", verdict, *moves):
            teacher.sees(words)
        assert "__init__.py" not in page.content()
        teacher.inspect("plug-in-gone")
        match = replay.partition("/games")[0]
        assert page.request.get(match).ok and page.request.get(f"{match}/games.jsonl").ok
        page.goto("/contests/noughts/play")
        teacher.click("Deal")
        teacher.sees("This game can't be played now. The plug-in for noughts can't be loaded")
        expect(page.get_by_role("alert")).not_to_contain_text("__init__.py")
    finally:
        reinstall("", "")


def test_a_subclass_of_durak_keeps_its_table(site, teacher):
    page = teacher.page
    sit_down(site, teacher, "brief")
    teacher.sees("Stock: ")
    assert page.locator(".own .card").count() and page.locator(".seat .back").count()
    seat = page.locator(".own").get_attribute("data-seat")
    page.keyboard.press("h")
    expect(page.locator("#preview")).to_contain_text("greedy would do this")
    page.keyboard.press("Escape")
    assert play_on(page, ".own .pick, #moves button")
    teacher.click("Watch the replay")
    teacher.sees("attacker")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#debug code")).to_contain_text(re.compile(rf"--seat {seat} --move \d+$"))


def test_a_game_that_cannot_show_itself_is_still_played(site, teacher):
    page = teacher.page
    sit_down(site, teacher, "clumsy")
    assert play_on(page, "#moves button")
    for words in ("`gesture` gave clicks", "`describe` failed", "<i>enough</i>", "@teacher: mark"):
        teacher.sees(words)
    teacher.click("Watch the replay")
    teacher.sees("`table_layout` failed with FileNotFoundError")
    teacher.sees("cells")
    assert "of the host" not in page.content()


def test_odd_faces_thousands_of_moves_and_a_restart(site, teacher):
    page = teacher.page
    sit_down(site, teacher, "bazaar")
    faces = page.locator(".own .rank").all_inner_texts()
    assert faces == ["11", "X", "X", "wild", "skip", "10", "104", "<b>draw two</b>", "🂡"]
    assert page.locator(".own .suit").count() == 1
    assert page.locator(".pick").count() == page.locator(".own .pick").count() == 5
    expect(page.locator("#moves button").first).to_have_text("skip")
    teacher.sees("of 2,002 moves")
    teacher.inspect("bazaar-live")
    page.get_by_label("Find a move").fill("2999")
    assert click_to_move(page, page.locator("#moves button")) == "offer 2999"

    assert is_our_turn(page)
    address = f"{page.url}/state"
    before = page.request.get(address).json()
    site.kill("tables")
    site.start("tables")
    assert click_to_move(page, page.locator(".pick", has_text="skip")) == "play skip"
    assert is_our_turn(page)
    after = page.request.get(address)
    assert after.json()["view"]["dice"][:2] == before["view"]["dice"]
    assert after.json()["told"] == ["@teacher: offer 2999.", "@teacher: play skip."]
    page.locator(".pick", has_text="X").first.click(position={"x": 8, "y": 12})
    assert click_to_move(page, page.locator(".pick", has_text="X").last) == "play X X"
    expect(page.locator(".scores")).to_contain_text("1,500 coins")

    saved = site.get(f"matches/{before['id']}/games/1", site.token)
    assert saved["chance"] not in after.text()
    teacher.click("Watch the replay")
    teacher.click("Last move")
    expect(page.locator(".wrapped")).to_have_text(f"🎲 {'long' * 100}{' '.join(saved['moves'])} 🎲")


def test_the_partner_sits_with_the_person_in_any_seat(site):
    new_contest(site, "pairs", "spades")
    names = ("greedy", "random", "random")
    company = {"opponents": [active_bot(site, "pairs", name) for name in names]}
    seats = set()
    while len(seats) < 4:
        table = site.ask("POST", "contests/pairs/tables", site.token, json=company).json()
        assert table["names"][(table["seat"] + 2) % 4] == "greedy"
        seats.add(table["seat"])
