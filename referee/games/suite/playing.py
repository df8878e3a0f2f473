"""Checks on the course of a game and on its result."""

import math
from collections import Counter

from referee.games import Game, RuleError
from referee.games.dealing import score_range_of, teams_of
from referee.games.suite.differences import difference, everything
from referee.games.suite.trial import Trial, check


@check()
def games_end(trial: Trial) -> None:
    seats = range(trial.players)
    for game in trial.positions():
        if game.seat not in seats:
            raise trial.flaw(f"`seat` is {game.seat!r}, which is not a seat at this table.")
        if not all(isinstance(move, str) for move in game.legal):
            raise trial.flaw(f"Every move must be a string, but `legal` is {game.legal}.")
        if len(set(game.legal)) < len(game.legal):
            raise trial.flaw(f"`legal` has the same move twice: {game.legal}.")
    winners = trial.game.winners
    if not winners or winners != sorted(set(winners) & set(seats)):
        raise trial.flaw(
            f"`winners` is {winners!r}. It must be a list of one seat or more, in ascending order."
            " In a draw, every seat wins."
        )
    if trial.game.legal:
        raise trial.flaw(f"The game is over, but `legal` is still {trial.game.legal}.")
    names = [f"seat {seat}" for seat in seats]
    for number, (seat, move, event) in enumerate(trial.moves, 1):
        sentence = trial.rules.describe(event or {"seat": seat, "move": move}, names)
        if not sentence or not isinstance(sentence, str):
            raise trial.flaw(f"`describe` gave {sentence!r} instead of a sentence.", number)


def require_whole_deck(trial: Trial, game: Game, seat: int, kind: str = "the game") -> None:
    seen, unseen = game.places(seat)
    found = Counter([*seen, *unseen])
    deck = Counter(trial.deck)
    if found != deck:
        raise trial.flaw(
            f"In {kind}, the two lists of `places({seat})` don't make up the deck. They lack"
            f" {list((deck - found).elements())}, and have {list((found - deck).elements())} extra."
        )


@check("cards", "places")
def cards_are_conserved(trial: Trial) -> None:
    for game in trial.positions():
        require_whole_deck(trial, game, game.seat)
    require_whole_deck(trial, trial.game, 0)


@check()
def illegal_moves_change_nothing(trial: Trial) -> None:
    for game in trial.positions(most=20):
        before = everything(game, trial.players)
        earlier = {move for _, move, _ in trial.moves[-20:]}
        for move in sorted({"", "nonsense", game.legal[0] + " ", *earlier}.difference(game.legal)):
            try:
                game.play(move)
            except RuleError:
                continue
            raise trial.flaw(f"`play` accepted {move!r}, which is not in `legal`.")
        if (after := everything(game, trial.players)) != before:
            raise trial.flaw(
                "The game changed when it was only looked at and offered illegal moves. Of the"
                f" positions before and after, {difference(before, after)}."
            )


def is_finite_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


@check()
def scores_are_in_range(trial: Trial) -> str | None:
    limits = score_range_of(trial.rules, trial.players, trial.options)
    if limits is None:
        return f"{trial.rules.name} has no `score_range`, so only winning counts"
    if len(limits) != 2 or not all(map(is_finite_number, limits)) or limits[0] >= limits[1]:
        raise trial.flaw(f"`score_range` is {limits}. It must be two numbers, the lower first.")
    scores = getattr(trial.play_out(), "scores", None)
    if not isinstance(scores, list | tuple) or len(scores) != trial.players:
        raise trial.flaw(f"`scores` is {scores!r}. It must be a list with a number for each seat.")
    for seat, score in enumerate(scores):
        if not (is_finite_number(score) and limits[0] <= score <= limits[1]):
            raise trial.flaw(f"Seat {seat} scored {score!r}, but `score_range` is {limits}.")
    return None


@check()
def partners_win_together(trial: Trial) -> str | None:
    if not trial.has("teams"):
        return f"{trial.rules.name} has no `teams`, so each seat plays alone"
    teams = teams_of(trial.rules, trial.players)
    seats = sorted(seat for team in teams for seat in team)
    if seats != list(range(trial.players)) or len(teams) < 2 or not all(teams):
        raise trial.flaw(f"`teams` is {teams}. It must divide the seats into two teams or more.")
    winners = set(trial.play_out().winners or ())
    for team in teams:
        if winners & set(team) and not winners >= set(team):
            raise trial.flaw(f"`winners` is {sorted(winners)}, which splits the team {team}.")
    return None
