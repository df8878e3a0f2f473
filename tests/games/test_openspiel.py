"""The sweep: each of OpenSpiel's games is refused with a reason, or plays as OpenSpiel does."""

import json
import re
import subprocess
import sys
import warnings
from importlib.util import find_spec

import pytest

from referee.games import RuleError, find_game, suite
from referee.games.chance import Chance
from referee.games.dealing import new_game
from referee.games.registry import NoSuchGame, openspiel_names
from referee.match.deals import Deal
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.match.rules import Rules
from referee.match.table import Table, new_record
from tests.support import need

HOSTED = [name.removeprefix("openspiel:") for name in openspiel_names()]
HOLD_EM = {
    "numRounds": 4,
    "numRanks": 13,
    "numHoleCards": 2,
    "numBoardCards": "0 3 1 1",
    "blind": "2 1",
    "firstPlayer": "2 1",
}


@pytest.fixture(autouse=True)
def pyspiel():
    need(find_spec("pyspiel"), "OpenSpiel")
    return __import__("pyspiel")


def start(name, players=None, key="key", **given):
    rules = find_game(f"openspiel:{name}")
    options = rules.read_options(given)
    return new_game(rules, players or rules.usual_size, [], options, Chance(key))


def saved_game(name, players, number, **given):
    """The referee plays every seat at random, and the record goes through JSON."""
    game = find_game(f"openspiel:{name}")
    rules = Rules.checked(game.name, given, players)
    deal = Deal(game, players, "sweep", number)
    record = new_record(rules, deal, [f"bot{seat}" for seat in range(players)])
    return SavedGame.from_json(json.loads(Table(game, deal, record, {}).play().as_line()))


def returns_in_openspiel(pyspiel, record, parameters):
    """Follows the replay with a state of OpenSpiel's that Referee never touches."""
    name = record.game.removeprefix("openspiel:")
    chance = Chance(record.chance)
    if name in ("tarok", "negotiation"):
        parameters = parameters | {"rng_seed": chance.randrange(2**31)}
    state = pyspiel.load_game(name, parameters).new_initial_state()
    game = Replay(record).game
    chosen = []
    for move in [*record.moves, None]:
        while state.is_chance_node():
            state.apply_action(chance.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        if move is None:
            break
        action = state.legal_actions(game.seat)[game.legal.index(move)]
        assert len(game.legal) == len(state.legal_actions(game.seat))
        assert move.partition(" #")[0] in state.action_to_string(game.seat, action)
        if state.is_simultaneous_node():
            chosen.append(action)
            assert game.move_is_sealed == (len(chosen) < game.players)
            if not game.move_is_sealed:
                state.apply_actions(chosen)
                chosen = []
        else:
            assert game.seat == state.current_player()
            state.apply_action(action)
        game.apply(move)
    assert state.is_terminal()
    return state.returns()


def test_every_game_is_listed_or_refused_with_a_reason(pyspiel):
    reasons = {}
    for name in pyspiel.registered_names():
        try:
            assert find_game(f"openspiel:{name}").name == f"openspiel:{name}"
        except RuleError as refusal:
            reasons[name] = str(refusal)
    assert set(HOSTED) == set(pyspiel.registered_names()) - set(reasons)
    assert len(HOSTED) >= 89
    for name, reason in {
        "hanabi": "co-operative",
        "coin_game": "co-operative",
        "2048": "one player",
        "mfg_garnet": "mean-field",
        "misere": "another game",
        "quoridor": "known faults",
    }.items():
        assert reason in reasons[name]


@pytest.mark.parametrize("name", ["coin_game", "lewis_signaling", "trade_comm"])
def test_those_that_are_called_co_operative_are_so(pyspiel, name):
    rng = Chance(name)
    for _ in range(200):
        state = pyspiel.load_game(name).new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        assert len(set(state.returns())) == 1


@pytest.mark.parametrize("name", HOSTED)
def test_it_plays_and_replays_with_openspiels_result(pyspiel, name):
    rules = find_game(f"openspiel:{name}")
    for players in {rules.usual_size, *rules.table_sizes[:3]}:
        parameters = {"use_double_dummy_result": False} if name == "bridge" else {}
        if players != rules.usual_size:
            parameters = {"players": players}
        if name == "universal_poker":
            blinds, stacks = " ".join(["100"] * 2 + ["0"] * (players - 2)), ["1200"] * players
            parameters = {"numPlayers": players, "blind": blinds, "stack": " ".join(stacks)}
        for number in range(2):
            record = saved_game(name, players, number)
            assert len(list(Replay(record).steps())) == len(record.moves)
            returns = returns_in_openspiel(pyspiel, record, parameters)
            assert record.scores == returns
            assert record.winners == [s for s in range(players) if returns[s] == max(returns)]
            assert all(len({returns[seat] for seat in team}) == 1 for team in rules.teams(players))
            if rules.game_type.chance_mode == pyspiel.GameType.ChanceMode.DETERMINISTIC:
                assert not record.chance


@pytest.mark.parametrize("name", HOSTED)
def test_the_suite_passes(name):
    rules = find_game(f"openspiel:{name}")
    with warnings.catch_warnings(action="ignore", category=suite.SkippedCheck):
        for check in suite.CHECKS:
            check(suite.Trial(rules, rules.usual_size, seed=1))


@pytest.mark.parametrize("name", HOSTED)
def test_any_options_are_refused_or_play_to_a_score_in_range(name):
    rules = find_game(f"openspiel:{name}")
    rng = Chance(name)
    for turn in range(4 if rules.known_options else 2):
        given = {key: rng.choice(each.choices) for key, each in rules.known_options.items()}
        given.pop("use_double_dummy_result", None)  # slow
        players = rng.choice(rules.table_sizes)
        try:
            game = start(name, players, **given)
        except RuleError:
            game = start(name, players)
        assert rules.read_options(json.loads(json.dumps(game.options))) == game.options
        while game.winners is None:
            game.apply(game.legal[-(turn % 2)] if turn < 2 else rng.choice(game.legal))
        low, high = rules.score_range(players, game.options)
        assert low <= min(game.scores) and max(game.scores) <= high


def test_a_seat_that_hoards_cards_stays_in_range_though_openspiel_says_otherwise(pyspiel):
    lowest = 0
    for key in range(10):
        game = start("crazy_eights", 2, key, max_draw_cards=52)
        while game.winners is None:
            game.apply("Draw" if game.seat == 0 and "Draw" in game.legal else game.legal[0])
        lowest = min(lowest, *game.scores)
    assert game.score_range(2, game.options)[0] <= lowest
    assert lowest < pyspiel.load_game("crazy_eights").min_utility()


def test_a_game_that_goes_round_for_ever_is_drawn():
    game = start("go_fish", 4)
    while game.winners is None:
        game.apply(game.legal[0])
    assert (game.moves_made, game.winners) == (2000, [0, 1, 2, 3])


def test_partners_are_declared_exactly_where_scores_go_together():
    found = set()
    for name in HOSTED:
        rules = find_game(f"openspiel:{name}")
        if 4 in rules.table_sizes and name not in ("chinese_checkers", "snake"):  # mostly drawn
            games = (saved_game(name, 4, number) for number in range(20))
            if all(each.scores[:2] == each.scores[2:] for each in games):
                found.add(name)
        assert (rules.teams(4) == [[0, 2], [1, 3]]) == (name in found), name
    assert found == {"bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p"}


@pytest.mark.parametrize("name", ["hearts", "tarok", "negotiation"])
def test_the_cards_come_from_chance_alone(name):
    first, other, again = (start(name, key=key).view(None) for key in "aba")
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "dealt"),
    {"hearts": 13, "spades": 13, "bridge": 13, "euchre": 5, "skat": 10, "cribbage": 6}.items(),
)
def test_the_hand_is_a_list_of_moves_and_can_be_clicked(name, dealt):
    game = start(name)
    hands = game.view(None)["hands"]
    assert len({card for hand in hands for card in hand}) == dealt * game.players
    rng = Chance(name)
    clicked = 0
    while game.winners is None:
        move = rng.choice(game.legal)
        before = game.view(game.seat)
        if cards := [word for word in move.split() if word in before["hand"]]:
            [fan] = game.table_layout(game.seat, before, None).seats[game.seat]
            places = [before["hand"].index(card) for card in cards]
            assert game.gesture(game.seat, move).clicks == [fan["cards"][each] for each in places]
            assert all(re.fullmatch("[2-9TJQKA][SHDC]", face) for face in fan["cards"])
            clicked += 1
        game.apply(move)
    assert clicked >= 3 * dealt


def test_the_hands_of_games_whose_deals_vary_are_whole():
    assert len(start("gin_rummy").view(1)["hand"]) == 10
    assert len(start("oh_hell", num_tricks_fixed=7).view(1)["hand"]) == 7
    assert len(start("universal_poker", **HOLD_EM).view(1)["hand"]) == 2


def test_only_games_without_luck_offer_opening_moves():
    for name in ("connect_four", "goofspiel"):
        assert start(name, opening_moves=4).options["opening_moves"] == 4
    for name in ("hearts", "matrix_rps"):
        with pytest.raises(RuleError, match="no option 'opening_moves'"):
            start(name, opening_moves=4)


@pytest.mark.parametrize("players", [2, 6])
def test_limit_hold_em(players):
    game = start("universal_poker", players, betting="limit", raiseSize="2 2 4", **HOLD_EM)
    while game.winners is None:
        game.apply(game.legal[-1])
    most = 2 + 4 * (2 + 2 + 4 + 4)
    assert min(game.scores) == -most and sum(game.scores) == pytest.approx(0)
    assert game.score_range(players, game.options) == (-most, most * (players - 1))


def test_options_are_read_as_people_type_them():
    poker = find_game("openspiel:universal_poker")
    for typed in ("2 1", "2,1", "'2  1'", "2/1", [2, 1]):
        assert poker.read_options({"BLIND": typed})["blind"] == "2 1"
    assert poker.read_options({"numranks": "13"})["numRanks"] == 13
    assert start("go", komi="-0.5").options["komi"] == -0.5
    assert start("oh_hell", num_tricks_fixed="-1").options["num_tricks_fixed"] == -1
    assert start("hex", board_size=3).legal[-1] == "c3"


@pytest.mark.parametrize(
    ("name", "given", "reason"),
    [
        ("kuhn_poker", {"players": 3}, "--players"),
        ("universal_poker", {"numPlayers": 3}, "--players"),
        ("universal_poker", {"blind": "two"}, "whole numbers"),
        ("universal_poker", {"blind": "0 0"}, "at least one chip"),
        ("universal_poker", {"blind": "1 2 3"}, "3 numbers, for 2 seats"),
        ("universal_poker", {"stack": "50"}, "larger than the largest blind"),
        ("universal_poker", {"numRanks": 2, "numSuits": 1}, "need 3 cards"),
        ("go", {"komi": "nan"}, "a number from -50 to 50"),
        ("go", {"board_size": 10**6}, "from 3 to 19"),
        ("oh_hell", {"num_suits": 1, "num_tricks_fixed": 9}, "has only 13"),
        ("goofspiel", {"num_turns": 12}, "one turn fewer"),
        ("tarok", {"rng_seed": 1}, "no option"),
        ("bargaining", {"instances_file": "deals.txt"}, "no option"),
    ],
)
def test_bad_options_are_refused_with_the_reason(name, given, reason, capfd):
    rules = find_game(f"openspiel:{name}")
    with pytest.raises(RuleError, match=reason):
        rules.score_range(rules.usual_size, rules.read_options(given))
    assert capfd.readouterr() == ("", "")


def test_a_wrong_name_gets_advice():
    with pytest.raises(NoSuchGame, match="Did you mean openspiel:hearts"):
        find_game("openspiel:haerts")
    with pytest.raises(NoSuchGame, match="as options"):
        find_game("openspiel:kuhn_poker(players=3)")


def test_listing_the_games_prints_nothing():
    code = (
        "from referee.games.registry import *\n"
        "for name in openspiel_names(): find_game(name).read_options({})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""
