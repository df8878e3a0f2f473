class RuleError(ValueError):
    """The rules have no such game, option, table size or move."""


class NotProvided(RuleError):
    """A game lacks an optional part of the interface, and something needs that part."""

    def __init__(self, game: str, part: str, consequence: str) -> None:
        super().__init__(f"The game {game} has no `{part}`, so {consequence}.")
