"""The rules page of one of OpenSpiel's games, in Markdown."""

from inspect import cleandoc

import pyspiel

from referee.games.openspiel.adapter import Adapter, SecretMoves
from referee.games.openspiel.hands import WithHand

_TEXTS = {
    "observation": "`observation`, a text of the position as your seat sees it",
    "information_state": "`information_state`, a text of what your seat knows",
}
_HAND = "It also has `hand`, the list of your cards, and each seat's count in `hand_sizes`."
_EVENTS = 'A move that is made in the open is announced as `{"seat": 0, "move": "…"}`.'
_NO_EVENTS = "No move is announced: you learn what you may know from your view."
_SIMULTANEOUS = (
    "All seats move at once. They are asked in order, and nobody learns a move until all have"
    " chosen. The turn's one event then lists every seat's move under `moves`."
)
_PARTNERS = "At a table of four, seats 0 and 2 are partners against seats 1 and 3."
_CREDIT = (
    "The rules are those of `{name}` in [OpenSpiel](https://github.com/google-deepmind/open_spiel),"
    " by Google DeepMind and its contributors. Your bot doesn't need OpenSpiel."
)


def rules_page(game: type[Adapter]) -> str:
    moves = [
        f"Your view holds {', and '.join(_TEXTS[name] for name in game.texts)}.",
        *([_HAND] if issubclass(game, WithHand) else []),
        "Answer with one of the strings in `legal`, exactly as it is written there.",
        _NO_EVENTS if issubclass(game, SecretMoves) else _EVENTS,
    ]
    if game.game_type.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        moves.append(_SIMULTANEOUS)
    scores = [
        "Your score is what OpenSpiel calls your return, and higher is better.",
        "Ratings follow how far your mean score lies above those of the other seats.",
    ]
    if game.has_partners:
        scores.append(_PARTNERS)
    paragraphs = [
        f"{game.summary}.",
        cleandoc(game.listing.guide),
        "## Views and moves",
        " ".join(moves),
        "## Scores",
        " ".join(scores),
        _CREDIT.format(name=game.game_type.short_name),
    ]
    return "\n\n".join(paragraphs)
