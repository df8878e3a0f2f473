"""Makes bots that have their contest's Python packages."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from referee.games import Game
from referee.match.bots import ReadyBot, make_bot
from referee_sandbox.backends import Sandbox
from referee_sandbox.cache import Source
from referee_sandbox.intake.recipe import CUSTOM
from referee_sandbox.packages.folder import ONE_THREAD
from referee_sandbox.packages.listing import Pinned, requirement_of
from referee_sandbox.packages.shortfall import in_words, notes_on


def could_import(source: Source) -> bool:
    return source.recipe.language == CUSTOM or "python" in source.recipe.needs


class Supplies(NamedTuple):
    pinned: Pinned | None = None
    folder: Path | None = None
    """Where those are installed."""
    numpy: str = ""
    """The version that comes with Referee."""
    hides_others: bool = False
    """Whether to hide what else this machine's Python has."""

    @property
    def versions(self) -> dict[str, str]:
        """Of all that a bot can import, with the listed packages first."""
        listed, versions = self.pinned or ([], {})
        first = [name for each in listed if (name := requirement_of(each).name) in versions]
        return dict.fromkeys(first, "") | {"numpy": self.numpy} | versions

    def make_bot(
        self,
        sandbox: Sandbox,
        game: type[Game],
        name: str,
        source: Source,
        tick: Callable[[], None] = lambda: None,
    ) -> ReadyBot:
        if not could_import(source):
            return make_bot(sandbox, game, name, source, tick)
        bot = make_bot(sandbox, game, name, source, tick, self.folder)
        variables = [*bot.program.environment, ("REFEREE_PACKAGES", in_words(self.versions))]
        if self.folder:
            variables += ONE_THREAD
        if self.hides_others:
            variables.append(("REFEREE_ONLY_THOSE_PACKAGES", "1"))
        return bot._replace(program=bot.program._replace(environment=tuple(variables)))

    def with_notes(self, bot: ReadyBot, source: Source) -> ReadyBot:
        """Adds to its verdict how what it asks for and imports compares with what is here."""
        if not (bot.making and could_import(source)):
            return bot
        making = bot.making.copy()
        making["notes"] = [*making["notes"], *notes_on(source.home, bot.program, self.versions)]
        return bot._replace(making=making)
