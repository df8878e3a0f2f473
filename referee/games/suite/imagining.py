"""Checks that `imagine` gives games that a seat could be in."""

import json
from collections import Counter

from referee.games import Event, Game, View
from referee.games.chance import Chance
from referee.games.dealing import imagined_game
from referee.games.suite.differences import difference, everything, frozen
from referee.games.suite.playing import require_whole_deck
from referee.games.suite.trial import Trial, check

_MOST_TRIES = 40
"""For two imagined games to differ."""


@check("imagine")
def imagined_games_agree(trial: Trial) -> None:
    for game in trial.positions(most=12):
        told = frozen({"view": game.view(game.seat), "events": trial.events})
        given = json.loads(told)
        drawn = _require_variety(trial, game, **given)
        _require_fresh_chance(trial, game, **given)
        for _ in range(30):
            if drawn.legal:
                drawn.play(trial.random.choice(drawn.legal))
        if _has_places(trial):
            require_whole_deck(trial, drawn, game.seat, "an imagined game that was played on")
        if frozen(given) != told:
            raise trial.flaw(
                "Playing an imagined game changed what it was made from. Before and after,"
                f" {difference(told, frozen(given))}."
            )


def _has_places(trial: Trial) -> bool:
    return trial.has("cards") and trial.has("places")


def _imagine(trial: Trial, game: Game, view: View, events: list[Event]) -> Game:
    key = str(trial.random.random())
    seat = game.seat
    drawn = imagined_game(
        trial.rules, trial.players, trial.options, seat, view, events, trial.random, key
    )
    real = _as_seen_by(trial, game, seat)
    imagined = _as_seen_by(trial, drawn, seat)
    if json.loads(real) != json.loads(imagined):
        raise trial.flaw(
            f"Seat {seat} can tell the real game from an imagined one:"
            f" {difference(real, imagined)}."
        )
    if _has_places(trial):
        require_whole_deck(trial, drawn, seat, "an imagined game")
    return drawn


def _as_seen_by(trial: Trial, game: Game, seat: int) -> str:
    told = {"seat": game.seat, "legal": game.legal, "winners": game.winners}
    if _has_places(trial):
        told["the list of unseen cards"] = sorted(game.places(seat)[1], key=str)
    return frozen(told | {"view": game.view(seat)})


def _require_variety(trial: Trial, game: Game, view: View, events: list[Event]) -> Game:
    """Returns one of the games that it imagined."""
    has_places = _has_places(trial)
    deals = set()
    for _ in range(_MOST_TRIES):
        drawn = _imagine(trial, game, view, events)
        unseen = drawn.places(game.seat)[1] if has_places else []
        deals.add((frozen(unseen), everything(drawn, trial.players)))
        if len(deals) > 1 or (has_places and len(set(unseen)) <= 1):
            return drawn
    # What is hidden may be able to lie only one way, and that is then the real way.
    real = everything(game, trial.players)
    imagined = everything(drawn, trial.players)
    if json.loads(real) == json.loads(imagined):
        return drawn
    if has_places and _seen_by_each(trial, game) == _seen_by_each(trial, drawn):
        return drawn
    raise trial.flaw(
        f"What seat {game.seat} can't see never varies: `imagine` gave the same game {_MOST_TRIES}"
        f" times. It is not the real game either, since {difference(real, imagined)}."
    )


def _seen_by_each(trial: Trial, game: Game) -> list[Counter[object]]:
    return [Counter(game.places(seat)[0]) for seat in range(trial.players)]


def _require_fresh_chance(trial: Trial, game: Game, view: View, events: list[Event]) -> None:
    if isinstance(game._dealt_chance, Chance) and game._dealt_chance.draws:
        draws = {_imagine(trial, game, view, events).chance.random() for _ in range(2)}
        if len(draws) == 1:
            raise trial.flaw(
                "Imagined games all have the same luck. `imagine` need not set `chance`."
            )
