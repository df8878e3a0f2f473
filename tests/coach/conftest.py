import pytest

from tests.support import ROOT, bots, parlour

GAMES = ("echo:Echo", "echo:Forgetful", "echo:Blind", "example_games.spades:Spades")


@pytest.fixture
def plug_ins(tmp_path, monkeypatch):
    entry_points = "".join(f"{each.partition(':')[2].lower()} = {each}\n" for each in GAMES)
    files = {
        "echo.py": (ROOT / "tests/inputs/games/echo.py").read_text(),
        "coached-1.dist-info/METADATA": "Name: coached\nVersion: 1\n",
        "coached-1.dist-info/entry_points.txt": f"[referee.games]\n{entry_points}",
    }
    folders = [bots.write_folder(tmp_path / "packages", files), ROOT / "docs/examples"]
    for folder in folders:
        monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", ":".join(map(str, folders)))
    parlour.forget()
    yield
    parlour.forget()
