import io
import os
import time

import pytest
from sqlalchemy import select

from referee_server.db import Match
from tests.support import INPUTS, awkward, bots, need_program
from tests.support.site import assert_ratings_are_those_of

GOOD, OTHER = bots.source(), bots.source(turn="reply['move'] = message['legal'][-1]")
BROKEN = bots.source(turn="1 / 0")


def test_an_upload_is_checked_ranked_and_exported(each_site, referee):
    site, entrant = each_site, each_site.person("first")
    first = entrant.upload(GOOD)
    assert entrant.version(first)["status"] == "checking"
    assert entrant.json("contests/battle/leaderboard")["pending_matches"]
    site.settle()
    second = entrant.upload(OTHER)
    site.settle()
    assert [entrant.version(each)["status"] for each in (first, second)] == ["retired", "active"]
    assert entrant.version(second)["against_previous"]["over"] == 1

    board = site.visitor.json("contests/battle/leaderboard")
    assert board["pending_matches"] == 0
    assert {(row["owner"], row["version"]) for row in board["bots"] if not row["is_house"]} == {
        ("first", second)
    }
    games = assert_ratings_are_those_of(
        board, site.visitor.api("GET", "contests/battle/games").data, referee
    )
    assert {name for game in games for name in game["seats"]} == {
        "random",
        "greedy",
        "first-bot",
        f"first-bot@{first}",
    }
    referee("replay", "export.jsonl", "--quiet")


def test_every_awkward_input_gets_its_result_and_the_last_good_version_plays_on(site):
    entrant = site.person("first")
    site.set_contest("battle", is_paused=True)
    good = entrant.upload(OTHER)
    for name, words in awkward.REFUSED.items():
        answer = entrant.send((INPUTS / name).read_bytes(), file_name=name)
        assert answer.status_code == 422 and all(word in answer.json["message"] for word in words)
    need_program("gcc")
    cases = awkward.BOTS | {"bots/half_clock.py": awkward.PLAYS}
    for name, (kind, words) in cases.items():
        number = entrant.upload((INPUTS / name).read_bytes(), file_name=name)
        site.worker.drain()
        version = entrant.version(number)
        if kind:
            assert version["status"] == "failed" and all(
                word in version["reason"] for word in (kind, *words)
            ), version["reason"]
        else:
            good = number
        assert entrant.version(good)["status"] == "active", name
        log = entrant.api("GET", f"matches/{version['trials'][0]}/logs/0").text
        assert all(word in log for word in awkward.LOGS.get(name, ()))


def test_a_compilers_error_is_the_reason(site):
    site.set_contest("battle", is_paused=True)
    need_program("gcc")
    entrant = site.person("first")
    number = entrant.upload("int main() { return oops; }", file_name="bot.c")
    site.settle()
    assert "oops" in entrant.version(number)["reason"]


def test_the_order_of_upload_decides_not_the_order_of_checking(site):
    site.set_contest("battle", is_paused=True)
    entrant = site.person("first")
    earlier, later = entrant.upload(GOOD), entrant.upload(OTHER)
    site.settle()
    assert [entrant.version(each)["status"] for each in (earlier, later)] == ["retired", "active"]


def test_the_same_files_are_the_same_version_and_a_failed_one_is_checked_again(site):
    site.set_contest("battle", is_paused=True)
    entrant = site.person("first")
    good, broken = entrant.upload(GOOD), entrant.upload(BROKEN)
    site.settle()
    entrant.upload(OTHER)
    site.settle()
    assert (
        entrant.send(bots.zipped({"x/Bot.py": GOOD}), file_name="x.zip").json["status"] == "active"
    )
    assert (entrant.upload(GOOD), entrant.upload(BROKEN)) == (good, broken)
    assert entrant.version(broken)["status"] == "checking"
    site.settle()
    assert len(entrant.version(broken)["trials"]) == 2 and len(entrant.version(good)["trials"]) == 1


def test_a_retired_versions_waiting_matches_are_dropped_and_a_new_one_goes_first(site):
    site.set_contest("battle", ladder_games=3000)
    entrant = site.person("first")
    old = entrant.upload(GOOD)
    site.worker.drain()
    site.schedule()
    assert any(
        old in lineup for lineup in site.read(select(Match.lineup).filter_by(state="waiting"))
    )
    new = entrant.upload(OTHER)
    site.set_contest("battle", is_paused=True)
    site.worker.drain()
    site.set_contest("battle", is_paused=False)
    site.schedule()
    waiting = site.read(select(Match.lineup).filter_by(state="waiting"))
    assert not any(old in lineup for lineup in waiting) and any(new in lineup for lineup in waiting)


def test_download_roll_back_and_withdraw(each_site):
    site, entrant = each_site, each_site.person("first")
    large = bots.zipped({"bot.py": GOOD, "weights": os.urandom(2_500_000)})
    first = entrant.upload(large, file_name="my bot.zip")
    site.settle()
    second = entrant.upload(OTHER)
    site.settle()
    assert entrant.api("GET", f"versions/{first}/file").data == large
    assert entrant.api("POST", f"versions/{first}/activate").json["status"] == "active"
    site.settle()
    assert entrant.board()["first-bot"]["version"] == first
    entrant.api("POST", f"bots/{entrant.version(second)['bot']}/withdraw")
    assert "first-bot" not in entrant.board()
    assert entrant.send(GOOD, "another").status_code == 202


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ({"content": b""}, 422, "empty"),
        ({"name": "Greedy"}, 409, "taken"),
        ({"name": "a@1"}, 422, "@"),
        ({"name": "x" * 41}, 422, "40"),
        ({"name": "a\x1b[2J"}, 422, "control"),
        ({"name": "a\0"}, 400, "NUL"),
        ({"name": "second"}, 409, "you have first-bot"),
        ({"slug": "nowhere"}, 404, "no such contest"),
    ],
)
def test_what_can_be_refused_at_once_is(site, request_, status, words):
    entrant = site.person("first")
    entrant.upload()
    answer = entrant.send(**request_)
    assert answer.status_code == status and words in answer.json["message"]


def test_an_oversized_or_incomplete_request(site):
    entrant = site.person("first")
    huge = {"CONTENT_LENGTH": str(300 * 2**20)}
    body = {"input_stream": io.BytesIO(), "content_type": "multipart/form-data; boundary=x"}
    answer = entrant.api("POST", "contests/battle/bots", environ_overrides=huge, **body)
    assert answer.status_code == 413 and "200 MB" in answer.json["message"]
    assert "file" in entrant.api("POST", "contests/battle/bots", data={"name": "x"}).json["message"]
    assert site.visitor.send(name="x").status_code == 401


def test_a_contests_limits(site):
    entrant = site.person("first")
    for columns, status, words in [
        ({"languages": ["c"]}, 422, "only c"),
        ({"opens_at": time.time() + 99}, 403, "opens on"),
        ({"opens_at": None, "deadline": time.time() - 1}, 403, "deadline passed"),
        ({"deadline": None, "languages": None, "uploads_a_day": 1}, 202, ""),
        ({"uploads_a_day": 1}, 429, "24 hours"),
    ]:
        site.set_contest("battle", **columns)
        answer = entrant.send()
        assert answer.status_code == status and words in answer.text


def test_a_refused_form_keeps_what_was_typed(site):
    answer = site.person("first").post(
        "/contests/battle/upload", name='my "bot"', file=(io.BytesIO(), "x.py")
    )
    assert (
        answer.status_code == 422
        and 'value="my &#34;bot&#34;"' in answer.text
        and "empty" in answer.text
    )
