"""`referee tournament --top`, and the chances that every tournament shows."""

import csv
import signal

import pytest

from tests.support import SAMPLES, bots, wait_for
from tests.support.cli import read_games


@pytest.fixture
def triplets(tmp_path):
    """Three bots whose order can never be known."""
    files = {f"{name}.py": (SAMPLES / "random/main.py").read_text() for name in "abc"}
    return sorted(bots.write_folder(tmp_path / "triplets", files).iterdir())


def test_it_stops_as_soon_as_the_winner_is_clear(referee, triplets):
    command = ("tournament", "greedy", *triplets, "--top", 1, "--games", 2000, "--save", "games")
    result = referee.json(*command, "--seed", 1)
    assert (result["ending"], result["settled"]) == ("settled", True)
    assert result["prize_order"] == ["greedy"] and result["games"] < 1000
    assert result["bots"][0]["chance_of_first"] == result["chance_of_order"] >= 0.95

    shown = referee(*command).stdout
    assert "Play stopped because first place is settled. The chance that greedy is" in shown
    assert f"\n{result['games']} games of battle" in shown


def test_it_plays_to_its_limit_and_the_same_games_whatever_the_jobs(referee, triplets, tmp_path):
    command = ("tournament", "greedy", *triplets, "--top", 3, "--games", 120, "--seed", 2)
    alone = referee.json(*command, "--jobs", 1, "--save", "alone")
    assert (alone["ending"], alone["settled"], alone["games"]) == ("limit", False, 120)
    assert referee.json(*command, "--jobs", 3, "--save", "together") == alone

    def games(file):
        saved = read_games(tmp_path / file)
        return sorted((game["deal"], game["seats"], game["moves"]) for game in saved)

    assert games("alone") == games("together")


def test_it_goes_on_after_a_stop_and_never_claims_to_have_finished(referee, triplets, tmp_path):
    saved = tmp_path / "games"
    command = ("tournament", *triplets, "--top", 2, "--games", 600, "--seed", 3, "--save", saved)
    process = referee.start(*command)
    wait_for(lambda: saved.exists() and saved.read_bytes().count(b"\n") > 100, "the opening")
    process.send_signal(signal.SIGINT)
    shown, _ = process.communicate()
    assert "The first 2 places are not settled yet." in shown
    before = saved.read_bytes()

    result = referee.json(*command)
    assert (result["ending"], result["games"]) == ("limit", 600)
    assert saved.read_bytes().startswith(before)
    assert len({game["deal"] for game in read_games(saved)}) == 300


def test_hours_are_a_limit_too(referee, triplets):
    command = ("tournament", *triplets, "--top", 3, "--hours", 0.001, "--save", "games")
    first = referee.json(*command, "--seed", 4)
    again = referee.json(*command)
    assert first["ending"] == again["ending"] == "limit" and len(first["bots"]) == 3
    assert first["games"] <= again["games"] < 1.5 * first["games"]


def test_a_balanced_tournament_says_how_sure_its_leader_is(referee, triplets, tmp_path):
    sheet = tmp_path / "out.csv"
    sheet.write_text("rank,name,elo,low,high,games,score,faults,problem,vs a\n")  # an earlier one
    command = ("tournament", "greedy", *triplets, "--games", 120, "--seed", 1, "--csv", sheet)
    shown = referee(*command, "--save", "games").stdout
    assert "is best  in top 3" in shown and "Play stopped" not in shown
    assert "The first 3 places are not settled. The chance that greedy is really the best" in shown

    result = referee.json(*command, "--save", "games")
    with sheet.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert result["ending"] == "balanced"
    for column, total in (("chance_of_first", 1), ("chance_of_prize", 3)):
        chances = [bot[column] for bot in result["bots"]]
        assert [float(row[column]) for row in rows] == chances
        assert sum(chances) == pytest.approx(total, abs=0.001)
