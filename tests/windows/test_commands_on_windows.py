"""Each of an entrant's commands, on Windows' Python."""

import json

import pytest
from sqlalchemy import select

from referee_sandbox.cache import Cache
from referee_server.db import Version
from tests.support import bots, copies
from tests.support.cli import read_games
from tests.support.site import PASSWORD, Site

pytestmark = pytest.mark.xdist_group("wine")

# Windows sorts these in another order than Linux, and spells their paths differently.
FILES = {"main.py": bots.source(), "Zoo/é.txt": "1\r\n", "data/b.txt": "2", "data.txt": "3"}


def test_what_needs_linux_says_so(windows):
    windows.environment["REFEREE_SANDBOX"] = "auto"
    assert "tournament" in windows("--help").stdout
    for command in ("serve", "service", "admin"):
        assert "WSL 2, or use Docker" in windows(command, status=2).stderr
    bot = bots.write(windows.folder / "bot.py", setup=f"open(r'Z:{windows.folder}/ran', 'w')")
    said = windows("match", bot.name, "random", status=2).stderr
    assert "can read and change your files" in said and "pass --sandbox none" in said
    assert not (windows.folder / "ran").exists()
    assert "WSL 2" in windows("check", bot.name, "--sandbox", "docker", status=2).stderr


def test_similar_code(windows):
    written = copies.functions("python", 0)
    bots.write_folder(windows.folder / "class/Zoë", copies.bot("python", written))
    bots.write_folder(windows.folder / "class/Bo", copies.bot("python", written, copies.DISGUISES))
    assert "Bo and Zoë" in windows("similar", "class", "--show", "1").stdout


def test_from_a_new_bot_to_its_replays(windows, wine, referee):
    windows.environment["REFEREE_SANDBOX"] = "auto"
    assert "durak" in windows("games").stdout
    said = windows("new", "мой бот").stdout
    assert 'referee check "мой бот" --game battle --sandbox none' in said
    windows.environment["REFEREE_SANDBOX"] = "none"
    assert "мой бот passed" in windows("check", "мой бот").stdout

    played = windows.match("мой бот", "random", "--seed", "1", games=4, jobs=2)
    assert played.faults == {} and len(played.games) == 4
    on_linux = referee.match(windows.folder / "мой бот", "random", "--seed", "1", games=4)
    assert [game["moves"] for game in played.games] == [game["moves"] for game in on_linux.games]

    saved = windows.folder / "saved.jsonl"
    assert b"\r" not in saved.read_bytes()
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))  # by Notepad
    assert "4 games checked" in windows("replay", "saved.jsonl").stdout
    windows("replay", "saved.jsonl", "--html", "games.html", "--chart-seconds", "0")
    assert "мой бот" in (windows.folder / "games.html").read_text()
    assert "мой бот" in windows("rate", "*.jsonl").stdout

    bots.write(windows.folder / "stops.py", turn="if turns == 1: breakpoint()")
    debug = ("debug", "stops.py", "saved.jsonl", "--seat", 0, "--move", 2)
    assert "(Pdb) 42\n" in windows(*debug, typed="p 6 * 7\r\nc\r\n").stdout
    assert not list((wine.cache / "scratch").iterdir())


def test_compare(windows):
    bots.write(windows.folder / "first.py")
    flags = ("--games", 4, "--jobs", 1)
    assert windows.json("compare", "first.py", "random", *flags, status=3)["games"] == 4


def test_a_tournament_goes_on_under_linux(windows, referee):
    bots.write_folder(windows.folder / "bots/a", FILES)
    bots.write(windows.folder / "bots/b.py", setup="sys.stdout.reconfigure(newline='\\r\\n')")
    flags = ("--jobs", 1, "--save", "games.jsonl", "--csv", "standings.csv")
    windows("tournament", r"bots\*", "--games", 2, *flags)
    assert "Going on from the 2" in windows("tournament", "bots", "--games", 4, *flags).stderr
    assert not any(game["faults"] for game in read_games(windows.folder / "games.jsonl"))
    assert b"\r\r" not in (windows.folder / "standings.csv").read_bytes()
    referee.folder = windows.folder
    assert "Going on from the 4" in referee("tournament", "bots", "--games", 6, *flags).stderr


def test_a_new_game_passes_its_checks(windows):
    windows("new", "--game-package", "my-game")
    windows("check-game", "my-game", "--seeds", 1)


@pytest.mark.parametrize(
    ("names", "why"),
    [
        (["aux.py"], "'aux.py'"),
        (["lib/C:other.py"], "'lib/C:other.py'"),
        (["Data/a", "data/b"], "differ only in their capitals"),
    ],
)
def test_names_that_windows_cannot_keep(windows, names, why):
    files = dict.fromkeys(["main.py", *names], bots.source())
    (windows.folder / "bot.zip").write_bytes(bots.zipped(files))
    said = windows("check", "bot.zip", status=1).stdout
    assert why in said and "Windows" in said


def test_login_and_submit(windows, wine, tmp_path):
    folder = bots.write_folder(windows.folder / "mine", FILES)
    with Site(tmp_path) as site:
        site.make_quick()
        for contest in ("battle", "durak"):
            site.set_contest(contest, is_paused=True)
        site.user("first")
        site.start("serve")
        contest = f"{site.url}/contests/durak"
        windows("login", contest, "--name", "first", typed=f"\ufeff{PASSWORD}\r\n")
        assert site.url in json.loads((wine.home / ".config/referee/logins.json").read_text())
        assert windows("submit", ".\\mine\\").stdout == "mine is active.\n"
        digests = site.read(select(Version.digest))
    assert Cache().add_source(folder).digest in digests
