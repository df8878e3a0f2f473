"""The example plug-ins, for tests that use their classes without installing them."""

import sys

from tests.support import ROOT

sys.path.append(str(ROOT / "docs/examples"))

from example_games.hearts import Hearts
from example_games.spades import Spades
from example_games.tricks import TrickGame

__all__ = ["Hearts", "Spades", "TrickGame"]
