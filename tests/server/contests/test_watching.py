"""What draws an onlooker in: faces, games to watch, movement and filters."""

import html
import re
import time
from xml.etree import ElementTree

import pytest
from sqlalchemy import event, insert, select, update

from referee.basics.units import DAY
from referee_server.db import Match, Participant, StoredStage, Study
from referee_server.services.matches import replays
from referee_server.services.stages import movement
from referee_server.web import freshness
from referee_server.web.avatars import avatar_svg
from tests.support import bots
from tests.support.classroom import FAR_OFF, Classroom, this_moment, with_strengths
from tests.support.local import Local

BOARD = "/contests/class/leaderboard"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """With real games, which can be replayed."""
    site = Local.founded(tmp_path_factory.mktemp("played"))
    site.owner = site.person("owner")
    site.version = site.owner.upload(bots.source(turn="reply['note'] = 'SECRET' + '-NOTE'"), "mine")
    site.settle()
    return site


def watch_links(page):
    return list(map(html.unescape, re.findall(r'class="watch" href="(.+?)"', page)))


def test_every_bot_of_a_large_site_has_a_face_of_its_own():
    faces = [avatar_svg(seed) for seed in range(1, 3001)]
    assert len(set(faces)) == len(faces)
    assert all(ElementTree.fromstring(face).tag.endswith("svg") for face in faces[:13])


def test_a_face_can_be_cached_and_does_not_say_whether_its_bot_exists(played):
    for seed in (1, 999_999):
        answer = played.visitor.get(f"/avatars/{seed}.svg")
        assert (answer.mimetype, answer.text) == ("image/svg+xml", avatar_svg(seed))
        assert answer.cache_control.max_age and "Set-Cookie" not in answer.headers


@pytest.mark.parametrize(
    ("watchers", "visitors_rows", "owners_rows"),
    [("organisers", 0, 0), ("players", 0, 1), ("everyone", 3, 3)],
)
def test_only_games_that_may_be_watched_are_offered(played, watchers, visitors_rows, owners_rows):
    played.set_contest("battle", replays=watchers)
    for person, rows in ((played.visitor, visitors_rows), (played.owner, owners_rows)):
        assert len(watch_links(person.get("/contests/battle/leaderboard").text)) == rows
        for page in ("/", "/contests/battle/matches", "/bots/2"):
            for link in watch_links(person.get(page).text):
                assert person.get(person.get(link).location).status_code == 200
        asked = person.get(f"/versions/{played.version}/watch")
        assert asked.status_code == (302 if rows else 404)
        for turn in range(3):
            answer = person.get(f"/featured.json?turn={turn}")
            assert answer.json["replay"]["frames"] and "SECRET-NOTE" not in answer.text
            assert ("url" in answer.json) == bool(rows)
            assert not rows or person.get(answer.json["url"]).status_code == 200


def test_the_game_of_a_best_win_is_one_that_the_bot_won(played):
    played.set_contest("battle", replays="everyone")
    with played.changing() as db:  # however the cards fell, one win stands alone
        db.execute(update(Participant).values(points=0))
        match = db.scalar(select(Match).filter_by(kind="ladder"))
        first = replays.public_game(db, match, 1)
        name = first.seats[first.winners[0]]
        winner, loser = sorted(match.participants, key=lambda each: each.version.bot.name != name)
        winner.points = 1
    page = played.visitor.get(f"/bots/{winner.version.bot_id}").text
    win = f"Beat {loser.version.bot.name}"
    assert page.index("Progress") < page.index(win) < page.index("Versions")
    game = played.visitor.get(watch_links(page)[0]).location
    saved = played.visitor.json(game.removeprefix("/"))
    assert name in [saved["seats"][seat] for seat in saved["winners"]]


def test_status_lists_the_coachs_waiting_work(played):
    with played.changing() as db:
        waiting = {"contest_id": 1, "asked_at": time.time(), "queued_at": time.time()}
        db.add(Study(version_id=played.version, games=[], **waiting))
    assert "Analysis of mine v1" in played.organiser.get("/organise/status").text


def test_a_better_version_moves_its_bot_up_for_a_day(tmp_path, monkeypatch):
    room = Classroom(tmp_path, ladder_games=300)
    with_strengths(room, monkeypatch)
    room.upload("a", file_name="-3.py")
    room.settle()
    with room.changing() as db:  # as if the ladder had then rested for a day
        for stage in db.scalars(select(StoredStage).where(StoredStage.fit.is_not(None))):
            earlier = [each | {"until": 0} for each in stage.fit["earlier_orders"]]
            stage.fit = stage.fit | {"earlier_orders": earlier}
    assert 'class="moved' not in room.visitor.get(BOARD).text
    room.upload("a", file_name="3.py")
    room.settle()
    found = re.findall(r'aria-label="(Up|Down) (\d)', room.visitor.get(BOARD).text)
    moves = [int(places) if way == "Up" else -int(places) for way, places in found]
    assert moves[0] >= 2 and sum(moves) == 0
    assert "1st</strong>" in room.log_in("a").get("/").text


def test_a_move_is_clear_only_if_the_earlier_place_is_ruled_out():
    fit = {"earlier_orders": [{"until": 100, "bots": [7, 8, 9]}]}
    rows = [
        {"bot": bot, "rank": rank, "ranks": ranks, "number": 1}
        for rank, (bot, ranks) in enumerate([(9, (1, 1)), (8, (2, 3)), (5, (2, 4)), (7, (1, 4))], 1)
    ]
    assert movement.movements(fit, rows, 200) == {9: (2, True), 5: (None, False), 7: (-3, False)}
    assert movement.movements(fit, rows, 200 + DAY) == {}


def test_the_leaderboard_asks_no_more_for_more_rows_and_less_if_nothing_changed(room, monkeypatch):
    monkeypatch.setattr(freshness, "_MOST_SECONDS", 10**12)
    statements = []

    def ask(stamp=""):
        statements.clear()
        answer = room.visitor.client.get(BOARD, headers={"If-None-Match": f'"{stamp}"'})
        return answer, len(statements)

    engine = room.app.extensions["referee"].database.engine
    event.listen(engine, "before_cursor_execute", lambda *each: statements.append(each[2]))
    room.upload("a")
    room.settle()
    page, queries = ask()
    stamp = re.search(r'data-stamp="(\w+)"', page.text)[1]
    unchanged, fewer = ask(stamp)
    assert unchanged.status_code == 304 and fewer < queries / 2
    for name in "bcdef":
        room.upload(name)
    room.settle()
    longer, as_many = ask(stamp)
    assert len(watch_links(longer.text)) == len(watch_links(page.text)) + 5
    assert as_many == queries


def add_matches(room, like, count, **changes):
    """Copies of a match, with no games behind them."""
    with room.changing() as db:
        row = db.execute(select(Match.__table__).filter_by(id=like)).one()._asdict()
        del row["id"]
        ids = db.scalars(insert(Match).returning(Match.id), [row | changes] * count).all()
        seats = [{"place": place, "version_id": each} for place, each in enumerate(row["lineup"])]
        db.execute(
            insert(Participant), [seat | {"match_id": each} for each in ids for seat in seats]
        )


def test_pages_of_matches_read_no_more_when_others_have_played_more(room):
    version = room.upload("a")
    room.settle()
    bot = room.bot_id("a-bot")
    others = next(each.id for each in room.played("ladder") if version not in each.lineup)
    filters = ["", "kind=final", "kind=challenge", "faults=some", "faults=none"]
    filters += [f"bot={bot}&{each}" for each in (*filters, "result=drew", "kind=ladder")]
    pages = [f"/contests/class/matches?{each}" for each in filters]
    pages += ["/", BOARD, f"/bots/{bot}", f"/versions/{version}/watch"]
    steps = []

    @event.listens_for(room.app.extensions["referee"].database.engine, "checkout")
    def count_sqlites_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 100)

    def work_for(page):
        steps.clear()
        assert room.visitor.get(page).status_code < 400
        return len(steps)

    add_matches(room, others, 50)
    before = {page: work_for(page) for page in pages}
    add_matches(room, others, 1000)
    add_matches(room, others, 1000, kind="final")
    grown = {page: work_for(page) - before[page] for page in pages}
    assert {page: hundreds for page, hundreds in grown.items() if hundreds > 10} == {}


def test_a_finals_places_are_shown_only_once_it_is_published(room):
    room.close_after("a", "b")
    room.settle()
    pages = {
        "/": "standings of the final",
        "/contests/class": '"medallists"',
        "/contests/class/final": '"medallists"',
        f"/bots/{room.bot_id('a-bot')}": "In the final",
    }
    assert not any(words in room.visitor.get(page).text for page, words in pages.items())
    room.organiser.does("/contests/class/final/1/publish")
    assert all(words in room.visitor.get(page).text for page, words in pages.items())
    assert "Revision" not in room.visitor.get("/contests/class/final").text


def test_an_upload_is_offered_only_to_those_who_still_have_time(room):
    room.close_after("a", "b")
    room.extend("a", FAR_OFF)
    for name, has_time in (("a", True), ("b", False)):
        student = room.log_in(name)
        for page in ("/", BOARD, f"/bots/{room.bot_id(f'{name}-bot')}"):
            assert ('href="/contests/class/upload"' in student.get(page).text) == has_time


def test_matches_are_filtered_as_their_rows_say(each_room):
    room = each_room
    room.worker.most_deals = 2
    room.change(ladder_games=60, final_games=8, rules={"game": "battle", "players": 3})
    room.upload("a")
    room.upload("b")
    room.settle()
    room.change(deadline=this_moment())
    room.settle()
    a, b = room.bot_id("a-bot"), room.bot_id("b-bot")

    def listed(query, person=room.visitor):
        """Each match, with the result that its row shows."""
        rows, address = {}, f"/contests/class/matches?{query}"
        while address:
            page = person.get(address).text
            for row in page.split('<li id="match-')[1:]:
                rows[int(row.partition('"')[0])] = "".join(re.findall(r'"how-it-went (\w+)', row))
            address = html.unescape("".join(re.findall(r'href="(\S+)">Older', page)))
        return rows

    chosen = dict(zip(listed(f"bot={a}"), (2, 1, 0), strict=False))
    with room.changing() as db:  # one of each result, however the cards fell
        for each in db.scalars(select(Participant).where(Participant.match_id.in_(chosen))).all():
            each.points = chosen[each.match_id] if each.version.bot_id == a else 1
    theirs = listed(f"bot={a}")
    assert [theirs[match] for match in chosen] == ["won", "drew", "lost"]
    for result in ("won", "drew", "lost"):
        expected = {match: each for match, each in theirs.items() if each == result}
        assert listed(f"bot={a}&result={result}") == expected
    assert listed(f"bot={a}&opponent={b}").keys() == theirs.keys() & listed(f"bot={b}").keys()
    assert listed("kind=final", room.organiser) and not listed("kind=final")
    final = room.read(select(Match).filter_by(kind="final"))[0]
    assert room.visitor.get(f"/versions/{final.lineup[0]}/watch?in=final").status_code == 404
    with room.changing() as db:
        db.get(Participant, (max(theirs), 0)).faults = 1
    assert list(listed("faults=some")) == [max(theirs)]
    assert listed(f"bot={a}&faults=none").keys() == theirs.keys() - {max(theirs)}
    assert listed(f"bot={10**30}&result=x&kind=trial&faults=<") == listed("")
