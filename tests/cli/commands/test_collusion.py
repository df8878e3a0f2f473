"""`referee rate --collusion`."""

import json
import re
import shlex
from itertools import combinations
from random import Random

import numpy as np
import pytest

from referee.games import find_game
from tests.support.cli import Cli, read_games
from tests.support.teamwork import Style, lineups, real_deals


@pytest.fixture(scope="module")
def durak(tmp_path_factory):
    """A folder with a tournament of real games, in which bot 0 plays for bot 1."""
    folder = tmp_path_factory.mktemp("durak")
    field = [Style(blunders=bot / 40) for bot in range(9)]
    moves = Random(0)
    with (folder / "the final.jsonl").open("wb") as file:
        file.write(b"\n")  # a game's number is not its line's
        for lineup, deals in lineups(np.random.default_rng(0), len(field), 4, 600):
            for deal in real_deals(find_game("durak"), lineup, deals, field, 1, moves):
                file.writelines(game.as_line() for game in deal)
    return Cli(folder)


def test_a_real_helper_is_found_with_games_that_replay(durak):
    printed = durak("rate", "the final.jsonl", "--collusion").stdout
    assert re.findall(r"(\S+) may be helping (\S+)", printed) == [("0", "1")]
    assert "accuses nobody" in printed and "standings without" in printed
    commands = [shlex.split(line) for line in printed.splitlines() if "referee replay" in line]
    assert len(commands) == 5
    assert re.search(r"\b1 wins", durak(*commands[0][1:]).stdout)


def test_json(durak):
    result = durak.json("rate", "the final.jsonl", "--collusion", "--pin", "5=1000")
    (pair,) = result["collusion"]
    assert (pair["helper"], pair["helped"]) == ("0", "1") and pair["elo"] > 30
    lines = (durak.folder / "the final.jsonl").read_text().split("\n")[1:]
    for place in pair["watch"]:
        game = json.loads(lines[place["number"] - 1])
        assert "0" in game["seats"] and game["seats"].index("1") in game["winners"]
    others = [line for line in lines if line and not {"0", "1"} <= set(json.loads(line)["seats"])]
    (durak.folder / "others.jsonl").write_text("\n".join(others))
    clean = durak.json("rate", "others.jsonl", "--collusion", "--pin", "5=1000")
    for bot in clean["bots"]:
        del bot["chance_of_first"], bot["chance_of_prize"]
    assert result["bots_without_collusion"] == clean["bots"]
    assert clean["collusion"] == [] and clean["collusion_checked"]


def write_partners(path, bots, rename=lambda name, deal: name):
    """Bare results of a game for two pairs of partners, which `ant` always throws to `bee`."""
    luck = Random(0)
    with path.open("w") as file:
        for pair in combinations(bots, 2):
            for deal in range(60):
                for sides in (pair, pair[::-1]):
                    won = sides.index("bee") if pair == ("ant", "bee") else luck.randrange(2)
                    game = {
                        "seats": [rename(name, deal) for name in sides] * 2,
                        "winners": [won, won + 2],
                        "teams": [[0, 2], [1, 3]],
                        "deal": f"{pair} {deal}",
                    }
                    print(json.dumps(game), file=file)
    return path


BOTS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]


def test_partners_who_throw_their_games_in_bare_results(tmp_path):
    printed = Cli(tmp_path)("rate", write_partners(tmp_path / "a", BOTS), "--collusion").stdout
    assert "bee won 100% in 120 games with ant" in printed
    assert "None of their games can be replayed" in printed


def test_a_ladders_earlier_versions_count_as_their_bot(tmp_path):
    def version(name, deal):
        return f"{name}@{deal % 6}" if name == "ant" and deal % 6 else name

    file = write_partners(tmp_path / "a", BOTS, version)
    (pair,) = Cli(tmp_path).json("rate", file, "--collusion")["collusion"]
    assert (pair["helper"], pair["helped"], pair["games"]) == ("ant", "bee", 120)


def test_one_table_cannot_tell(tmp_path):
    file = write_partners(tmp_path / "a", BOTS[:2])
    assert len(read_games(file)) == 120
    result = Cli(tmp_path).json("rate", file, "--collusion")
    assert result["collusion"] == [] and not result["collusion_checked"]
    assert "every table had the same bots" in result["collusion_summary"]
