import gzip
import json
from pathlib import Path

import pytest

from referee.games import find_game, game_names


@pytest.mark.parametrize("name", game_names())
def test_every_stored_playthrough_is_reproduced(name):
    stored = Path(__file__).parent / "playthroughs" / f"{name}.jsonl.gz"
    lines = gzip.decompress(stored.read_bytes()).splitlines()
    assert lines
    for playthrough in map(json.loads, lines):
        game = find_game(name)(playthrough["players"], playthrough["deck"], playthrough["options"])
        for step in playthrough["steps"]:
            assert game.seat == step["seat"]
            assert game.view(game.seat) == step["view"]
            assert sorted(game.legal) == step["legal"]
            assert game.play(step["move"]) == step["event"]
        assert game.winners == playthrough["winners"]
