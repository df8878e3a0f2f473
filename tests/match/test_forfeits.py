"""Ratings are right at any fault rate, and a hopeless bot costs little."""

import json
import math
from random import Random

import pytest

from referee.match.forfeits import FaultHistory, Forfeits
from referee.match.records import SavedGame
from referee.match.scoring import Result
from referee.tournament.ratings import outcome_of, rate
from tests.support import bots


def game(seats, winners, faulty=None, **fault):
    faults = (
        [{"seat": seats.index(faulty), "kind": "crash", "at": 0, "detail": "", **fault}]
        if faulty
        else []
    )
    return SavedGame("battle", {}, "", seats, [], [], winners=winners, faults=faults)


def rated_match(rng, fault_rate, fault_seconds, deals=200):
    """Between equal bots, one of which faults at random, in the passes that a real match has."""
    forfeits = Forfeits()
    by_deal = [[] for _ in range(deals)]
    for each_pass in (0, 1):
        for number, games in enumerate(by_deal):
            seats = ["flaky", "sound"][:: -1 if (number + each_pass) % 2 else 1]
            if forfeits.faults:
                record = game(seats, [seats.index("sound")], "flaky", forfeit=True)
            elif rng.random() < fault_rate:
                record = game(seats, [seats.index("sound")], "flaky")
            else:
                record = game(seats, [rng.randrange(2)])
            forfeits.count(record, fault_seconds)
            games.append(record.result())
    return rate([(outcome_of(games), 1) for games in by_deal]).difference("flaky", "sound")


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
    assert games_until_it_forfeits(FaultHistory(streak=60), seconds=0.03) == 5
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
