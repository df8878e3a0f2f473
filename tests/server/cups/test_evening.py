"""The presenter's steps."""

import gzip

import pytest
from sqlalchemy import select, update

from referee_server.db import StoredCup, Study
from referee_server.services.cups.steps import steps_for
from tests.support.local import Local, Person


@pytest.mark.parametrize("field", [2, 8, 9, 18, 19, 68, 500])
def test_the_standings_come_from_last_to_first_in_few_steps(field):
    rows = [step["rows"] for step in steps_for(field, []) if step["kind"] == "standings"]
    assert rows == sorted(set(rows)) and len(rows) <= 14
    assert rows[-8:] == list(range(max(1, field - 7), field + 1))


def test_a_step_is_taken_once_and_outlasts_a_restart(room, cup):
    second_window = Person(Local(room.settings.data.parent).app, "teacher")
    first = cup.presenters()["presenter"]["next_url"]
    shown = [each.post(first).json for each in (room.organiser, room.organiser, second_window)]
    assert [each["presenter"]["step"] for each in shown] == [1, 1, 1]
    assert second_window.post(shown[0]["presenter"]["back_url"]).json["kind"] == "title"
    assert room.organiser.post(first).json["kind"] == cup.state()["kind"] == "title"
    for to in (-1, 0, 2):
        asked = room.organiser.api("POST", f"{cup.api}/step", json={"turn": 2, "to": to})
        assert asked.status_code == 409

    asked = room.visitor.get(f"{cup.url}/state")
    again = {"If-None-Match": asked.headers["ETag"]}
    assert "Set-Cookie" not in asked.headers
    assert room.visitor.client.get(f"{cup.url}/state", headers=again).status_code == 304
    cup.step()
    asked = room.visitor.client.get(f"{cup.url}/state", headers=again | {"Accept-Encoding": "gzip"})
    assert gzip.decompress(asked.data) == room.visitor.get(f"{cup.url}/state").data


def test_a_window_that_lags_takes_no_move_back_from_the_phones(room, cup):
    url = cup.step_to("game")["presenter"]["move_url"]
    for move in (5, 2):
        room.organiser.post(url, move=move)
    assert cup.state()["game"]["move"] == 5


def test_the_best_game_follows_the_charts_until_it_is_shown(room, cup):
    (outcome,) = room.read(select(StoredCup.outcome))
    tie = outcome["ties"][0]

    def chart(place, low):
        game = tie["short_list"][place]
        chances = [[low if side == tie["result"]["winner"] else 1 - low for side in game["sides"]]]
        findings = {"chances": [[0.5, 0.5], *chances, [0.5, 0.5], [0.5, 0.5]], "costly_moves": [1]}
        with room.changing() as db:
            its = update(Study).filter_by(match_id=game["match"], game=game["game"])
            db.execute(its.values(findings=findings))

    def review():
        return room.organiser.get(f"{cup.url}/presenter/games/1").json["review"]

    assert review() is None
    chart(1, 0.3)
    assert min(review()["chances"][1]) == 0.3 and review()["costly_moves"] == []
    cup.step_to("game")
    chart(0, 0.1)
    cup.step(-1)
    cup.step()
    assert min(review()["chances"][1]) == 0.3
