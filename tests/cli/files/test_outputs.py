"""No slip of the hand destroys a file, and no game counts twice."""

import json
import shutil
import signal

import pytest

from tests.support import bots, wait_for
from tests.support.cli import Cli, read_games

TOURNAMENT = "tournament random greedy --games 8"


@pytest.fixture(scope="module")
def belongings(tmp_path_factory):
    """A person's own files, and one output of each kind."""
    cli = Cli(tmp_path_factory.mktemp("belongings"))
    files = {
        "a.py": bots.source(),
        "mine/main.py": bots.source(),
        "mine/__init__.py": "",
        "mine/mine.log": "precious",
        "notes.txt": "my notes",
        "grades.csv": "name,grade\n",
        "marked.csv": "rank,name,elo,low,problem,vs a,grade\r\n",
        "page.html": "<!doctype html><title>Mine</title>",
        "results.jsonl": '{"seats": ["a", "b"], "winners": [0]}\n',
        "logs/greedy.log": b"\0not text",
    }
    bots.write_folder(cli.folder, files)
    (cli.folder / "alias").hardlink_to(cli.folder / "a.py")
    cli(*["match", "random", "greedy", "--games", "4", "--save", "games", "--logs", "own-logs"])
    cli(*f"{TOURNAMENT} --save robin --csv sheet".split())
    cli("replay", "games", "--html", "viewer", "--chart-seconds", "0")
    return cli.folder


@pytest.fixture
def cli(belongings, tmp_path):
    shutil.copytree(belongings, tmp_path, dirs_exist_ok=True)
    (tmp_path / "alias").unlink()
    (tmp_path / "alias").hardlink_to(tmp_path / "a.py")
    return Cli(tmp_path)


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("match --save a.py mine random", "a.py does not hold"),
        ("check --save a.py mine", "a.py does not hold"),
        ("compare --save a.py mine random", "a.py does not hold"),
        ("tournament --csv a.py mine random", "a.py does not hold"),
        ("tournament --save a.py mine random", "a.py does not hold"),
        ("replay --html a.py games", "a.py does not hold"),
        ("match a.py random --save alias", "inputs"),
        ("replay games --html ./games", "inputs"),
        ("match mine random --save mine/main.py", "not overwritten"),
        ("match mine random --save mine/__init__.py", "not overwritten"),
        ("match mine random --save robin", "holds a tournament"),
        ("match mine random --save results.jsonl", "not overwritten"),
        ("match mine random --save sheet", "not overwritten"),
        ("match mine greedy --logs logs", "greedy.log does not hold"),
        ("match mine random --save logs/mine.log --logs logs", "two outputs"),
        ("match mine random --logs mine", "one of a bot's files"),
        ("tournament mine random --save mine/robin", "inside one of the bots"),
        ("replay games --html page.html", "not overwritten"),
        ("replay games --html robin", "holds a tournament"),
        (f"{TOURNAMENT} --save games", "holds a match's saved games"),
        (f"{TOURNAMENT} --csv grades.csv", "not overwritten"),
        (f"{TOURNAMENT} --csv marked.csv", "not overwritten"),
        (f"{TOURNAMENT} --csv new --save new", "two outputs"),
        ("tournament . --csv notes.txt", "not overwritten"),
    ],
)
def test_an_output_never_replaces_anything_of_another_kind(cli, command, words):
    before = everything_in(cli.folder)
    assert words in cli(*command.split(), status=2).stderr
    assert everything_in(cli.folder) == before


def test_an_output_replaces_an_earlier_one_of_its_kind(cli):
    (cli.folder / "empty").touch()
    (cli.folder / "games").write_bytes((cli.folder / "games").read_bytes()[:-99] + bytes(500))
    for file in ("games", "empty", "mine/games", "mine/games"):
        cli("match", "mine", "greedy", "--games", 2, "--save", file, "--logs", "own-logs")
        assert len(read_games(cli.folder / file)) == 2
    cli("check", "mine", "--save", "games")
    cli("replay", "games", "--html", "viewer", "--chart-seconds", "0")
    assert "mine" in (cli.folder / "viewer").read_text()
    cli("tournament", "mine", "greedy", "--games", 4, "--csv", "sheet", "--save", "/dev/null")
    assert "vs mine" in (cli.folder / "sheet").read_text()


def test_a_log_replaces_its_own_kind_and_moves_other_text_aside(referee, tmp_path):
    bots.write(tmp_path / "a.py", setup="print(time.time())")
    (tmp_path / "a.log").write_text("my notes")
    for _ in range(2):
        referee("match", "a.py", "random", "--games", 2, "--logs", ".")
    assert [path.read_text() for path in tmp_path.glob("a.log.*")] == ["my notes"]


def test_a_file_that_is_being_written_is_not_written_by_another(referee, tmp_path):
    command = ("tournament", "random", "greedy", "--games", 10**7, "--jobs", 1, "--save", "games")
    first = referee.start(*command)
    try:
        wait_for(
            lambda: (tmp_path / "games").exists() and (tmp_path / "games").stat().st_size, "it"
        )
        assert "already writing" in referee(*command, status=2).stderr
    finally:
        first.send_signal(signal.SIGINT)
        first.communicate()
    played = [(game["deal"], *game["seats"]) for game in read_games(tmp_path / "games")]
    assert len(set(played)) == len(played) > 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole + bytes(4096),
        lambda whole: whole[:-300] + bytes(300),
        lambda whole: whole[: whole.index(b"\n") + 1] + bytes(9000) + b"\n",
        lambda whole: whole[:200] + bytes(9000),
        lambda whole: b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"),
        lambda whole: whole + whole,
    ],
    ids=["tail", "in a line", "after a line", "in the first line", "notepad", "doubled"],
)
def test_a_tournament_goes_on_after_a_power_cut(referee, tmp_path, damage):
    command = (*TOURNAMENT.split(), "--seed", 1, "--save", "games")
    whole = referee.json(*command)
    (tmp_path / "games").write_bytes(damage((tmp_path / "games").read_bytes()))
    assert referee.json(*command) == whole
    assert referee.json("rate", "games")["bots"][0]["games"] == 8


def test_games_after_a_hole_in_a_tournament_are_not_thrown_away(cli):
    whole = (cli.folder / "robin").read_bytes()
    (cli.folder / "robin").write_bytes(holed := whole[:2000] + bytes(100) + whole[2100:])
    assert "is damaged at line" in cli(*TOURNAMENT.split(), "--save", "robin", status=2).stderr
    assert (cli.folder / "robin").read_bytes() == holed


def test_rate_counts_a_game_once_wherever_it_stands(cli):
    once = cli.json("rate", "games", "robin")
    games, robin = ((cli.folder / name).read_text() for name in ("games", "robin"))
    rewritten = "".join(json.dumps(game) + "\n" for game in read_games(cli.folder / "games")[1:])
    bots.write_folder(cli.folder, {"both": games + robin + games, "some": rewritten})
    for files in (["games", "robin", "games"], ["both"], ["some", "both", "robin"]):
        said = cli("rate", *files, "--json")
        assert json.loads(said.stdout) == once and "Each counts once" in said.stderr


def test_bare_results_that_are_alike_all_count_but_their_file_counts_once(cli):
    (cli.folder / "results.jsonl").write_text((cli.folder / "results.jsonl").read_text() * 3)
    assert cli.json("rate", "results.jsonl", "./results.jsonl")["bots"][0]["games"] == 3


def test_a_second_pin_is_refused(cli):
    pins = ("--pin", "random=1000", "--pin", "greedy=1200")
    assert "only once" in cli("rate", "games", *pins, status=2).stderr
