import json
import re

import pytest

from tests.support import bots, odd_games
from tests.support.cli import Cli


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    return (
        Cli(tmp_path_factory.mktemp("saved")).match("random", "greedy", "--seed", 1, games=4).games
    )


def save(referee, games, form=lambda text: text):
    (referee.folder / "games").write_text(
        form("".join(json.dumps(game) + "\n" for game in games)), newline=""
    )
    return "games"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda game: {"moves": [*game["moves"][:6], "deploy 99"]},
            "move 7, 'deploy 99', is illegal",
        ),
        (lambda game: {"winners": [1 - game["winners"][0]]}, "the winners are"),
        (lambda game: {"moves": game["moves"][:-1]}, "not over"),
        (lambda game: {"moves": [*game["moves"], "end"]}, "game was over"),
        (lambda game: {"deck": [13] * 48}, "the deck"),
        (lambda game: {"moves": None}, "`moves`"),
        (lambda game: {"winners": [7]}, "`winners`"),
        (lambda game: {"faults": [{"seat": 9}]}, "`faults`"),
        (lambda game: {"game": "chess"}, "no game 'chess'"),
        (lambda game: {"format": 2}, "format 2"),
    ],
)
def test_replay_names_the_line_and_the_damage(referee, games, change, words):
    file = save(referee, [*games[:2], games[2] | change(games[2])])
    said = referee("replay", file, status=1).stderr
    assert "line 3" in said and words in said and said.count("\n") == 1


@pytest.mark.parametrize("command", ["replay", "rate"])
def test_files_as_editors_save_them(referee, games, command):
    clean = referee(command, save(referee, games)).stdout
    for form in (lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"), str.rstrip):
        assert referee(command, save(referee, games, form)).stdout == clean
    assert (
        "cut short"
        in referee(command, save(referee, games, lambda text: text[:-30]), status=1).stderr
    )
    referee(command, save(referee, []), status=1)


def test_rate_needs_only_seats_and_winners(referee):
    results = [{"seats": ["a", "b"], "winners": [int(number % 4 == 0)]} for number in range(400)]
    first, second = referee.json(
        "rate", save(referee, [*results, {"seats": ["a", "c"], "winners": []}]), "--pin", "b=1000"
    )["bots"]
    assert (first["name"], first["games"], first["score"], second["elo"]) == ("a", 400, 0.75, 1000)
    assert first["elo"] == pytest.approx(1191, abs=1)
    assert "none of these games" in referee("rate", "games", "--pin", "z=1", status=2).stderr


def test_debug_sends_exactly_what_the_seat_was_sent(referee, tmp_path):
    turn = "turns == 2 and time.sleep(0.05)"
    bot = bots.write(tmp_path / "echo.py", always="print(line, end='', file=sys.stderr)", turn=turn)
    played = referee.match(bot, "greedy", "random", "--game", "durak", "--move-ms", 20, games=3)
    sent = referee("debug", bot, "saved.jsonl", "--print").stdout
    assert played.log.startswith(sent) and '"type":"end"' in sent and played.games[0]["reserves"]
    short = referee("debug", bot, "saved.jsonl", "--print", "--move", 9).stdout
    assert sent.startswith(short) and 2 < short.count("\n") < 8


def test_debug_has_no_clock_and_stops_at_a_breakpoint(referee, games, tmp_path):
    code = "from referee.kit import run\ndef choose(turn):\n"
    code += "    turn.history or breakpoint()\n    return turn.legal[0]\nrun(choose)"
    (tmp_path / "mine.py").write_text(code)
    typed = "import time; time.sleep(2.5)\np 'seat', turn.seat + 40\nc\n"
    shown = referee(
        "debug", "mine.py", save(referee, games), "--seat", 0, "--move", 3, typed=typed
    ).stdout
    assert "('seat', 40)" in shown and shown.count("It plays") == 3
    assert "--seat" in referee("debug", "mine.py", "games", status=2).stderr


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """One game each of noughts, with an opening, and bazaar, and what the first bot was sent."""
    folder = tmp_path_factory.mktemp("odd")
    cli = Cli(folder, PYTHONPATH=odd_games.install(folder / "packages"))
    bot = bots.write(folder / "echo.py", always="print(line, end='', file=sys.stderr)")
    return {
        "noughts": cli.match(bot, "random", "--game", "noughts", "--option", "opening_moves=2"),
        "bazaar": cli.match(bot, "random", "--game", "bazaar"),
    }


def test_replay_and_debug_with_openings_teams_and_chance(referee, odd, tmp_path):
    referee.environment["PYTHONPATH"] = odd_games.install(tmp_path / "packages")
    told = referee("replay", save(referee, [odd[name].games[0] for name in odd])).stdout
    assert told.count("The referee makes a random opening move") == 2
    assert re.search(r"Scores: .*random 1,500 coins.*\n +\w+ wins with [\d,]+ coins", told)
    for number, played in enumerate(odd.values(), 1):
        sent = referee("debug", "random", "games", "-n", number, "--seat", 0, "--print").stdout
        assert sent.count('"type":"turn"') > 1
        assert all(line in played.log for line in sent.splitlines())
    assert referee("debug", "random", "games", "-n", 2, "--seat", 2).stdout.count("It plays") == 3


def test_games_whose_rules_changed_or_went_are_still_shown(referee, games, odd, tmp_path):
    file = save(referee, [odd["noughts"].games[0], games[0], odd["bazaar"].games[0]])
    gone = referee("replay", file, status=1)
    assert gone.stdout.count("can't be replayed: its game is not installed") == 2
    assert "ends the turn" in gone.stdout or "sends" in gone.stdout
    assert all(move in gone.stdout for move in odd["bazaar"].games[0]["moves"])
    assert "1,500 coins" in gone.stdout
    assert "2 of 3 games could not be checked" in gone.stderr and gone.stderr.count("\n") == 1
    flags = ("--html", "out.html", "--chart-seconds", 0)
    assert "Wrote 3 games" in referee("replay", file, *flags, status=1).stdout

    packages = tmp_path / "packages"
    referee.environment["PYTHONPATH"] = odd_games.install(packages, "1500", "1499")
    changed = referee("replay", file, "--quiet", status=1).stderr
    assert "1 of 3 games" in changed and "line 3: the rules of bazaar have changed" in changed
    refusal = referee("debug", "random", file, "-n", 3, "--seat", 0, status=1).stderr
    assert "have changed" in refusal and "`referee replay` still shows" in refusal

    odd_games.install(packages, '"coins"', '"coins"\n    version = 2')
    assert referee("replay", file).stdout.count("played under other rules") == 1
    assert "other rules" in referee("debug", "random", file, "-n", 3, "--seat", 0, "--print").stderr


def test_rate_says_how_to_get_a_crosstable_that_is_too_wide_to_print(referee, tmp_path):
    games = [{"seats": ["best", f"bot{n}"], "winners": [0]} for n in range(30)]
    (tmp_path / "wide.jsonl").write_text("\n".join(map(json.dumps, games)))
    assert "with --crosstable --json." in referee("rate", "wide.jsonl", "--crosstable").stdout
    crosstable = referee.json("rate", "wide.jsonl", "--crosstable")["crosstable"]
    assert len(crosstable["best"]) == 30
    assert crosstable["bot7"] == {"best": {"score": 0, "games": 1, "mean_score": None}}
