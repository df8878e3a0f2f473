import runpy
import shlex
import subprocess
import sys

import pytest

from referee.games import RuleError
from referee.games.battle import Battle
from referee.games.durak import Durak
from referee.games.suite import Trial
from referee.kit import Clock, play, recorded_game, score
from referee.kit.greedy import greedy
from tests.support import ROOT, SAMPLES, need_program


def chance(turn):
    return turn.random.choice(turn.legal)


@pytest.mark.parametrize("game", ["battle", "durak"])
def test_games_in_this_process_are_seeded_and_greedy_beats_chance(game):
    assert score(game, greedy, chance, deals=60) == score(game, greedy, chance, deals=60) > 0.7


def test_a_games_own_list_of_cards_is_never_shuffled():
    deck = Durak.cards(3)

    class WithOneList(Durak):
        @classmethod
        def cards(cls, players):
            return deck

    first, second = (recorded_game(WithOneList, [greedy] * 3, seed=1) for _ in range(2))
    assert deck == Durak.cards(3)
    assert first.moves == second.moves


def test_a_bot_may_spoil_what_it_is_given_but_may_not_cheat():
    def vandal(turn):
        move = turn.legal.pop()
        turn.view["hand"].clear()
        return move

    assert play("durak", [vandal] * 3) == play("durak", [lambda turn: turn.legal[-1]] * 3)
    with pytest.raises(RuleError, match="legal moves"):
        play("battle", [lambda turn: "win", chance])


@pytest.mark.parametrize("players", [2, 3, 6])
def test_an_imagined_battle_also_knows_what_the_view_leaves_out(players):
    """Which of one's own cards the others have seen, and that a turn is ending."""
    for seed in range(30):
        trial = Trial(Battle, players, seed)
        for game in trial.positions():
            seat = game.seat
            drawn = Battle.imagine(
                players, trial.options, seat, game.view(seat), trial.events, trial.random
            )
            other = (seat + 1) % players
            assert drawn.view(other)["seats"][seat] == game.view(other)["seats"][seat]
            assert drawn.turn_is_ending == game.turn_is_ending


def test_it_needs_only_the_standard_library():
    code = "import referee.kit.greedy\nfrom referee.kit import *"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, check=True)


def test_a_print_without_a_newline_does_no_harm(referee, tmp_path):
    code = "from referee.kit import run\nrun(lambda turn: print('hm', end='') or turn.legal[0])"
    (tmp_path / "mine.py").write_text(code)
    played = referee.match("mine.py", "random")
    assert played.faults == {} and "hmhm" in played.log


@pytest.mark.parametrize("game", ["battle", "durak"])
def test_search_keeps_to_the_clock_with_no_reserve(referee, game):
    """docs/performance.md has its strength."""
    played = referee.match("search", "greedy", "--game", game, "--reserve-ms", 0, jobs=2)
    assert played.faults == {} and played.games[0]["notes"]


def test_search_stops_in_mid_playout_when_its_time_is_up(monkeypatch):
    """Here each greedy move takes 1 ms, so a game of Durak takes far more than the clock."""
    search = runpy.run_path(str(SAMPLES / "search/main.py"))["choose"]
    spent, longest = [0], [0]

    quick_values = Durak.move_values

    def slow_values(*position):
        spent[0] += 1
        return quick_values(*position)

    def timed(turn):
        spent[0] = 0
        move = search(turn)
        longest[0] = max(longest[0], spent[0])
        return move

    monkeypatch.setattr(Durak, "move_values", staticmethod(slow_values))
    monkeypatch.setattr(Clock, "used_ms", property(lambda _: spent[0]))
    play("durak", [timed] * 4, move_ms=20)
    assert 5 < longest[0] < 20


def test_check_reports_the_slowest_move_and_the_peak_memory(referee, tmp_path):
    code = "import time\nfrom referee.kit import run\nkept = b'x' * 10**8\n"
    (tmp_path / "mine.py").write_text(
        code + "run(lambda turn: (turn.history or time.sleep(0.3), turn.legal[0])[1])"
    )
    result = referee.json("check", "mine.py")
    assert (
        result["status"] == "passed"
        and result["slowest_move_ms"] > 100
        and 95 < result["peak_memory_mb"] < 150
    )


@pytest.mark.parametrize("language", ["python", "C++"])
def test_what_new_says_to_run_next_works(referee, language):
    if language == "C++":
        need_program("g++")
    said = referee("new", "my bot", "--language", language, "--game", "durak").stdout
    commands = [shlex.split(line) for line in said.splitlines() if line.startswith("  referee ")]
    assert len(commands) == 2
    for _, *arguments in commands:
        assert "of durak" in referee(*arguments).stdout
