import re
import shlex
import shutil
from dataclasses import replace

import pytest

from referee.cli.bots_games import bot_named
from referee.cli.errors import Failure
from referee.kit.greedy import greedy
from tests.support import SAMPLES
from tests.support.coaching import games_against_greedy, save
from tests.support.flawed import always

QUICKLY = ("--playouts", 3000)


@pytest.fixture
def records(tmp_path):
    played = games_against_greedy("battle", always("end", 0.6), 100)
    seat = played[4].seats.index("ours")
    fault = {"seat": seat, "kind": "crash", "at": 0}
    played[4] = replace(played[4], moves=[], faults=[fault], winners=[1 - seat])
    save(played + played[:6], tmp_path / "my games.jsonl")
    return played


def test_the_findings_are_the_same_on_any_cores_and_their_commands_work(referee, records, tmp_path):
    found = referee.json("analyse", "my games.jsonl", "--bot", "OURS", "--jobs", 1, *QUICKLY)
    habit = found["habits"][0]
    assert (habit["played"], habit["better"]) == ("end", "attack")
    assert [fault["game"] for fault in found["faults"]] == [5]
    won = {n for n, game in enumerate(records, 1) if game.points()["ours"] or n == 5}
    lost = [[n, n + 1] for n in range(1, 100, 2) if won.isdisjoint((n, n + 1))]
    assert [deal["games"] for deal in found["lost_deals"]] == lost

    shutil.copytree(SAMPLES / "greedy", tmp_path / "ours")
    said = referee("analyse", "my games.jsonl", "--bot", "./ours/", "--jobs", 2, *QUICKLY).stdout
    example = habit["examples"][0]
    assert f"Game {example['game']}, move {example['move']}, seat {example['seat']}." in said
    assert "house bot greedy" in said
    watch, debug = (shlex.split(line) for line in re.findall(r"(?m)^ +referee (.*)", said)[:2])
    referee(*watch)
    assert f'"opens_at":{example["move"] - 1}' in (tmp_path / "game.html").read_text()
    assert referee(*debug).stdout.endswith("In the game it was 'end'.\n")

    picked = referee("replay", "my games.jsonl", "--bot", "ours", "--pick", "lost", "--pick=faults")
    numbers = [int(number) for number in re.findall(r"(?m)^Game (\d+):", picked.stdout)]
    assert numbers == sorted([5, *(number for deal in lost for number in deal)])


NAMES = ["bot", "bot#2", "Zoë", "my:risk=0", "my:risk=0.5,tag=007", "one:depth=2"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("bot", "bot"),
        ("BOT#2", "bot#2"),
        ("src/zoë.py", "Zoë"),
        ("./my/:tag=007,risk=0.50", "my:risk=0.5,tag=007"),
        ("one", "one:depth=2"),
    ],
)
def test_a_bot_is_named_as_match_was_given_it(typed, meant):
    assert bot_named(typed, NAMES) == meant


@pytest.mark.parametrize("typed", ["old/bot", "my", "my:risk=0.5", "one.old"])
def test_a_doubtful_name_is_never_guessed(typed):
    with pytest.raises(Failure, match="The bots are"):
        bot_named(typed, NAMES)


def test_one_game(referee, records):
    review = referee.json("analyse", "my games.jsonl", "--number", 2, "--seconds", 1)
    assert review["sides"] == records[1].seats
    assert len(review["chances"]) == len(records[1].moves) + 1


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["mixed.jsonl"], 2, "--bot NAME. The bots are: ours, greedy."),
        (["mixed.jsonl", "--bot", "mine"], 2, "No bot in those games is called 'mine'"),
        (["mixed.jsonl", "--bot", "ours"], 2, "played battle and durak. Choose one"),
        (["mixed.jsonl", "--bot", "ours", "--game", "Battle"], 1, "Game 1 can't be analysed"),
        (["mixed.jsonl", "--bot", "ours", "--html", "mixed.jsonl"], 2, "would be overwritten"),
    ],
)
def test_what_is_wrong_is_named(referee, tmp_path, arguments, status, words):
    games = [*games_against_greedy("battle", greedy, 1), *games_against_greedy("durak", greedy, 1)]
    games[0].moves[3] = "fly"
    save(games, tmp_path / "mixed.jsonl")
    assert words in referee("analyse", *arguments, status=status).stderr
