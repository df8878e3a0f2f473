import json
from importlib import import_module

import pytest
from click.testing import CliRunner

from referee.basics.errors import BadBot
from referee.cli.files.logs import log_file
from referee.match.variants import by_name, variants_in
from referee_sandbox.intake.windows_names import require_windows_names
from tests.support import INPUTS, bots
from tests.support.cli import read_games

WITH_THE_KIT = """\
from referee.kit import run
def choose(turn, pick=0, risk=0.5):
    turn.note = repr((pick, risk))
    return turn.legal[pick % len(turn.legal)]
run(choose)
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return bots.write_folder(tmp_path / "mine", {"main.py": WITH_THE_KIT, "other.py": ""})


def here(name, *arguments, status=0):
    """Runs a command in this process, which is quicker, and returns all that it printed."""
    command = import_module(f"referee.cli.commands.{name}").command
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def names(*given):
    return list(by_name(each for typed in given for each in variants_in(typed)))


def test_values_and_names(mine):
    (variant,) = variants_in("mine/:f=007,e=a/b.npz,d=true,c=1e-3,b=.50,a=-3")
    values = '{"a": -3, "b": 0.5, "c": 0.001, "d": true, "e": "a/b.npz", "f": "007"}'
    assert json.dumps(variant.parameters) == values
    assert names("mine:b=1,2,a=x,y") == [f"mine:a={a},b={b}" for b in "12" for a in "xy"]
    bots.write_folder(mine.parent, {"old/mine/main.py": "", "mine:a=2/main.py": "", "D:/x.py": ""})
    assert names("mine", "old/mine:a=1", "mine:a=1") == ["mine", "mine#2:a=1", "mine:a=1"]
    assert variants_in("mine:a=2")[0].parameters == {}
    assert names("D:/x.py:a=1", "c:a=1") == ["x:a=1", "c:a=1"]


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("mine:", "not NAME=VALUE"),
        ("mine:depth", "not NAME=VALUE"),
        ("mine:a=", "needs a value"),
        ("mine:a=1,", "needs a value"),
        ("mine:a=1;b=2", "needs a value"),
        ("mine:a=1,a=2", "twice"),
        ("mine:a=0.5,.5", "twice"),
        ("mine:" + ",".join(f"a{n}=1,2" for n in range(40)), "combinations"),
        ("mine:a=" + "x" * 9999, "at most"),
        ("mien:a=1", "no such file"),
        ("c:\\bots\\a=1", "no such file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_in_the_writing_is_named(mine, typed, why):
    with pytest.raises(BadBot, match=why):
        variants_in(typed)


def test_each_log_has_a_name_of_its_own_that_windows_allows(mine):
    long = "я" * 200
    logs = [log_file(mine, name) for name in names("mine", f"mine:a=x/y,x.,{long}1,{long}2")]
    require_windows_names((log.name,) for log in logs)
    assert len(set(logs)) == 5 and {log.parent for log in logs} == {mine}
    assert max(len(log.name.encode()) for log in logs) < 255


def test_each_seat_gets_its_own_and_the_rest_keep_their_defaults(each_back_end, mine):
    played = each_back_end.match("mine:risk=1,pick=-1", "mine")
    notes = {(game["seats"][n["seat"]], n["text"]) for game in played.games for n in game["notes"]}
    assert notes == {("mine:pick=-1,risk=1", "(-1, 1.0)"), ("mine", "(0, 0.5)")}
    assert set(played.logs) == {"mine,pick=-1,risk=1", "mine"}


def test_a_tournament_of_one_folder_goes_on_with_another_value(referee, mine):
    flags = ("--games", 2, "--jobs", 1, "--save", "all.jsonl", "--sandbox", "none")
    referee("tournament", "mine:pick=0,1", *flags)
    before = read_games(mine.parent / "all.jsonl")
    standings = referee.json("tournament", "mine:pick=2,1,0", *flags, "--games", 6)["bots"]
    assert read_games(mine.parent / "all.jsonl")[:2] == before
    assert {bot["name"] for bot in standings} == {f"mine:pick={pick}" for pick in "012"}


def test_a_mistyped_name_or_value_stops_the_command(mine):
    said = here("tournament", "mine:pcik=1,2", "random", status=2)
    assert "no parameter pcik. It has pick, risk." in said
    assert "a whole number" in here("check", "mine:pick=0.5", status=1)
    assert "one value" in here("compare", "mine:risk=0,5", "mine", status=2)
    assert "plays with its defaults" in here("submit", "mine:pick=1", status=2)


def test_a_bot_without_the_kit_may_list_the_names_that_it_knows(mine, tmp_path):
    bots.write(tmp_path / "silent.py")
    listing = bots.source().replace('"ready": True', '"ready": True, "parameters": ["depth"]')
    (tmp_path / "lists.py").write_text(listing)
    said = here("match", "silent.py:a=1", "lists.py:dpeth=1", status=2)
    assert "silent:a=1 does not say" in said and "no parameter dpeth. It has depth." in said


def test_debug_sends_what_a_stored_game_s_seat_was_sent(referee, mine):
    """Never change this file: its first game seats `mine:pick=1` and `mine:pick=2,risk=0.25`."""
    stored = INPUTS / "games/parameters.jsonl"

    def sent(bot, *flags):
        hello = here("debug", bot, stored, "--print", *flags)
        return json.loads(hello[hello.index("{") :].splitlines()[0]).get("parameters", "no key")

    assert sent("mine:pick=2") == {"pick": 2, "risk": 0.25}
    assert sent("mine:risk=1", "--seat", 1) == {"pick": 2, "risk": 1}
    assert sent("mine", "--defaults") == "no key"
    said = referee("debug", "mine", stored).stdout
    assert "It plays" in said and "In the game it was" not in said
