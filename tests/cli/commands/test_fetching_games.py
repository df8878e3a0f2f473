"""An entrant gets a contest's game from its server, and only by agreeing to."""

import pytest

from referee.cli.errors import Failure
from referee.cli.fetched_games import _unpacked
from tests.support import bots, parlour, wait_for
from tests.support.site import Site


def test_a_game_is_fetched_with_consent_and_kept_up_to_date(referee, tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "safe.py").write_text(parlour.always("safe"))
    referee.environment["XDG_DATA_HOME"] = str(tmp_path / "home")
    with Site(tmp_path / "server") as site:
        site.cli.environment["PYTHONPATH"] = parlour.install(tmp_path / "packages")
        token = site.user("teacher", is_organiser=True)
        site.start("site")
        made = site.ask(
            "POST", "contests", token, json={"slug": "bets", "rules": {"game": "wager"}}
        )
        url = f"{site.url}/contests/{made.json()['slug']}"
        check = ("check", "safe.py", "--contest", url)

        for typed in ("", "n\n"):
            refused = referee(*check, typed=typed, status=2).stderr
            assert "outside any sandbox" in refused and f"referee games --install {url}" in refused
        assert not (tmp_path / "home").exists()
        assert "passed" in referee(*check, typed="y\n").stdout
        assert "Install" not in referee(*check).stderr
        assert referee.match("python", "safe.py", "--game", "wager").faults == {}

        site.kill("site")
        parlour.install(tmp_path / "packages", "big_pot = 20", "big_pot = 10")
        site.start("site", "scheduler")
        wait_for(
            lambda: site.get("contests/bets")["edition"] != made.json()["edition"], "new rules"
        )
        assert "--install" in referee(*check, status=2).stderr
        assert "chips" in referee("games", "--install", url, "--yes").stdout
        referee(*check)
        assert "already" in referee("games", "--install", f"{site.url}/contests/durak").stderr


@pytest.mark.parametrize("name", ["../out.py", "/tmp/out.py", "game/run.sh", "evil.pth", "a\\b.py"])
def test_only_python_files_inside_the_folder_are_taken(name):
    with pytest.raises(Failure, match="other than a game's code"):
        _unpacked(bots.zipped({"game.py": "", name: ""}))
