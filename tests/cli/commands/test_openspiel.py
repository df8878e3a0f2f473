from importlib.util import find_spec

import pytest

from tests.support import need
from tests.support.cli import read_games

LOW_CARDS = """
from importlib.util import find_spec
from referee.kit import run

assert find_spec("pyspiel") is None


def choose(turn):
    assert set(turn.legal) <= set(turn.view["hand"])
    return min(turn.legal, key=lambda card: "23456789TJQKA".index(card[0]))


run(choose)
"""
MATCHES_THE_PRIZE = r"""
import re
from referee.kit import run

run(lambda turn: "Bid: " + re.search(r"point card: (\d+)", turn.view["observation"])[1])
"""


@pytest.fixture(autouse=True)
def _openspiel():
    need(find_spec("pyspiel"), "OpenSpiel")


@pytest.fixture
def low(tmp_path):
    (tmp_path / "low.py").write_text(LOW_CARDS)
    return "low.py"


def test_a_kit_bot_with_no_openspiel_is_checked_played_replayed_and_rated(referee, low):
    hearts = ("--game", "openspiel:hearts")
    assert "low passed" in referee("check", low, *hearts).stdout
    played = referee.match(low, "random", *hearts, "--option", "pass_cards=no", games=8)
    assert not any(game["faults"] for game in played.games)
    assert all(sum(game["scores"]) in (78, 26) for game in played.games)
    assert "chooses “2C”" in referee("replay", "saved.jsonl", "-n", 1).stdout
    rated = referee.json("rate", "saved.jsonl")["bots"]
    assert {bot["name"]: bot["interval"] for bot in played.summary["bots"]} == {
        bot["name"]: bot["interval"] for bot in rated
    }


def test_one_bot_fills_a_partnership(referee, tmp_path):
    flags = ("--game", "openspiel:spades", "--games", 12, "--jobs", 1, "--save", "saved.jsonl")
    referee("tournament", "random", "greedy", "random", *flags)
    games = read_games(tmp_path / "saved.jsonl")
    assert games and all(game["seats"][:2] == game["seats"][2:] for game in games)
    assert all(game["seats"][0] != game["seats"][1] for game in games)
    referee("replay", "saved.jsonl", "--quiet")


def test_compare_finds_the_better_bidder(referee, tmp_path):
    (tmp_path / "matching.py").write_text(MATCHES_THE_PRIZE)
    flags = ("--game", "openspiel:goofspiel", "--seed", 1, "--jobs", 1)
    assert (
        "matching is better than random"
        in referee("compare", "matching.py", "random", *flags).stdout
    )


def test_random_openings_vary_a_board_game(referee):
    flags = ("--game", "openspiel:connect_four", "--option", "opening_moves=4", "--seed", 1)
    played = referee.match("greedy", "greedy", *flags, games=12)
    assert len({tuple(game["moves"]) for game in played.games}) == 6


def test_a_co_operative_game_is_refused(referee):
    result = referee("match", "random", "random", "--game", "openspiel:hanabi", status=None)
    assert result.returncode and "co-operative" in result.stderr
