"""Installs the small games of tests/inputs/games/parlour.py, with or without changes."""

import importlib
import re
import shutil
import sys

from referee.games import registry
from tests.support import ROOT, bots

SOURCE = (ROOT / "tests/inputs/games/parlour.py").read_text()
_ENTRY_POINTS = "".join(
    f"{name.lower()} = parlour:{name}\n" for name in re.findall(r"(?m)^class (\w+)", SOURCE)
)


def install(folder, old="", new=""):
    """Writes the package, with `new` in place of `old`. Returns the folder, for PYTHONPATH."""
    assert old in SOURCE
    shutil.rmtree(folder, ignore_errors=True)
    files = {
        "parlour.py": SOURCE.replace(old, new, 1),
        "parlour-1.dist-info/METADATA": "Name: parlour\nVersion: 1\n",
        "parlour-1.dist-info/entry_points.txt": f"[referee.games]\n{_ENTRY_POINTS}",
    }
    return str(bots.write_folder(folder, files))


def forget():
    """As if this process had been started again."""
    sys.modules.pop("parlour", None)
    importlib.invalidate_caches()
    registry.plug_ins.cache_clear()
    registry.find_game.cache_clear()


def always(move):
    return bots.source(turn=f"reply['move'] = {move!r}")


PERFECT_RACER = bots.source(turn="reply['move'] = str((60 - message['view']['total']) % 8 or 1)")
