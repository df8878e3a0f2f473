import inspect

from referee.basics.shipped import shipped
from referee.games import Game
from referee.games.registry import BUILT_IN


def rules_of(game: type[Game]) -> str:
    """A game's rules in Markdown: its page of the manual, or else its docstring."""
    if game.name in BUILT_IN:
        return shipped(f"docs/{game.name}.md").read_text(encoding="utf-8")
    return f"# {game.name}\n\n{inspect.cleandoc(game.__doc__ or game.summary)}\n"
