import json
import re
import runpy

from referee.env import env
from referee.games import suite
from tests.support import ROOT, examples
from tests.support.manual import follow


def test_the_second_tutorial_learns_at_a_small_size(tmp_path, referee):
    page = (ROOT / "docs/training.md").read_text()
    smaller = {"GAMES = 1500": "GAMES = 40", "STEPS = 60_000": "STEPS = 2000"}
    smaller["--games 2000"] = "--games 100 --jobs 1 --json > result.json"
    for full, small in smaller.items():
        assert page.count(full) == 1
        page = page.replace(full, small)
    follow(page, tmp_path)
    learner, _ = json.loads((tmp_path / "result.json").read_text())["bots"]
    assert not any(learner["faults"].values())
    assert learner["score"] > 0.3  # random moves take about a fifth


def test_the_environments_page_runs(tmp_path, capsys):
    follow((ROOT / "docs/environments.md").read_text(), tmp_path)
    runpy.run_path(tmp_path / "all_seats.py")
    runpy.run_path(tmp_path / "one_seat.py")
    rewards = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert (sum(rewards[:3]), len(rewards)) == (1, 4)


def test_the_manuals_encoding_for_hearts_is_sound():
    section = (ROOT / "docs/games.md").read_text().partition("## Numbers for training")[2]
    names = {"__name__": "manual"}
    exec(re.search(r"(?s)```python\n(.*?)```", section)[1], names)
    game = names["EncodedHearts"]
    assert issubclass(game, examples.Hearts)
    assert suite.encoding_is_sound(suite.Trial(game, 4, seed=0)) is None
    assert env(game).action_space("player_0").n == 52
