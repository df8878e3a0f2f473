"""Points, partners, dice, sealed moves and no chance, through the commands, with real bots."""

import csv
import json

import pytest

from tests.support import ROOT, bots, parlour
from tests.support.cli import read_games

TELLS_ALL = "print(json.dumps(message), file=sys.stderr)"


@pytest.fixture
def referee(referee, tmp_path):
    referee.environment["PYTHONPATH"] = parlour.install(tmp_path / "packages")
    for move in ("safe", "bold", "high", "low", "1"):
        (tmp_path / f"{move}.py").write_text(parlour.always(move))
    (tmp_path / "perfect.py").write_text(parlour.PERFECT_RACER)
    return referee


def heard(log):
    return [json.loads(line) for line in log.splitlines()]


def gap(summary, first, second):
    elo = {bot["name"]: bot["elo"] for bot in summary["bots"]}
    return elo[first] - elo[second]


def test_a_bot_that_wins_most_hands_and_loses_chips_ranks_lower(referee, tmp_path):
    wager = ("--game", "wager", "--seed", 1)
    played = referee.match("safe.py", "bold.py", *wager, games=1000)
    wins = sum(game["seats"][game["winners"][0]] == "safe" for game in played.games)
    chips = sum(game["scores"][game["seats"].index("safe")] for game in played.games)
    safe, bold = played.summary["bots"]
    assert wins > 750 and safe["interval"][1] < 1500 < bold["interval"][0]
    low, high = safe["mean_score"]["interval"]
    assert safe["mean_score"]["mean"] == chips / 1000 and low < -3.2 < high < 0
    assert safe["mean_score"]["unit"] == "chips"

    rated = referee.json("rate", "saved.jsonl")["bots"]
    assert [(bot["elo"], bot["mean_score"]) for bot in rated] == [
        (bot["elo"], bot["mean_score"]) for bot in (bold, safe)
    ]
    assert "chips a game" in referee("rate", "saved.jsonl", "--crosstable").stdout
    assert "bold is better" in referee("compare", "bold.py", "safe.py", *wager).stdout
    worse = referee("compare", "safe.py", "bold.py", *wager, status=1).stdout
    assert "not better" in worse and "chips a game" in worse
    for _ in range(2):  # the second sheet replaces the first
        referee("tournament", "safe.py", "bold.py", *wager, "--games", 400, "--csv", "sheet.csv")
    first, second = csv.DictReader((tmp_path / "sheet.csv").open())
    assert (first["name"], first["unit"]) == ("bold", "chips")
    assert float(second["mean_low"]) < float(second["vs bold"]) < float(second["mean_high"]) < 0


def test_bare_scores_from_elsewhere_are_rated_as_scores(referee, tmp_path):
    hands = [{"seats": ["a", "b"], "winners": [0], "scores": [1, -1]}] * 80
    hands += [{"seats": ["a", "b"], "winners": [1], "scores": [-20, 20]}] * 20
    (tmp_path / "bare.jsonl").write_text("\n".join(map(json.dumps, hands)))
    best = referee.json("rate", "bare.jsonl")["bots"][0]
    assert (best["name"], best["mean_score"]["mean"]) == ("b", 3.2)
    (tmp_path / "wins.jsonl").write_text('{"seats": ["a", "b"], "winners": [0]}')
    assert "some have none" in referee("rate", "bare.jsonl", "wins.jsonl", status=2).stderr


def test_a_fault_gets_the_lowest_score(referee):
    played = referee.match("1.py", "safe.py", "--game", "wager")
    windfall = played.games[0]["scores"][1]
    assert [game["scores"] for game in played.games] == [[-100, windfall], [windfall, -100]]
    assert 1 < windfall < 20
    referee("replay", "saved.jsonl", "--quiet")


def test_nobody_is_told_a_sealed_move_or_the_dice(referee, tmp_path):
    bots.write(tmp_path / "spy.py", always=TELLS_ALL)
    played = referee.match("spy.py", "bold.py", "--game", "wager", games=20)
    messages = heard(played.log)
    assert [each["events"] for each in messages if each["type"] == "turn"] == [[]] * 20
    assert all(len(each["scores"]) == 2 for each in messages if each["type"] == "end")
    assert not any(game["chance"] in played.log for game in played.games)
    assert len({(game["deal"], game["chance"]) for game in played.games}) == 10
    assert len({game["chance"] for game in played.games}) == 10


def test_partners_have_one_gap_in_every_command(referee, tmp_path):
    pairs = ("--game", "pairs", "--seed", 2)
    played = referee.match("high.py", "low.py", *pairs, games=1200)
    assert {tuple(game["seats"]) for game in played.games} == {
        ("high", "high", "low", "low"),
        ("low", "low", "high", "high"),
    }
    compared = referee.json("compare", "high.py", "low.py", *pairs, "--elo1", 2, status=0)
    three = ("high.py", "low.py", "random", *pairs)
    field = referee.json("tournament", *three, "--games", 3000, "--save", "all.jsonl")
    truth = 190  # a lead of 8 on a difference with a spread of 11.8 wins three games in four
    assert gap(played.summary, "high", "low") == pytest.approx(truth, abs=25)
    assert compared["difference"]["elo"] == pytest.approx(truth, abs=35)
    assert gap(field, "high", "low") == pytest.approx(truth, abs=25)
    for game in read_games(tmp_path / "all.jsonl"):
        assert game["seats"][0] == game["seats"][1] != game["seats"][2] == game["seats"][3]
    assert "2 teams" in referee("match", *three, status=2).stderr


def test_partners_are_told_their_teams_and_share_a_fault(referee, tmp_path):
    bots.write(tmp_path / "half.py", always=TELLS_ALL, turn="assert seat % 2 == 0")
    played = referee.match("half.py", "low.py", "--game", "pairs")
    assert [game["winners"] for game in played.games] == [[2, 3], [0, 1]]
    assert '"teams": [[0, 1], [2, 3]]' in played.log


def test_repeated_games_count_once_and_openings_vary_them(referee):
    race = ("perfect.py", "1.py", "--game", "race")
    played = referee.match(*race, games=200)
    assert played.summary["repeated_games"] == 198
    assert played.summary["bots"][0]["interval"][0] < 1500
    (best, _) = referee.json("rate", "saved.jsonl")["bots"]
    assert (best["games"], best["provisional"]) == (2, True)
    said = referee("compare", *race, status=3).stdout
    assert "move for move" in said and "opening_moves=4" in said

    opening = ("--option", "opening_moves=4")
    played = referee.match(*race, *opening, games=200)
    for first, second in zip(played.games[::2], played.games[1::2], strict=True):
        assert first["moves"][:4] == second["moves"][:4]
    assert played.summary["repeated_games"] < 20 and played.summary["bots"][0]["interval"][0] > 1500
    referee("replay", "saved.jsonl", "--quiet")
    sent = heard(referee("debug", "perfect.py", "saved.jsonl", "--print").stdout)
    assert len(sent[2]["events"]) == 4
    assert "no option" in referee("match", "greedy", "random", *opening, status=2).stderr


@pytest.mark.parametrize(("game", "status"), [("owndice", 2), ("setorder", 2), ("raredice", 4)])
def test_rules_with_chance_of_their_own_are_caught(referee, tmp_path, game, status):
    answer = referee("match", "1.py", "1.py", "--game", game, "--save", "out.jsonl", status=status)
    assert "chance of their own" in answer.stderr and not answer.stdout


@pytest.mark.parametrize("command", ["match", "compare", "tournament", "check"])
def test_an_exception_in_the_rules_is_reported_with_its_traceback(referee, command):
    given = ["1.py"] * (1 if command == "check" else 2)
    if command == "check":  # its opponent plays at random, so the mistake must come sooner
        folder = referee.folder / "packages"
        parlour.install(folder, "self.moves == self.total + 1 == 50", "self.moves == 3")
    error = referee(command, *given, "--game", "rarebug", status=4).stderr
    assert "rules of rarebug raised KeyError" in error and "in after_ones" in error


def test_rules_that_leave_a_seat_no_move_blame_no_bot(referee):
    error = referee("match", "1.py", "1.py", "--game", "raredeadend", status=4).stderr
    assert "gave no move and no winners at move 50" in error


def test_a_score_outside_the_range_is_the_rules_mistake(referee, tmp_path):
    parlour.install(tmp_path / "packages", "big_pot = 20", "big_pot = 200")
    error = referee("match", "safe.py", "bold.py", "--game", "wager", status=4).stderr
    assert "from -100 to 100" in error


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("@classmethod\n    def score_range", "def score_range", "must have @classmethod"),
        ("import random", "import random, click", "imports click"),
        ("== max(scores)", "== min(scores)", "negate a penalty"),
        ("[gain, -gain]", "[gain, gain]", "same score"),
        ("self.scores = scores", "self.scores = dict(enumerate(scores))", "`scores` to a list"),
        ('["safe", "bold"]', "[1, 2]", "must be a string"),
        (
            "big_pot = 20",
            "big_pot = 20\n    move_values = classmethod(lambda *_: 1 / 0)",
            "ZeroDiv",
        ),
    ],
)
def test_an_authors_slip_is_named_and_gives_no_result(referee, tmp_path, old, new, said):
    parlour.install(tmp_path / "packages", old, new)
    answer = referee("match", "random", "greedy", "--game", "wager", status=None)
    assert answer.returncode and said in answer.stderr and not answer.stdout


def test_what_the_rules_print_stays_out_of_the_result(referee, tmp_path):
    parlour.install(tmp_path / "packages", "self.choices = []", "self.choices = print('hi') or []")
    assert referee.match("safe.py", "bold.py", "--game", "wager").faults == {}
    assert referee.json("check", "safe.py", "--game", "wager")["status"] == "passed"


def test_a_toss_for_who_starts_does_not_make_a_game_new(referee):
    played = referee.match("perfect.py", "1.py", "--game", "toss", games=60)
    assert played.summary["repeated_games"] == 56
    assert referee.json("rate", "saved.jsonl")["repeated_games"] == 56


def test_a_tournament_does_not_go_on_after_a_change_that_the_fingerprint_misses(referee, tmp_path):
    ones = ("tournament", "1.py", "1.py", "--game", "ones", "--games", 4, "--save", "all.jsonl")
    referee(*ones)
    parlour.install(tmp_path / "packages", "        pass", "        self.total += 9")
    assert "have changed since" in referee(*ones, status=2).stderr


def test_a_plug_in_may_use_the_newer_names_for_its_own_ends(referee):
    played = referee.match("1.py", "python", "--game", "oldnames")
    assert played.faults == {} and not {"scores", "teams", "chance"} & played.games[0].keys()


@pytest.mark.parametrize(
    ("old", "new", "is_the_same"),
    [
        ("wins most hands", "takes most pots", True),
        ("big_pot = 20", "big_pot = 10", False),
        ("version = 1", "version = 2", False),
    ],
)
def test_games_under_different_rules_are_not_pooled(referee, tmp_path, old, new, is_the_same):
    wager = ("safe.py", "bold.py", "--game", "wager")
    referee("tournament", *wager, "--games", 20, "--save", "before.jsonl")
    parlour.install(tmp_path / "packages", old, new)
    referee.match(*wager)
    status = 0 if is_the_same else 2
    pooled = referee("rate", "before.jsonl", "saved.jsonl", status=status)
    resumed = referee("tournament", *wager, "--games", 40, "--save", "before.jsonl", status=status)
    assert is_the_same or ("not the same" in pooled.stderr and "have changed" in resumed.stderr)
    referee.environment["PYTHONPATH"] = ""
    assert referee.json("rate", "before.jsonl")["bots"][0]["mean_score"]["unit"] == "chips"


def test_games_that_a_release_saved_still_replay_under_the_same_fingerprints(referee):
    """Never change this file: it has dice, partners and an opening."""
    stored = ROOT / "tests/inputs/games/saved.jsonl"
    assert "6 games checked" in referee("replay", stored, "--quiet").stdout
    today = referee.match("safe.py", "bold.py", "--game", "wager").games[0]
    assert read_games(stored)[0]["fingerprint"] == today["fingerprint"]


def test_sample_bots_say_what_a_game_lacks(referee):
    assert "no `imagine`" in referee("match", "search", "1.py", "--game", "race", status=2).stderr
    answer = referee("match", "greedy", "1.py", "--game", "race", "--games", 2)
    assert "first legal move" in answer.stderr


def test_the_kit_finds_and_plays_games_inside_the_sandbox(each_back_end, tmp_path):
    each_back_end.environment["PYTHONPATH"] = parlour.install(tmp_path / "packages")
    setup = """
        from referee.games import find_game
        from referee.kit import mean_score, score
        first, last = (lambda turn: turn.legal[0]), (lambda turn: turn.legal[-1])
        assert find_game("wager").unit == "chips" and find_game("durak").usual_size == 4
        assert score("wager", first, last) < 0.5 and mean_score("wager", first, last) < 0
        assert score("battle", first, first, deals=1) == 0.5
    """
    bots.write(tmp_path / "tuner.py", setup=setup)
    assert each_back_end.match("tuner.py", "random", "--game", "wager").faults == {}
