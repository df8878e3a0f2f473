"""2,000 moves of a bot that uses half its allowance and has no reserve, on an overloaded host."""

import sys
import tempfile
from pathlib import Path

from tests.support import INPUTS
from tests.support.cli import Cli
from tests.support.load import busy_loops

for sandbox in sys.argv[1:] or ["bubblewrap"]:
    with tempfile.TemporaryDirectory() as scratch, busy_loops(seconds=1800):
        bot = INPUTS / "bots/half_clock.py"
        flags = ("--reserve-ms", 0, "--games", 60, "--seed", "soak", "--sandbox", sandbox)
        summary = Cli(Path(scratch)).json("match", bot, bot, *flags)
    faults = [each["faults"] for each in summary["bots"]]
    print(f"{sandbox}: {summary['decisions']:,} moves, faults: {faults}")
    assert summary["decisions"] >= 2000 and not any(faults)
