"""Trained bots depend on these numbers, so some of them are written out here."""

import hashlib
import subprocess
import sys

import pytest

from referee.games import RuleError, suite
from referee.games.battle import Battle
from referee.games.durak import Durak
from referee.games.encoding import Encoding, GeneralEncoding, encoding_of
from referee.match.fingerprint import examine
from tests.games.suite.small_games import ConnectFour


def pile(number, *cards):
    return {"pile": number, "cards": list(cards)}


def test_battle_is_encoded_as_the_manual_says():
    theirs = {"front": [pile(1, 9), pile(6, 4, None)], "base": [pile(0, None, None, None)]}
    ours = {"front": [pile(2, 13), pile(4, 7, 5, 5)], "base": [pile(7, 8, 2)]}
    view = {"seats": [theirs, ours], "removed": [13, 13, 2], "active": 1}
    view |= {"attacks_left": 3, "quiet_turns": 1}
    moves = {0: "end", 8: "deploy 7", 17: "reinforce 2 7", 37: "attack 2 0 1"}
    moves |= {53: "attack 4 0 6", 54: "attack 4 0 6 7+5", 56: "attack 4 0 6 5+5"}
    encoded = encoding_of("battle").encode(1, view, [], list(moves.values()))
    assert encoded.moves == moves
    assert encoded.mask == [action in moves for action in range(73)]
    slots = [[0] * 5] * 24
    slots[:2] = [1, 0, 0, 1 / 3, 0], [7 / 13, 5 / 13, 5 / 13, 1, 0]
    slots[10] = [8 / 13, 2 / 13, 0, 2 / 3, 0]
    slots[12:14] = [9 / 13, 0, 0, 1 / 3, 0], [4 / 13, 0, 0, 2 / 3, 1 / 3]
    slots[15] = [0, 0, 0, 1, 1]
    piles = [number for slot in slots for number in slot]
    assert encoded.observation == [*piles, 1 / 4, *[0] * 10, 1 / 2, 1, 0, 3 / 4, 1 / 2]


def test_durak_is_encoded_as_the_manual_says():
    view = {"hand": ["3C", "AH"], "hand_sizes": [13, 2, 26], "known": [["2D"], [], []]}
    view |= {"table": [["4S", "5S"], ["4C", None], ["4D", None]], "discard": ["AS"]}
    view |= {"trump_card": "3H", "stock": 13, "attacker": 0, "defender": 1, "turn": 50}
    moves = {12: "beat AH", 79: "pass 3C", 104: "take", 105: "hold"}
    encoded = encoding_of("durak", 3).encode(1, view, [], list(moves.values()))
    assert (encoded.moves, len(encoded.mask)) == (moves, 106)
    cards = [divmod(place, 52) for place, one in enumerate(encoded.observation[:520]) if one]
    shared = [(0, 12), (0, 27), (1, 28), (2, 15), (3, 41), (4, 42), (5, 51), (6, 1)]
    assert cards == [*shared, (9, 13)]
    assert encoded.observation[520:] == [2 / 52, 1 / 2, 1 / 4, 0, 0, 1, 1, 0, 0, 1 / 4, 1 / 4]


def test_the_general_encoding_gives_what_it_always_gave():
    view = {"hand": ["QS", 7], "board": "x . o\n. x .", "pot": -2.5, "is_last": True, "bid": None}
    encoded = GeneralEncoding(2, {}).encode(1, view, [{"move": "bid 1"}], ["fold", "play QS"])
    assert hashlib.sha256(repr(encoded).encode()).hexdigest()[:12] == "5894c4f9451d"


def test_the_general_encoding_has_room_for_every_move_or_says_so():
    legal = [f"bid {number}" for number in range(64)]
    encoding = GeneralEncoding(2, {}, action_count=64)
    moves = encoding.moves_by_action(0, {}, [*legal, "bid 3"])
    assert sorted(moves.values()) == sorted(legal)
    assert encoding.moves_by_action(0, {}, legal[::-1]) == moves
    with pytest.raises(RuleError, match="65 legal moves, and there are only 64 actions"):
        encoding.moves_by_action(0, {}, [*legal, "pass"])


class Columns(Encoding):
    action_count = observation_size = 7

    def observation(self, seat, view, events):
        return [len(column) / 6 for column in view["columns"]]

    def actions(self, seat, view, legal):
        return [int(move[-1]) for move in legal]


def game_with(encoding):
    return type("Four", (ConnectFour,), {"encoding": encoding})


def test_a_plug_ins_encoding_is_used_and_leaves_its_fingerprint_alone():
    game = game_with(Columns)
    assert type(encoding_of(game)) is Columns
    assert suite.encoding_is_sound(suite.Trial(game, 2, seed=0)) is None
    assert examine(game, 2, {}).fingerprint == examine(ConnectFour, 2, {}).fingerprint


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        ({"action_count": None}, "`action_count` is None"),
        ({"action_count": 6}, "'drop 6' the action 6"),
        ({"observation_size": 8}, "7 numbers, and its `observation_size` is 8"),
        ({"actions": lambda *told: [0] * len(told[3])}, "both 'drop 0' and 'drop 1'"),
        ({"actions": lambda *told: [0]}, "1 actions for 7 legal moves"),
        ({"observation": lambda *told: [0, 0, 2, 0, 0, 0, 0]}, "has 2 at place 2"),
        ({"observation": lambda *told: [float("nan")] * 7}, "has nan"),
        ({"observation": lambda self, *told: [1 / id(self)] * 7}, "must remember nothing"),
    ],
)
def test_the_suite_finds_a_flaw_in_an_encoding(flaw, message):
    with pytest.raises(suite.GameFlaw, match=message):
        suite.encoding_is_sound(suite.Trial(game_with(type("Odd", (Columns,), flaw)), 2, seed=0))


@pytest.mark.parametrize("other", ["utf-8", dict, property(id), classmethod(lambda cls: 1 / 0)])
def test_a_plug_in_may_use_the_name_for_something_else(other):
    assert type(encoding_of(game_with(other))) is GeneralEncoding
    assert "no `encoding`" in suite.encoding_is_sound(suite.Trial(game_with(other), 2, seed=0))


@pytest.mark.parametrize("game", [Battle, Durak])
def test_a_variant_does_not_inherit_an_encoding_that_may_not_fit(game):
    assert type(encoding_of(type("Variant", (game,), {"__module__": "mine"}))) is GeneralEncoding


def test_a_bot_that_does_not_encode_imports_no_encoding():
    code = """
import sys
from referee.kit import play
from referee.kit.greedy import greedy
play("battle", [greedy] * 2), play("durak", [greedy] * 3)
print([name for name in sys.modules if name.startswith("referee") and "encoding" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
