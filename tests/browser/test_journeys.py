"""Three people's whole jobs, on the real `referee serve`, starting from an empty folder."""

import csv
import io
import re
import time

import pytest
from playwright.sync_api import expect

from referee.match.rules import Rules
from tests.browser.conftest import is_our_turn
from tests.support import SAMPLES, bots, free_port, wait_for
from tests.support.cli import Cli
from tests.support.site import Api, Store

STRONG = (SAMPLES / "greedy/main.py").read_text()
FLAKY = bots.source(
    turn="""
        print("considering", len(message["legal"]), "moves")
        reply["note"] = "first of the list"
        assert games < 4 or turns < 5, "tired"
    """
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("journeys"), free_port()
    log = folder / "log"
    with log.open("w") as file:
        process = Cli(folder, REFEREE_DATA=folder / "data").start(
            "serve", "--port", port, "--workers", 2, stdout=file, stderr=file
        )
    try:
        api = Api(f"http://127.0.0.1:{port}")
        api.link = wait_for(lambda: re.search(r"http\S+/join/\S+", log.read_text()), "the link")[0]
        api.store = Store(folder)
        api.store.make_quick(games=300)
        yield api
    finally:
        process.terminate()
        process.communicate()
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture
def organiser(server, visit):
    teacher = visit(server.url)
    if teacher.page.request.get(server.link).ok:
        teacher.page.goto(server.link)
        teacher.inspect("join")
        teacher.join(server.link, "teacher")
    else:
        teacher.page.goto("/login")
        teacher.inspect("login")
        teacher.log_in("teacher")
    return teacher


def test_from_the_printed_link_to_a_ranked_bot(server, organiser, visit):
    for board in (0, 1):
        expect(organiser.page.locator(".leaderboard").nth(board)).to_contain_text("greedy")
    organiser.click("Upload a bot")
    organiser.inspect("upload")
    organiser.upload("champion", STRONG)
    organiser.sees("Ranked")

    def is_above_random():
        rows = {row["name"]: row for row in server.get("contests/battle/leaderboard")["bots"]}
        return rows["champion"]["interval"][0] > rows["random"]["interval"][1]

    wait_for(is_above_random, "a clear lead")
    expect(organiser.page.locator(".leaderboard tbody tr").last).to_contain_text("random")
    organiser.inspect("version-ranked")

    organiser.click("Organise")
    organiser.click("Make an invitation link")
    organiser.inspect("organise")
    second = visit(server.url)
    second.join(organiser.page.locator(".copyable code").inner_text(), "second")
    second.click("Upload a bot")
    second.upload("runner-up", "", "empty.py")
    second.sees("The file is empty")
    expect(second.page.get_by_label("Bot's name")).to_have_value("runner-up")
    second.upload("runner-up", bots.source())
    second.sees("Ranked")
    second.page.goto("/contests/battle/upload")
    second.upload("runner-up", "import missing_module")
    second.sees("No module named 'missing_module'")
    second.sees("Version 1 plays on")
    second.inspect("version-failed")

    second.click("Upload another")
    project = {"first.py": bots.source(), "greedy.py": STRONG, "tests/test_greedy.py": ""}
    second.upload("runner-up", bots.zipped(project), "project.zip")
    second.sees("Which file starts your bot?")
    second.inspect("upload-choice")
    second.page.get_by_label("first.py").check()
    second.click("Upload", "button")
    expect(second.page.locator(".making")).to_contain_text("Programfirst.py")
    second.sees("tests/ (a test)")
    second.inspect("version-making")


def test_someone_watching(server, visit):
    wait_for(lambda: server.get("contests/durak/leaderboard")["bots"], "games")
    watcher = visit(server.url)
    page = watcher.page
    page.goto("/")
    watcher.sees("referee new my_bot")
    watcher.inspect("home")
    for game in ("battle", "durak"):
        page.goto(f"/games/{game}")
        expect(page.locator(".pictures .card").first).to_be_visible()
        watcher.inspect(f"rules-{game}")
    page.goto("/contests/battle/leaderboard")
    watcher.inspect("leaderboard")
    for tab in ("Crosstable", "Matches"):
        watcher.click(tab)
        watcher.inspect(tab.lower())
    page.goto("/contests/durak/leaderboard")
    watcher.click("greedy")
    watcher.sees("Against each opponent")
    watcher.inspect("bot")
    watcher.click("Ladder")
    watcher.inspect("match")
    watcher.click("Game 1")

    counter = page.locator(".counter")
    watcher.click("Next move")
    watcher.sees("attacks")
    page.keyboard.press("ArrowRight")
    expect(counter).to_contain_text("Move 2 ")
    watcher.click("Play")
    expect(counter).to_contain_text("Move 3 ")
    watcher.click("Pause")
    page.get_by_label("Move", exact=True).fill("20")
    expect(page).to_have_url(re.compile("#move=20$"))
    page.reload()
    expect(counter).to_contain_text("Move 20 ")
    assert page.locator(".hand .back").count() == 0
    watcher.inspect("replay-durak")
    page.get_by_label("Show").select_option("1")
    assert page.locator(".hand .back").count() > 0 == page.locator(".own .back").count()
    page.locator("h1").click()
    page.keyboard.press("End")
    expect(page.locator(".story")).to_contain_text("win")
    page.locator(".rotations a").first.click()
    watcher.sees("Game 2 of")
    page.goto("/nowhere")
    watcher.inspect("error")


def play_a_move(page):
    """Clicks until the move is made, and returns whether the game goes on."""
    if not is_our_turn(page):
        return False
    with page.expect_request(lambda request: request.method == "POST"):
        for _ in range(3):
            page.locator("#moves button, .pick[aria-pressed=false]").first.dispatch_event("click")
            if not page.locator("[aria-pressed=true]").count():
                break
    return True


def test_someone_with_a_bot(server, visit):
    server.store.user("author")
    author = visit(server.url)
    page = author.page
    page.goto("/contests/battle/upload")
    author.log_in("author")
    author.upload("flaky", FLAKY)
    author.sees("Where it faulted")
    author.sees("Crash at move")

    page.goto("/contests/battle")
    author.click("flaky")
    author.inspect("bot-own")
    author.click("Crash at move")
    for words in ("AssertionError: tired", "considering"):
        expect(page.locator(".remarks")).to_contain_text(words)
    author.inspect("replay-fault")
    page.keyboard.press("Home")
    while "first of the list" not in page.locator(".remarks").inner_text():
        page.keyboard.press("ArrowRight")

    page.goto("/contests/battle/upload")
    author.upload("flaky", STRONG + "# mine")
    author.sees("Elo on v1")
    author.click("flaky")
    author.click("Version 1")
    with page.expect_download() as download:
        author.click("Download")
    assert download.value.path().read_text() == FLAKY
    author.click("Roll back")
    author.sees("Version 1 is playing again")
    own_page = page.url

    page.goto("/bots/1")
    author.click("Challenge with flaky")
    author.sees("20 games of battle")
    author.click("Account")
    author.click("Make a token")
    author.inspect("account")
    assert server.get("me", page.locator(".copyable code").inner_text())["name"] == "author"

    server.store.set_contest("durak", rules=Rules.checked("durak", {"max_turns": 12}))
    for game in ("battle", "durak"):
        page.goto(f"/contests/{game}")
        author.click("Play a bot")
        author.inspect("choose")
        author.click("Deal")
        while not (all(play_a_move(page) for _ in range(4)) and is_our_turn(page)):
            author.click("Play again")  # now and then a game is over that soon
            author.click("Deal")
        table = page.locator("#board").inner_html()
        page.reload()
        assert page.locator("#board").inner_html() == table and page.locator("#board .back").count()
        author.inspect(f"play-{game}")
        while play_a_move(page):
            pass
        author.click("Watch the replay")
        author.sees("@author")

    page.goto(own_page)
    author.click("Withdraw")
    author.sees("withdrawn")


def downloaded_rows(visitor, name):
    with visitor.page.expect_download() as download:
        visitor.click(name)
    return list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))


def test_someone_running_a_class(server, organiser, visit):
    page = organiser.page
    organiser.click("Organise")
    organiser.click("New contest")
    organiser.fill(
        {
            "Title": "Class 9b",
            "Game": "durak",
            "Seats": "2",
            "Time zone": "Europe/Lisbon",
            "Deadline": "2099-06-01T17:00",
            "Ladder: games": "90",
            "Final: games": "90",
            "Grading games": "6",
        }
    )
    organiser.click("Create the contest")
    organiser.sees("3 to 5 players")
    organiser.inspect("new-contest")
    organiser.fill({"Seats": "3"})
    organiser.click("Create the contest")
    organiser.sees("Bring in a roster")
    overview = page.url
    organiser.click("House bots")
    organiser.click("search")
    organiser.click("Withdraw")
    organiser.sees("withdrawn")
    page.goto(overview)

    organiser.click("Bring in a roster")
    organiser.inspect("roster")
    roster = "Class 9b;;\r\nName;E-mail;Team\r\n"
    roster += "Pupil Één;one@example.org;Reds\r\nPupil Two;two@example.org;\r\n"
    page.get_by_label("CSV file").set_input_files(
        {"name": "9b.csv", "mimeType": "text/csv", "buffer": roster.encode("cp1252")}
    )
    organiser.click("Preview")
    organiser.sees("Pupil Één")
    organiser.inspect("preview")
    organiser.click("Confirm the ticked rows")
    pupil = visit(server.url)
    pupil.join(downloaded_rows(organiser, "Download the invitations")[0]["link"], "pupil")
    pupil.sees("1 Jun 2099, 17:00 Europe/Lisbon")
    pupil.click("Upload a bot")
    pupil.upload("homework", STRONG)

    organiser.click("House bots")
    organiser.inspect("house")
    pupil.sees("Ranked")
    page.goto("/contests/class-9b/entrants")
    organiser.fill({"Until, in Europe/Lisbon": "2099-06-03T17:00"})
    organiser.click("Save the extension")
    organiser.sees("extended to 3 Jun 2099")
    organiser.inspect("entrants")
    organiser.click("Save the extension")
    organiser.click("Settings")
    organiser.click("Pause play")
    organiser.click("Resume play")
    organiser.inspect("settings")

    server.store.set_contest("class-9b", deadline=time.time())
    organiser.click("Final", "link")
    organiser.sees("only staff see this")
    organiser.inspect("final")
    pupil.page.goto("/contests/class-9b/final")
    pupil.sees("not published yet")
    organiser.click("Publish")
    pupil.page.reload()
    pupil.sees("homework")
    grades = downloaded_rows(organiser, "Grade sheet")
    assert [(row["names"], row["rank"]) for row in grades] == [
        ("Pupil Één", "1"),
        ("Pupil Two", ""),
    ]

    organiser.click("Organise")
    organiser.click("People")
    organiser.inspect("people")
    page.get_by_role("row", name="pupil").get_by_role("button", name="Reset password").click()
    pupil.page.goto(page.locator(".copyable code").inner_text())
    pupil.fill({"New password": "another password"})
    pupil.click("Set it")
    pupil.sees("Your new password is set")
    organiser.click("Status")
    organiser.sees("Games a second")
    organiser.inspect("status")
    page.get_by_role("link", name="Log", exact=True).click()
    organiser.sees("published revision 1")
    organiser.inspect("log")
