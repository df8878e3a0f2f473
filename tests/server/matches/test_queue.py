import time

import pytest
from sqlalchemy import event, select, update

from referee.basics.errors import HostError
from referee_sandbox.backends import host_provisions, toolchains
from referee_sandbox.intake.languages.provisions import CJSON
from referee_sandbox.running import inheritance
from referee_server.db import Chunk, Match, Private, Version
from referee_server.services.matches import claiming, queue
from referee_server.services.operations import housekeeping
from referee_server.tasks import confinement, playing
from tests.support import SAMPLES, bots, tiny_bots, wait_for
from tests.support.languages import need_language
from tests.support.local import Local
from tests.support.shortcuts import new_site_in


def play_until_set_aside(site):
    def is_set_aside():
        with site.changing() as db:
            db.execute(update(Match).filter_by(state="waiting").values(held_until=0))
        site.settle()
        return site.count(state="set aside") and not site.count(state="waiting")

    wait_for(is_set_aside, "a match to be set aside")


def test_a_match_that_keeps_failing_is_set_aside_and_can_be_retried(each_site):
    site, entrant = each_site, each_site.person("first")
    number = entrant.upload(bots.source(setup="# whole"))
    (upload,) = site.read(select(Version.upload).filter_by(id=number))

    def store(content):
        with site.changing() as db:
            db.execute(update(Chunk).filter_by(upload=upload).values(content=content))

    store(b"damaged")
    play_until_set_aside(site)
    assert site.visitor.board().keys() == {"random", "greedy"}, "it blocked the queue"
    assert "not your bot's fault" in entrant.version(number)["reason"]
    assert "is damaged" in site.organiser.get("/organise/status").text
    store(bots.source(setup="# whole").encode())
    site.organiser.does("/organise/matches/retry")
    site.settle()
    assert "first-bot" in entrant.board()


def test_a_toolchain_that_the_server_lacks_is_named(site, monkeypatch):
    site.set_contest("battle", is_paused=True)
    entrant = site.person("first")
    number = entrant.upload(tiny_bots.GO, file_name="bot.go")
    monkeypatch.setattr(
        toolchains.shutil,
        "which",
        lambda name, which=toolchains.shutil.which: None if name == "go" else which(name),
    )
    toolchains._find.cache_clear()
    play_until_set_aside(site)
    reason = entrant.version(number)["reason"]
    assert "not your bot's fault" in reason and "golang-go" in reason


def test_a_library_that_the_server_lacks_is_named_until_it_is_there(site, monkeypatch):
    need_language("c")
    entrant = site.person("first")
    starter = {path.name: path.read_bytes() for path in (SAMPLES / "c").iterdir()}
    number = entrant.upload(bots.zipped(starter), file_name="bot.zip")
    with monkeypatch.context() as patch:
        patch.setitem(host_provisions._BY_NAME, "cJSON", CJSON._replace(places=("include/none",)))
        play_until_set_aside(site)
    reason = entrant.version(number)["reason"]
    assert "not your bot's fault" in reason and "cJSON, which this machine lacks" in reason
    site.organiser.does("/organise/matches/retry")
    site.settle()
    assert "first-bot" in entrant.board()


def test_a_worker_whose_sandbox_fails_its_check_plays_nothing(site, monkeypatch):
    monkeypatch.setattr(confinement, "breaches", lambda _: ["A bot can reach the network."])
    with pytest.raises(HostError):
        confinement.prove_confinement(site.settings)
    site.worker.check_host()
    site.settle()
    assert site.count(state="waiting") and not site.count(state="done")
    assert "A bot can reach the network." in site.organiser.get("/organise/status").text


def test_only_the_latest_holder_of_a_lease_may_finish(each_site):
    each_site.person("first").upload()

    def claim():
        with each_site.changing() as db:
            match = claiming.claim(db, "matches", 3600)
            return match and (match.id, match.lease)

    first = claim()
    assert claim() is None
    with each_site.changing() as db:
        assert queue.renew(db, *first, lease_seconds=0.3)
    second = wait_for(claim, "the lease to run out")
    with each_site.changing() as db:
        assert (queue.held(db, *first), queue.held(db, *second).id) == (None, first[0])


def test_only_a_claim_does_not_wait_for_the_disk(tmp_path, postgres):
    site = Local.founded(tmp_path, database_url=new_site_in(postgres))
    site.person("first").upload()
    waits = []

    @event.listens_for(site.database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        if statement.startswith(("UPDATE matches SET state", "INSERT INTO match_games")):
            waits.append(cursor.execute("SHOW synchronous_commit").fetchone()[0])

    site.worker.drain()
    site.database.close()
    assert waits == ["off", "on", "on"]


def test_a_match_gets_shorter_each_time_its_worker_dies_and_the_rest_is_played_later(site):
    site.set_contest("battle", ladder_games=96)
    site.schedule()
    for _ in range(queue.MOST_TRIES - 1):
        with site.changing() as db:
            match = claiming.claim(db, "matches", lease_seconds=0)
    site.settle()
    (shortened,) = site.read(select(Match).filter_by(id=match.id))
    assert shortened.state == "done" and 0 < shortened.games < 2 * shortened.deals == 96
    assert site.visitor.board()["greedy"]["games"] == 96


def test_old_logs_are_cleared_and_all_else_is_kept(each_site):
    site, entrant = each_site, each_site.person("first")
    number = entrant.upload(bots.source(turn="print('chatter'); 1 / 0"))
    site.worker.drain()
    (trial,) = entrant.version(number)["trials"]
    with site.changing() as db:
        db.add(Chunk(upload="never accepted", number=0, content=b"", stored_at=0))
        db.execute(update(Chunk).values(stored_at=0))
    for age, is_kept in ((0, True), (31 * 24 * 3600, False)):
        with site.changing() as db:
            db.execute(update(Private).values(created_at=time.time() - age))
        with site.database.session() as db:
            housekeeping.clear_old(db, site.settings)
        assert ("chatter" in entrant.api("GET", f"matches/{trial}/logs/0").text) == is_kept
    assert "ZeroDivisionError" in entrant.json(f"matches/{trial}/games/1")["faults"][0]["detail"]
    assert set(site.read(select(Chunk.upload))) == set(site.read(select(Version.upload)))


def test_a_shutdown_that_reaches_a_bot_first_does_not_fail_its_upload(site, monkeypatch):
    entrant = site.person("first")
    number = entrant.upload(bots.source(turn="os.kill(os.getpid(), 15)"))

    def check_bot(*arguments, real=playing.check_bot):
        trial = real(*arguments)
        site.worker.stop()
        return trial

    monkeypatch.setattr(playing, "check_bot", check_bot)
    site.worker.drain()
    assert entrant.version(number)["status"] == "checking"
    assert site.count(kind="trial", state="waiting", tries=0) == 1


def test_a_worker_that_cannot_give_bots_their_stack_plays_nothing(site, monkeypatch):
    monkeypatch.setattr(inheritance, "_denied", lambda: [inheritance._STACK])
    site.worker.check_host()
    site.settle()
    assert (
        not site.count(state="done") and "ulimit -s" in site.organiser.get("/organise/status").text
    )
