"""A stopped run goes on from its journal, and never misreads one that does not fit."""

import orjson
import pytest

from referee.kit.greedy import greedy
from referee.runner import coach_process
from referee.runner.coach_process import CoachJob, findings_of
from tests.support.coaching import games_against_greedy

ONE, OTHER = (
    CoachJob([(1, game.as_json())], None, 0) for game in games_against_greedy("battle", greedy, 2)
)


def run(job, journal):
    """The findings, and the places of the entries that had to be made."""
    made = []

    def say(_, place, entry, __):
        made.append(place)
        journal[place:] = [orjson.loads(orjson.dumps(entry))]

    return findings_of(job, list(journal), say), made


@pytest.fixture(scope="module")
def whole():
    journal = []
    return run(ONE, journal)[0], journal


def test_only_what_is_missing_or_does_not_fit_is_made_again(whole):
    findings, journal = whole
    rest = list(range(3, len(journal)))
    assert rest and run(ONE, journal[:3]) == (findings, rest)
    assert run(ONE, [*journal[:3], ["another question", []], *journal[4:]]) == (findings, rest)


def test_other_games_or_other_code_begin_afresh(whole, monkeypatch):
    assert run(OTHER, list(whole[1]))[1][0] == 0
    monkeypatch.setattr(coach_process, "code_digest", lambda _: "changed")
    assert run(ONE, list(whole[1]))[1] == list(range(len(whole[1])))
