"""Damage to the cache is the host's trouble, and never a bot's fault."""

import os

import pytest

from referee.basics.errors import HostError
from referee.match.bots import make_bot
from referee.match.loop import MatchLoop
from referee.match.rules import Rules
from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache
from tests.support import SAMPLES, bots

FILES = {
    "bot.toml": "build = 'cp play.py built.py'\nrun = 'python3 built.py'",
    "play.py": (SAMPLES / "greedy/main.py").read_text(),
}


def zero(path):
    """As a power cut leaves it: the right size and time, and none of the data."""
    status = path.stat()
    path.write_bytes(bytes(status.st_size))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


DAMAGE = {"cut short": lambda path: os.truncate(path, 20), "zeroed": zero, "gone": os.unlink}


@pytest.mark.parametrize("damage", DAMAGE)
def test_what_is_damaged_is_made_again(referee, tmp_path, damage):
    referee.environment["REFEREE_CACHE"] = str(cache := tmp_path / "cache")
    folder = bots.write_folder(tmp_path / "bot", FILES)
    whole = referee.match(folder, "random", "--seed", 1).games
    assert not any(game["faults"] for game in whole)
    for pattern in ("source-*/**/main.py", "built-*/**/built.py", "library-*/**/*.pyc", "*/seal"):
        found = list(cache.glob(f"kept/{pattern}"))
        assert found
        for path in found:
            DAMAGE[damage](path)
        assert referee.match(folder, "random", "--seed", 1).games == whole


@pytest.mark.parametrize("is_made_again", [False, True])
def test_damage_in_the_middle_of_a_match_is_the_hosts_error(tmp_path, is_made_again):
    rules, path = Rules.checked("battle"), bots.write(tmp_path / "a.py")
    with open_sandbox("auto", Cache(tmp_path / "cache")) as sandbox:
        source = sandbox.cache.add_source(path)
        players = [make_bot(sandbox, rules.game_class, name, source) for name in "ab"]
        match = MatchLoop(sandbox, rules, players, "seed")
        match.on_game = lambda _: os.truncate(source.folder / "main.py", 20)
        if is_made_again:
            require_sound_files = sandbox.require_sound_files

            def after_another_has_mended_it(program):
                (source.folder / "main.py").write_text(path.read_text())
                require_sound_files(program)

            sandbox.require_sound_files = after_another_has_mended_it
        with pytest.raises(HostError, match="changed while they were in use"):
            list(match.play(range(1)))
