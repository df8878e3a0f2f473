from dataclasses import asdict, replace

import pytest

from referee.tournament.rubric import Attempt, Milestone, RankBand, Rubric, Threshold
from referee.tournament.thresholds import MeasuredScore

RUBRIC = Rubric(
    passing=50,
    thresholds=(Threshold("greedy", -5, 20), Threshold("greedy", 0, 10)),
    ranks=(RankBand(1, 20), RankBand(5, 10)),
    late_days=4,
    late_penalty=30,
)


def attempt(score, margin=0.1, rank=9, **more):
    against = {"greedy": MeasuredScore(score, (score - margin, score + margin), 200)}
    return Attempt(1, against, rank=rank, **more)


def marked(*attempts):
    return RUBRIC.mark(attempts, [], "points")


@pytest.mark.parametrize(
    ("tried", "points"),
    [
        (attempt(-6), 50),
        (attempt(-5), 70),
        (attempt(1, rank=5), 90),
        (attempt(1, rank=1), RUBRIC.most_points),
        (attempt(1, rank=1, days_late=2), 40),
        (attempt(1, rank=1, days_late=4), 0),
    ],
)
def test_thresholds_add_up_one_rank_counts_and_a_penalty_stops_at_nothing(tried, points):
    assert marked(tried).points == points


def test_doubt_is_flagged_wherever_it_could_change_the_points():
    assert marked(attempt(-4, margin=2)).flags == [
        "-5 points against greedy: -4 points in 200 games (could be -6 points to -2 points)"
    ]
    assert marked(attempt(1, ranks=(4, 9))).flags == ["Rank: number 9 (could be 4 to 9)"]
    assert not marked(attempt(1, ranks=(6, 9))).flags
    assert marked(Attempt(1, {}, rank=9)).flags
    close_and_late = attempt(-5.5, margin=6, days_late=1)
    assert not marked(attempt(-4), close_and_late).flags
    rivalled = marked(attempt(-6), close_and_late)
    assert rivalled.points == 50 and rivalled.flags


def test_a_milestone_escapes_the_penalty_and_loses_its_date_in_a_copy():
    rubric = replace(RUBRIC, milestones=(Milestone("Early", 5, deadline=1000),))
    assert rubric.mark([attempt(-6, days_late=1)], [[attempt(-6)]], "points").points == 40
    assert Rubric.from_stored(asdict(rubric)) == rubric
    assert rubric.without_dates().milestones[0].due(2000) == 2000
