"""How a game's one point is shared. A side is a team, or a seat that plays alone."""

from collections.abc import Collection, Sequence

Teams = Sequence[Sequence[int]]


def winning_sides(teams: Teams, winners: Collection[int]) -> list[int]:
    won = set(winners)
    return [side for side, team in enumerate(teams) if not won.isdisjoint(team)]


def scores_by_side(teams: Teams, scores: Sequence[float]) -> list[float]:
    """A team's score is the mean of its seats' scores."""
    return [sum(scores[seat] for seat in team) / len(team) for team in teams]


def points_for_winning(teams: Teams, winners: Collection[int]) -> list[float]:
    won = winning_sides(teams, winners)
    return [1 / len(won) if side in won else 0.0 for side in range(len(teams))]


def points_for_scores(teams: Teams, scores: Sequence[float], width: float) -> list[float]:
    """Shares that follow the scores in a straight line. `width` is that of the score range.

    A side gets nothing only if it has the lowest possible score and all the others the highest.
    """
    by_side = scores_by_side(teams, scores)
    mean = sum(by_side) / len(teams)
    return [1 / len(teams) + (score - mean) / ((len(teams) - 1) * width) for score in by_side]


def side_of(teams: Teams, seat: int) -> int:
    return next(side for side, team in enumerate(teams) if seat in team)
