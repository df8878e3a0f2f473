import json
import re

import pytest

from referee.games import find_game
from tests.support import ROOT
from tests.support.odd_games import random_game


def replays_in(path):
    return json.loads(re.search(r'id="replays">(.*)</script>', path.read_text())[1])


def test_games_that_the_first_release_saved_are_drawn_whole(referee, tmp_path):
    saved = ROOT / "tests/inputs/games/saved-by-0.1.0.jsonl"
    referee("replay", saved, "--html", "out.html", "--chart-seconds", 0)
    games = list(map(json.loads, saved.read_text().splitlines()))
    assert {game["game"] for game in games} == {"battle", "durak"}
    for game, replay in zip(games, replays_in(tmp_path / "out.html"), strict=True):
        assert len(replay["frames"]) == len(game["moves"]) + 1
        assert (replay["winners"], replay["notices"]) == (game["winners"], [])


@pytest.mark.parametrize("seconds", [0, 600])
def test_a_game_has_its_chart_or_the_command_that_makes_it(referee, tmp_path, seconds):
    record = random_game(find_game("battle"), ["a", "b"])
    (tmp_path / "saved.jsonl").write_bytes(record.as_line())
    referee("replay", "saved.jsonl", "--html", "out.html", "--chart-seconds", seconds)
    (replay,) = replays_in(tmp_path / "out.html")
    if seconds:
        chances = replay["review"]["chances"]
        assert len(chances) == len(replay["frames"]) and chances[-1][record.winners[0]] == 1
    else:
        assert "referee analyse saved.jsonl --number 1" in replay["no_chart"]
