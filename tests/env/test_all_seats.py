import subprocess
import sys
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from referee.env import env, episode
from referee.games import RuleError, find_game
from referee.games.registry import openspiel_names
from referee.kit.turn import Clock, Seating, Turn
from tests.games.suite import small_games as small
from tests.support import ROOT
from tests.support.examples import Hearts, Spades


def template():
    names = {"__name__": "template"}
    exec((ROOT / "referee/cli/files/game_template/rules.py.template").read_text(), names)
    return names["Rules"]


PLUG_INS = [Hearts, Spades, template(), small.Pig, small.Goofspiel, small.Blotto, small.Poker]
GAMES = [find_game("battle"), find_game("durak"), *PLUG_INS, small.EightsUsingTheNewNames]
pytestmark = pytest.mark.filterwarnings("error")


def play_at_random(table, seed):
    """Yields before each move, and once more when the game is over."""
    rng = Random(seed)
    table.reset(seed=seed)
    while moves := table.legal_moves():
        yield
        table.step(rng.choice(list(moves)))
    yield


@pytest.mark.parametrize(("game", "players"), [(g, n) for g in GAMES for n in g.table_sizes])
def test_pettingzoos_tests_pass_at_every_table(game, players):
    api_test(env(game, players), num_cycles=1000 if players == game.usual_size else 10)
    seed_test(lambda: env(game, players), num_cycles=10)


@pytest.mark.parametrize(
    "name",
    [
        name
        if name.endswith(("kuhn_poker", "goofspiel", ":hearts", "tarok", "tic_tac_toe"))
        else pytest.param(name, marks=pytest.mark.thorough)
        for name in openspiel_names()
    ],
)
def test_pettingzoos_tests_pass_in_openspiels_games(name):
    api_test(env(name), num_cycles=20)
    seed_test(lambda: env(name), num_cycles=10)


def test_it_renders(capsys):
    render_test(lambda render_mode: env("battle", render_mode=render_mode))
    assert "player_0 brings pile" in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(3))
def test_rewards_are_the_points_that_ratings_count(seed):
    def ending(game):
        table = env(game)
        list(play_at_random(table, seed))
        return table.game, [table.rewards[agent] for agent in table.agents]

    game, rewards = ending("durak")
    assert rewards == [(seat in game.winners) / len(game.winners) for seat in range(4)]
    game, rewards = ending(Spades)
    lead = (game.scores[0] - game.scores[1]) / 460
    assert rewards == pytest.approx([(1 + lead) / 2, (1 - lead) / 2] * 2)


def seen_by(table, seat):
    return {key: list(value) for key, value in table.observe(f"player_{seat}").items()}


@pytest.mark.parametrize("game", ["battle", "durak", Spades, template()])
def test_an_observation_is_the_same_whatever_the_hidden_cards_are(game):
    table = env(game)
    others_saw_a_change = 0
    for number, _ in zip(range(30), play_at_random(table, 1), strict=False):
        playing = table.unwrapped._episode
        real = playing.game
        if real.winners is not None:
            break
        seat, players = real.seat, table.max_num_agents
        before = [seen_by(table, each) for each in range(players)]
        told = (seat, real.view(seat), playing.events, Random(number))
        playing.game = real.imagine(players, real.read_options({}), *told)
        assert seen_by(table, seat) == before[seat]
        others_saw_a_change += seen_by(table, (seat + 1) % players) != before[(seat + 1) % players]
        assert [any(each["action_mask"]) for each in before].count(True) == 1
        playing.game = real
    assert others_saw_a_change > 10


@pytest.mark.parametrize("game", [Hearts, small.GoofspielSealingEveryBid])
def test_a_sealed_move_stays_secret(game):
    table = env(game)
    seen = []
    for choose in (min, max):
        table.reset(seed=1)
        table.step(choose(table.legal_moves()))
        seen.append([seen_by(table, 0), seen_by(table, 1)])
    assert seen[0][0] != seen[1][0]
    assert seen[0][1] == seen[1][1]


def test_a_bot_without_the_rules_gets_the_same_numbers():
    """As in OpenSpiel's games."""
    table = env(small.Pig)
    table.reset(seed=1)
    seating = Seating("pig", None, {}, [[0], [1]], 0, 0)
    encoded = Turn(seating, [], table.game.view(0), table.game.legal, Clock(1, 0)).encode()
    assert list(np.float32(encoded.observation)) == seen_by(table, 0)["observation"]
    assert encoded.moves == table.legal_moves()


def test_seeds_give_different_games_and_a_reset_goes_on_from_its_seed():
    def openings(seed):
        table = env(small.ConnectFour, options={"opening_moves": 6})
        boards = []
        for each in (seed, None, None):
            table.reset(seed=each)
            assert sum(map(len, table.game.columns)) == 6
            boards.append(str(table.game.columns))
        return boards

    assert openings(1) == openings(np.int64(1))
    assert len({*openings(1), *openings(2)}) == 6


def test_an_illegal_action_changes_nothing():
    table = env("battle")
    table.reset(seed=1)
    before = seen_by(table, 0)
    for action in (0, -1, 1000, None):
        with pytest.raises(RuleError, match="action_mask"):
            table.step(action)
    assert seen_by(table, 0) == before


class Auction(small.Pig):
    def __init__(self, players, deck, options):
        super().__init__(players, deck, options)
        self.legal = [f"bid {number}" for number in range(1500)]

    def apply(self, move):
        self.end([1, 0])


def test_a_game_with_many_moves_gets_room_for_all():
    table = env(Auction)
    table.reset()
    mask = table.observe("player_0")["action_mask"]
    assert (len(mask), mask.sum()) == (4096, 1500)


def test_a_game_that_never_ends_is_truncated(monkeypatch):
    monkeypatch.setattr(episode, "MOST_MOVES", 5)
    table = env("durak")
    table.reset(seed=1)
    for _ in range(5):
        table.step(min(table.legal_moves()))
    assert table.last()[1:4] == (0, False, True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"game": "snap"}, "no game 'snap'"),
        ({"game": "durak", "players": 2}, "3 to 5 players"),
        ({"game": "durak", "options": {"x": 1}}, "no option 'x'"),
        ({"game": "durak", "actions": 9}, "leave out `actions`"),
        ({"game": "durak", "render_mode": "rgb_array"}, "'ansi' or 'human'"),
        ({"game": small.Blotto, "options": {"opening_moves": 40}}, "ended before any agent"),
    ],
)
def test_wrong_settings_are_explained(settings, message):
    with pytest.raises(ValueError, match=message):
        env(**settings).reset()


def test_without_the_extra_it_says_what_to_install():
    code = "import sys; sys.modules['pettingzoo'] = None; import referee.env"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "install Referee with its extra `train`" in result.stderr
