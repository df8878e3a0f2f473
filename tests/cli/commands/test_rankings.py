import csv
import signal
from collections import Counter

import pytest

from tests.support import SAMPLES, bots, wait_for
from tests.support.cli import read_games


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("greedy random", 0, "greedy is better than random."),
        ("random greedy", 1, "is not better"),
        ("greedy greedy", 1, "is not better"),
        ("greedy random --games 10", 3, "undecided"),
    ],
)
def test_compare_answers_in_words_and_in_its_status(referee, arguments, status, words):
    assert words in referee("compare", *arguments.split(), "--seed", 1, status=status).stdout


def test_at_more_seats_new_and_old_meet_the_same_field_and_never_each_other(referee, tmp_path):
    flags = ("--game", "durak", "--field", "python", "--elo1", 100, "--save", "games", "--seed", 1)
    result = referee.json("compare", "greedy", "random", *flags)
    games = read_games(tmp_path / "games")
    assert result["verdict"] == "better" and len(games) == 8 * result["deals"] < 1000
    for start in range(0, len(games), 8):
        for new, old in zip(games[start : start + 4], games[start + 4 : start + 8], strict=True):
            assert new["deck"] == old["deck"] and new["seats"].count("greedy") == 1
            assert [name.replace("greedy", "random") for name in new["seats"]] == old["seats"]


@pytest.fixture
def submissions(tmp_path):
    files = {
        "strong/main.py": (SAMPLES / "greedy/main.py").read_text(),
        "=first.py": bots.source(),
        "last.zip": bots.zipped(
            {"bot.py": bots.source(turn="reply['move'] = message['legal'][-1]")}
        ),
        "chance.py": (SAMPLES / "random/main.py").read_text(),
        "broken/bot.toml": "build = 'echo no such luck; false'\nrun = 'true'",
        ".DS_Store": "",
    }
    return bots.write_folder(tmp_path / "submissions", files)


def test_a_folder_of_submissions(referee, submissions, tmp_path):
    shown = referee(
        "tournament", submissions, "--games", 600, "--csv", "out.csv", "--seed", 1
    ).stdout
    assert "could rank" in shown and "against each column" in shown and "no such luck" in shown
    assert "a sample of the others" not in shown
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert (rows["strong"]["rank"], rows["'=first"]["games"], rows["broken"]["rank"]) == (
        "1",
        "300",
        "",
    )
    assert float(rows["strong"]["vs chance"]) > 0.6


@pytest.fixture
def crowd(tmp_path):
    return bots.write_folder(tmp_path / "crowd", {f"{n}.py": bots.source() for n in range(41)})


def test_a_large_field_is_told_that_each_bot_met_only_a_sample(referee, crowd):
    shown = referee("tournament", crowd, "--games", 130, "--seed", 1).stdout
    assert "each plays only a sample of the others: here about 3 of 40," in shown


def test_a_large_field_that_is_stopped_early_gets_a_few_lines(referee, crowd, tmp_path):
    saved = tmp_path / "games"
    process = referee.start("tournament", crowd, "--games", 130, "--jobs", 1, "--save", saved)
    wait_for(lambda: saved.exists() and saved.read_bytes().count(b"\n") >= 10, "five matches")
    process.send_signal(signal.SIGINT)
    shown, _ = process.communicate()
    assert "too few games for standings" in shown and "bots had no rated games yet" in shown
    assert len(shown.splitlines()) < 10


@pytest.mark.parametrize("game", ["battle", "durak"])
def test_a_budget_in_games_is_kept_and_shared_evenly(referee, submissions, game):
    entrants = ("python", *submissions.glob("[=cls]*"))
    result = referee.json("tournament", *entrants, "--game", game, "--games", 30)
    games = [bot["games"] for bot in result["bots"]]
    assert 20 <= result["games"] <= 30 and len(games) == 5 and max(games) - min(games) <= 4


def test_a_budget_in_hours_is_spent_over_every_start(referee, submissions):
    command = ("tournament", submissions, "--hours", 0.002, "--jobs", 3, "--save", "games")
    first, again = referee.json(*command), referee.json(*command)
    assert all(len(opponents) == 3 for opponents in first["crosstable"].values())
    assert first["games"] <= again["games"] < 1.5 * first["games"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopped_and_started_again_it_goes_on_where_it_was(referee, submissions, tmp_path, how):
    command, saved = ("tournament", submissions, "--games", 480), tmp_path / "games"
    whole = referee.json(*command, "--seed", 5)
    process = referee.start(*command, "--seed", 5, "--save", saved)
    wait_for(lambda: saved.exists() and saved.stat().st_size > 60_000, "some games")
    process.send_signal(how)
    process.communicate()
    kept = saved.read_bytes()[:-1500]  # as if the power had failed in mid-write
    saved.write_bytes(kept)
    assert kept.count(b"\n") < 440

    assert referee.json(*command, "--save", saved) == whole
    assert saved.read_bytes().startswith(kept[:-3000])
    assert set(Counter(game["deal"] for game in read_games(saved)).values()) == {2}
    referee("replay", saved, "--quiet")


def test_it_never_goes_on_from_a_file_that_does_not_fit(referee, submissions, tmp_path):
    command = ("tournament", submissions, "--games", 12, "--save")
    referee(*command, "games")
    before = (tmp_path / "games").read_bytes()
    assert "other rules" in referee(*command, "games", "--move-ms", 50, status=2).stderr
    (submissions / "chance.py").write_text(bots.source(setup="# new"))
    assert "chance has changed" in referee(*command, "games", status=2).stderr
    (tmp_path / "notes").write_text("my notes")
    referee(*command, "notes", status=2)
    assert ((tmp_path / "games").read_bytes(), (tmp_path / "notes").read_text()) == (
        before,
        "my notes",
    )
