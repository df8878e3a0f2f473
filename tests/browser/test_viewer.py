from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee.games import find_game
from referee.match.replay import Replay
from tests.support.odd_games import random_game

TABLES = [(game, size) for game in ("battle", "durak") for size in find_game(game).table_sizes]
# The cards that stick out of their seat, or out of the middle.
STRAYS = """() => [...document.querySelectorAll(".felt .card")].filter((card) => {
  const inner = card.getBoundingClientRect();
  const outer = card.closest(".seat, .middle").getBoundingClientRect();
  const overhangs = [
    outer.left - inner.left, inner.right - outer.right,
    outer.top - inner.top, inner.bottom - outer.bottom,
  ];
  return Math.max(...overhangs) > inner.width / 4;
}).map((card) => card.ariaLabel)"""


@pytest.mark.parametrize(("game", "seats"), TABLES)
def test_the_offline_viewer_draws_the_cards_of_the_rules_own_views(
    referee, tmp_path, visit, game, seats
):
    record = random_game(find_game(game), ["<b>", *map(str, range(1, seats))])
    record.notes = [{"seat": 0, "at": 0, "text": "</script><i>"}]
    (tmp_path / "saved.jsonl").write_bytes(record.as_line() * 2)
    referee("replay", "saved.jsonl", "--html", "out.html", "--chart-seconds", 0)
    move = len(record.moves) // 2
    replay = Replay(record)
    for _ in zip(range(move), replay.steps(), strict=False):
        pass

    watcher = visit(f"file://{tmp_path}")
    page = watcher.page
    page.goto(f"file://{tmp_path}/out.html#game=2&move={len(record.moves)}")
    watcher.sees("win")
    page.get_by_label("Move", exact=True).fill(str(move))
    view = replay.game.view(None)
    if game == "durak":
        expected = [code[0].replace("T", "10") for hand in view["hands"] for code in hand]
    else:
        values = (
            value
            for army in view["seats"]
            for pile in army["front"] + army["base"]
            for value in pile["cards"]
        )
        expected = [{11: "J", 12: "Q", 13: "K"}.get(value, str(value)) for value in values]
    assert sorted(page.locator(".seat .rank").all_inner_texts()) == sorted(expected)
    watcher.sees("<b>")
    assert page.evaluate(STRAYS) == []
    if (game, seats) in (("battle", 12), ("durak", 5)):
        watcher.inspect(f"offline-{game}-{seats}")


def test_a_game_whose_plug_in_is_gone_among_others(referee, tmp_path, visit):
    record = random_game(find_game("battle"), ["one", "two"])
    fault = {"seat": 1, "kind": "crash", "at": 2, "detail": "<b>why</b>"}
    gone = replace(record, game="gone", moves=["<i>a</i>", "b"], winners=[0], faults=[fault])
    (tmp_path / "saved.jsonl").write_bytes(gone.as_line() + record.as_line())
    referee("replay", "saved.jsonl", "--html", "out.html", "--chart-seconds", 0, status=1)
    watcher = visit(f"file://{tmp_path}")
    page = watcher.page
    page.goto(f"file://{tmp_path}/out.html")
    page.keyboard.press("End")
    for words in ("not installed here", "one wins.", "two faulted at move 3", "<b>why</b>"):
        watcher.sees(words)
    expect(page.locator(".plain-moves li")).to_have_text(gone.moves)
    expect(page.get_by_role("button", name="Play")).to_be_hidden()
    page.get_by_label("Game").select_option("1")
    watcher.click("Next move")
    watcher.sees("to the front")
    assert not page.locator(".plain-moves").count()
