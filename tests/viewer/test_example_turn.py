import pytest

from referee.games import find_game
from referee.viewer.example_turn import example_turn
from tests.inputs.odd_games import Noughts


def test_battles_turn_skips_the_setting_up_and_shows_a_fight():
    scenes = example_turn(find_game("battle"))["scenes"]
    assert " sends " in scenes[1]["text"]
    assert scenes[1]["areas"][0][0]["kind"] == "fight"


def test_duraks_turn_has_an_attack_and_its_answer():
    turn = example_turn(find_game("durak"))
    story = " ".join(scene["text"] for scene in turn["scenes"])
    assert "Seat 0 attacks Seat 1" in story and "beats" in story
    assert all(len(scene["areas"]) == 1 + len(turn["names"]) for scene in turn["scenes"])


def test_a_plug_in_gets_a_turn_with_no_work_of_its_own():
    assert [scene["mover"] for scene in example_turn(Noughts)["scenes"]] == [None, 0, 1, 0, 1]


@pytest.mark.parametrize("error", [KeyError, SystemExit])
def test_rules_that_fail_have_no_turn(error):
    class Broken(Noughts):
        def apply(self, move):
            raise error

    assert example_turn(Broken) is None
