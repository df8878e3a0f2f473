import inspect

from referee.basics.shipped import shipped
from referee.games import Game


def rules_of(game: type[Game]) -> str:
    """A game's rules in Markdown: its page of the manual, or a plug-in's docstring."""
    if game.__module__.startswith("referee.games."):
        return shipped(f"docs/{game.name}.md").read_text(encoding="utf-8")
    return f"# {game.name}\n\n{inspect.cleandoc(game.__doc__ or game.summary)}\n"
