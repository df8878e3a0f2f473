import pytest

from referee.games import find_game
from referee.games.suite import Trial
from referee.match.records import SavedGame
from referee.match.replay import Replay

TABLES = [(game, size) for game in ("battle", "durak") for size in find_game(game).table_sizes]


@pytest.mark.parametrize(("game", "seats"), TABLES)
def test_the_offline_viewer_draws_the_cards_of_the_rules_own_views(
    referee, tmp_path, visit, game, seats
):
    trial = Trial(find_game(game), seats, seed=1)
    list(trial.positions())
    record = SavedGame(
        game,
        trial.options,
        "deal",
        ["<b>", *map(str, range(1, seats))],
        [0] * seats,
        trial.deck,
        [move for _, move, _ in trial.moves],
        trial.game.winners,
        notes=[{"seat": 0, "at": 0, "text": "</script><i>"}],
    )
    (tmp_path / "saved.jsonl").write_bytes(record.as_line() * 2)
    referee("replay", "saved.jsonl", "--html", "out.html")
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
    if (game, seats) in (("battle", 12), ("durak", 5)):
        watcher.inspect(f"offline-{game}-{seats}")
