"""Installs tests/inputs/odd_games.py and the example games, and makes saved games with no bots."""

import re
import shutil
from random import Random

from referee.games.chance import Chance
from referee.games.dealing import new_game
from referee.match.deals import Deal
from referee.match.editions import edition_of
from referee.match.records import SavedGame
from referee.match.settlement import settle
from tests.support import ROOT, bots

SOURCE = (ROOT / "tests/inputs/odd_games.py").read_text()
_ADDRESSES = [f"odd_games:{name}" for name in re.findall(r"(?m)^class (\w+)", SOURCE)]
_ADDRESSES += ["example_games.hearts:Hearts", "example_games.spades:Spades"]


def install(folder, old="", new=""):
    """Writes the packages, with `new` in place of `old`. Returns the folder, for PYTHONPATH."""
    assert old in SOURCE
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "docs/examples/example_games", folder / "example_games")
    entries = [f"{address.partition(':')[2].lower()} = {address}\n" for address in _ADDRESSES]
    files = {
        "odd_games.py": SOURCE.replace(old, new, 1),
        "odd_games-1.dist-info/METADATA": "Name: odd-games\nVersion: 1\n",
        "odd_games-1.dist-info/entry_points.txt": "[referee.games]\n" + "".join(entries),
    }
    return str(bots.write_folder(folder, files))


def random_game(rules, seats, seed=1, **chosen):
    options = rules.read_options(chosen)
    deal = Deal(rules, len(seats), str(seed), 0)
    record = SavedGame(rules.name, options, deal.id, seats, deal.seeds, deal.deck)
    record.chance = deal.chance_key
    record.edition = edition_of(rules, len(seats), options)
    game = new_game(rules, len(seats), deal.deck, options, Chance(deal.chance_key))
    rng = Random(seed)
    while game.winners is None:
        record.moves.append(rng.choice(game.legal))
        game.play(record.moves[-1])
    record.winners, record.scores = settle(record, game)
    return record
