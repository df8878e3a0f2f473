"""Ratings are right at any fault rate, and a hopeless bot costs little."""

import json
import math
from random import Random

import pytest

from referee.match.forfeits import FaultHistory, Forfeits
from referee.match.scoring import Result
from tests.support import INPUTS, bots
from tests.support.faulty_simulation import game, rated_match


@pytest.mark.parametrize("fault_seconds", [0.03, 2.1])
@pytest.mark.parametrize("fault_rate", [0.1, 0.4, 0.7, 0.9])
def test_intervals_hold_at_any_fault_rate(fault_rate, fault_seconds):
    rng = Random(f"{fault_rate} {fault_seconds}")
    share = (1 - fault_rate) / 2
    truth = 400 * math.log10(share / (1 - share))
    found = [rated_match(rng, fault_rate, fault_seconds, deals=100) for _ in range(150)]
    assert sum(each.interval[0] <= truth <= each.interval[1] for each in found) >= 0.91 * 150


def games_until_it_forfeits(history, seconds):
    forfeits = Forfeits({"bad": history})
    games = 0
    while not forfeits.faults:
        forfeits.count(game(["bad", "good"], [1], "bad"), seconds)
        games += 1
    return games


def test_a_hopeless_bot_costs_seconds_and_one_that_has_played_well_is_given_longer():
    assert games_until_it_forfeits(FaultHistory(), seconds=2.1) == 5
    assert games_until_it_forfeits(FaultHistory(), seconds=0.03) == 60
    assert games_until_it_forfeits(FaultHistory(streak=60), seconds=0.03) == 1
    assert games_until_it_forfeits(FaultHistory(clean_games=20), seconds=2.1) == 60


def test_the_others_at_a_table_are_rated_among_themselves():
    record = game(["a", "gone", "b", "c"], [2], "gone", forfeit=True)
    assert record.result() == Result(("a", "b", "c"), (1,))


def test_forfeits_that_the_first_release_saved_are_known_by_their_detail(referee, tmp_path):
    tried = [game(["a", "b"], [1], "a")] * 5
    unasked = [game(["a", "b"], [1], "a", detail="It forfeited, after faults in 5 games")] * 95
    lines = (each.as_json() | {"deal": number} for number, each in enumerate(tried + unasked))
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert referee.json("rate", "old.jsonl")["bots"][0]["games"] == 5


def test_a_real_bot_that_faults_in_two_games_of_five_is_asked_to_play_them_all(referee, tmp_path):
    flaky = """
        if message["type"] == "start":
            fails = random.Random(message["seed"]).random() < 0.4
    """
    turn = "reply['move'] = 'oops' if fails else message['legal'][0]"
    bots.write(tmp_path / "flaky.py", setup="import random", always=flaky, turn=turn)
    played = referee.match("flaky.py", bots.write(tmp_path / "sound.py"), "--seed", 3, games=300)
    faulted = "".join(
        "x" if each["faults"] else "." for each in played.games[::2] + played.games[1::2]
    )
    assert "xxxxx" in faulted and not any(
        fault.get("forfeit") for each in played.games for fault in each["faults"]
    )
    low, high = played.summary["bots"][0]["interval"]
    assert low < 1426 < high


def test_a_bot_that_forfeits_plainly_loses_a_match_and_a_comparison(referee):
    broken = INPUTS / "bots/raises.py"
    assert "forfeited" in referee("match", broken, "random", "--jobs", 1).stdout
    few = referee("match", broken, "random", "--games", 4, "--jobs", 1).stdout
    assert few.startswith("random wins, since raises had a fault in every game.")
    durak = ("--game", "durak", "--jobs", 1)
    assert referee.json("compare", "random", broken, *durak)["games"] < 400
