import hashlib

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from referee.env import one_seat_env
from referee.env.episode import Dealer, Episode
from referee.games import RuleError, find_game
from referee.kit.greedy import greedy
from tests.games.suite import small_games as small
from tests.support import SAMPLES, bots
from tests.support.examples import Hearts, Spades


def play(table, seed):
    """Always the first legal action. Returns all that the learner got."""
    observation, info = table.reset(seed=seed)
    got = []
    terminated = False
    while not terminated:
        assert list(table.action_masks()) == list(info["action_mask"])
        got.append((list(observation), table.legal_moves()))
        observation, reward, terminated, _, info = table.step(info["action_mask"].argmax())
    assert not info["illegal_action"]
    return got, reward


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize(
    ("game", "opponents"),
    [
        ("battle", "greedy"),
        ("durak", ["python", greedy]),
        (Spades, "greedy"),
        (small.Goofspiel, "random"),
        (small.Pig, "random"),
    ],
)
def test_gymnasiums_check_passes(game, opponents):
    check_env(one_seat_env(game, opponents, render_mode="ansi"))


@pytest.mark.parametrize("game", ["battle", "durak", Hearts, small.LiarsDice])
def test_the_kit_gives_exactly_the_environments_numbers(game):
    compared = []

    def compare(turn):
        observation, mask, moves = turn.encode()
        playing = table._episode
        assert list(np.float32(observation)) == list(playing.observation(turn.seat))
        assert mask == list(playing.mask(turn.seat))
        assert moves == playing.legal_moves(turn.seat)
        assert sorted(moves.values()) == sorted(turn.legal)
        compared.append(turn.seat)
        return turn.legal[0]

    table = one_seat_env(game, compare, options={"max_turns": 9} if game == "durak" else {})
    for seed in range(2):
        play(table, seed)
    assert len(compared) > 2


NOTES_ITS_NUMBERS = """
import hashlib
from referee.kit import run

def choose(turn):
    turn.note = hashlib.sha256(repr(turn.encode()).encode()).hexdigest()
    return turn.random.choice(turn.legal)

run(choose)
"""


def test_a_bot_in_the_sandbox_gets_the_environments_numbers(referee, tmp_path):
    (tmp_path / "notes.py").write_text(NOTES_ITS_NUMBERS)
    dealer = Dealer("durak", 3, {"max_turns": 9}, None)
    flags = ("--game", "durak", "--players", 3, "--option", "max_turns=9")
    saved = referee.match("notes.py", "random", *flags).games[0]
    playing = Episode(dealer, find_game("durak")(3, saved["deck"], dealer.options))
    digests = []
    for move in saved["moves"]:
        seat = playing.game.seat
        encoded = dealer.encoding.encode(seat, playing.view(seat), [], playing.game.legal)
        assert list(np.float32(encoded.observation)) == list(playing.observation(seat))
        digests.append(hashlib.sha256(repr(encoded).encode()).hexdigest())
        playing.play(move)
    assert len(saved["notes"]) > 5
    assert all(note["text"] == digests[note["at"]] for note in saved["notes"])


def test_the_seat_is_fixed_or_drawn_and_opponents_sit_to_its_right():
    seats = {1: set(), 2: set()}

    def at(step):
        return lambda turn: seats[step].add((turn.seat - table.seat) % 3) or greedy(turn)

    table = one_seat_env("durak", [at(1), at(2)], options={"max_turns": 4})
    assert {play(table, seed) and table.seat for seed in range(12)} == {0, 1, 2}
    assert seats == {1: {1}, 2: {2}}
    table = one_seat_env("durak", seat=2)
    assert {table.reset(seed=seed)[1]["seat"] for seed in range(6)} == {2}


def test_the_reward_is_that_of_the_learners_seat():
    table = one_seat_env("battle")
    results = {(play(table, seed)[1], table.game.winners == [table.seat]) for seed in range(12)}
    assert results == {(1, True), (0, False)}


def test_an_illegal_action_loses_the_game():
    table = one_seat_env("battle")
    table.reset(seed=1)
    _, reward, terminated, _, info = table.step(0)
    assert (reward, terminated, info["illegal_action"]) == (0, True, True)
    with pytest.raises(ResetNeeded):
        table.step(1)


def test_a_game_that_ends_before_the_learner_moves_is_dealt_again():
    answers = ["call", "fold", "fold"]
    settings = {"seat": 1, "options": {"hands": 1}}
    table = one_seat_env(small.Poker, lambda turn: answers.pop(), **settings)
    assert table.reset(seed=1)[1]["action_mask"].sum() == 2
    assert not answers
    with pytest.raises(RuleError, match="ended before the learner had a move"):
        one_seat_env(small.Poker, lambda turn: "fold", **settings).reset()


def test_a_bots_folder_plays_with_its_own_files(tmp_path):
    files = {
        "main.py": "from referee.kit import run\nfrom brain import choose\nrun(choose)",
        "brain.py": "from referee.kit.greedy import greedy as choose\nopen('weights').close()",
        "weights": "",
    }
    table = one_seat_env(Spades, bots.write_folder(tmp_path / "bot", files))
    same = one_seat_env(Spades, "greedy")
    assert [play(table, seed) for seed in range(2)] == [play(same, seed) for seed in range(2)]


def test_search_is_an_opponent():
    assert len(play(one_seat_env("battle", "search", move_ms=2), 1)[0]) > 3


def test_wrong_opponents_are_explained(tmp_path):
    (tmp_path / "dies.py").write_text("")
    for game, opponents, message in [
        ("battle", "gredy", "no file, folder or sample bot gredy"),
        ("battle", SAMPLES / "c", "has no Python file"),
        ("battle", tmp_path / "dies.py", "ended without calling"),
        ("battle", lambda turn: "resign", "seat 0 made an illegal move, 'resign'"),
        ("battle", ["random"] * 3, "or a list of 1"),
        (small.Pig, "greedy", "no `move_values`"),
    ]:
        with pytest.raises((FileNotFoundError, ImportError, RuleError), match=message):
            one_seat_env(game, opponents, seat=1, players=2).reset()
