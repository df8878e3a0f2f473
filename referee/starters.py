"""The bot that an entrant starts from, for `referee new` and for the site to hand out."""

from pathlib import PurePath

from referee.games import Game
from referee.match.bots import sample_bots
from referee.viewer.rulebook import rules_of
from referee_sandbox.intake.languages import LANGUAGES
from referee_sandbox.intake.project import files_in

STARTERS = [name for name in LANGUAGES if name in sample_bots()]
"""The languages that have one."""


def starter_files(language: str, game: type[Game]) -> dict[PurePath, bytes]:
    folder = sample_bots()[language]
    files: dict[PurePath, bytes] = {
        name: (folder / name).read_bytes()
        for name in files_in(folder)
        if "__pycache__" not in name.parts
    }
    return files | {PurePath("RULES.md"): rules_of(game).encode()}
