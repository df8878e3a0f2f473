"""Real processes are killed, frozen and starved, on SQLite and on PostgreSQL with Redis."""

import errno
import signal
import sqlite3
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from sqlalchemy import func, select, text

from referee_server.db import Contest, Heartbeat, Match
from referee_server.services.accounts.accounts import find_user
from referee_server.services.contests import contests
from referee_server.services.matches import broker
from tests.support import bots, need, wait_for
from tests.support.site import LEASE, PARTS, running


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def site(request, open_folder):
    folder = Path(tempfile.mkdtemp(dir=open_folder))
    with running(request.param, folder) as started:
        yield started


@contextmanager
def survived(site):
    """Afterwards, all that was under way is done, more is played, and the books balance."""
    site.play_until(lambda: site.count(state="running"), "play")
    under_way = site.read(select(Match.id).where(Match.state != "done", Match.contest_id == 1))
    yield
    (last,) = site.read(select(func.max(Match.id)))
    done = select(Match.id).filter_by(state="done")
    site.play_until(lambda: site.read(done.where(Match.id > last)), "play to resume", 60)
    wait_for(lambda: set(under_way) <= set(site.read(done)), "the matches that were under way", 60)
    games = site.assert_sound()
    assert len(games) == sum(site.read(select(Match.games).filter_by(kind="ladder", stage_id=1)))


@pytest.mark.parametrize("part", PARTS)
def test_a_part_is_killed(site, part):
    with survived(site):
        site.kill(part)
        site.start(part)


def test_everything_is_killed_at_once(site):
    with survived(site):
        accepted = upload(site, bots.source())
        site.kill(*PARTS)
        for service in filter(None, (site.postgres, site.redis)):
            service.kill()
            service.start()
        site.start(*PARTS)
        assert site.verdict(accepted)["status"] == "active"
        withdraw(site)


def upload(site, content, **file):
    site.set_contest("battle", ladder_games=20)  # a new version's share
    return site.upload(site.token, "first-bot", content, **file)


def withdraw(site):
    (bot,) = site.get("me", site.token)["bots"]
    assert site.ask("POST", f"bots/{bot['id']}/withdraw", site.token).ok
    wait_for(
        lambda: all(
            max(lineup) < 7
            for lineup in site.read(select(Match.lineup).where(Match.state != "done"))
        ),
        "its last match",
    )


def test_a_worker_is_killed_mid_build(site):
    mark = f"1.{uuid.uuid4().int % 10**9}"
    files = {
        "bot.toml": f"build = 'sleep {mark}'\nrun = 'python3 play.py'",
        "play.py": bots.source(),
    }
    with survived(site):
        version = upload(site, bots.zipped(files), file_name="bot.zip")
        wait_for(
            lambda: any(
                mark in (p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"])
            ),
            "the build",
        )
        site.kill("worker1")
        site.start("worker1")
        assert site.verdict(version)["status"] == "active"
        withdraw(site)


SLOW_WRITES = {
    "sqlite": [
        "CREATE TRIGGER slow AFTER INSERT ON match_games BEGIN SELECT count(*) FROM "
        + ", ".join(f"json_each('{list(range(300))}')" for _ in range(4))
        + "; END"
    ],
    "postgresql": [
        "CREATE FUNCTION nap() RETURNS trigger AS"
        " $$ BEGIN PERFORM pg_sleep(2); RETURN NEW; END $$ LANGUAGE plpgsql",
        "CREATE TRIGGER slow AFTER INSERT ON match_games FOR EACH ROW EXECUTE FUNCTION nap()",
    ],
}


def is_stuck_writing(site):
    if site.postgres:
        return site.read(text("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
    with closing(sqlite3.connect(site.database.engine.url.database, timeout=1)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True


def test_a_worker_is_killed_mid_write(site):
    with survived(site):
        with site.changing() as db:
            for statement in SLOW_WRITES[site.database.engine.name]:
                db.execute(text(statement))
        site.play_until(lambda: is_stuck_writing(site), "a write")
        site.kill("worker1")
        with site.changing() as db:
            db.execute(text("DROP TRIGGER slow" + " ON match_games" * bool(site.postgres)))
        site.start("worker1")


def freeze_in_mid_match(site, process):
    """Returns the match. We hold the writers' lock until every thread has stopped without it."""

    def is_stopped():
        threads = psutil.Process(process.pid).threads()
        return all(psutil.Process(thread.id).status() == "stopped" for thread in threads)

    with site.changing() as db:
        if match := db.scalar(select(Match.id).filter_by(state="running")):
            process.send_signal(signal.SIGSTOP)
            wait_for(is_stopped, "it to stop")
    return match


def test_a_worker_is_frozen_past_its_lease_and_then_resumed(site):
    frozen = site.parts["worker1"]
    with survived(site):
        try:
            match = site.play_until(lambda: freeze_in_mid_match(site, frozen), "a match")
            site.start("worker2")
            wait_for(lambda: site.count(id=match, state="done"), "another worker to play it")
        finally:
            frozen.send_signal(signal.SIGCONT)
        site.parts["worker2"].terminate()
        assert site.parts.pop("worker2").wait() == 0


def test_messages_come_twice_and_two_schedulers_run(site):
    with survived(site):
        site.start("scheduler2", "worker2")
        broker.wake(broker.make_celery(site.settings), workers=30)
        fresh = Heartbeat.seen_at > time.time()
        wait_for(
            lambda: (
                len(site.read(select(Heartbeat).where(fresh, Heartbeat.problem.is_(None)))) == 4
            ),
            "both of each",
        )
        target = site.count(state="done") + 6
        site.play_until(lambda: site.count(state="done") > target, "play")
    for name in ("scheduler2", "worker2"):
        site.parts[name].terminate()
        site.parts.pop(name).wait()


@pytest.mark.parametrize("blow", ["redis restarts", "redis is flushed", "postgres restarts"])
@pytest.mark.parametrize("site", ["postgres"], indirect=True)
def test_a_service_fails(site, blow):
    """The worker is left idle across it, so that only a new message can make it play again."""
    site.set_contest("battle", is_paused=blow != "postgres restarts")
    wait_for(lambda: blow == "postgres restarts" or not site.count(state="running"), "a lull")
    service = site.postgres if "postgres" in blow else site.redis
    if "flushed" in blow:
        service.client.flushall()
    else:
        service.kill()
        assert site.is_up() == ("redis" in blow)
        time.sleep(LEASE)
        service.start()
    site.set_contest("battle", is_paused=False)
    with survived(site):
        pass


@pytest.mark.parametrize("change", ["upload", "withdrawal", "settings"])
def test_things_change_while_a_bots_match_is_running(site, change):
    code = bots.source(setup=f"# {change}", turn="time.sleep(0.01)")
    version = upload(site, code)
    theirs = select(Match).filter_by(kind="ladder", state="running")
    (match,) = wait_for(
        lambda: [each for each in site.read(theirs) if version in each.lineup], "its match"
    )

    def set_rules(rules):
        with site.changing() as db:
            contests.change_contest(
                db, find_user(db, "first"), db.get(Contest, 1), {"rules": rules}
            )

    if change == "upload":
        upload(site, code + "# again")
    elif change == "settings":
        set_rules(replace(match.rules, options={"open_cards": True}))
    else:
        withdraw(site)
    wait_for(lambda: site.count(id=match.id, state="done", tries=1), "the match")
    if change == "settings":
        wait_for(lambda: site.get("contests/battle/leaderboard")["bots"], "the new ladder")
        assert all(game["options"]["open_cards"] for game in site.assert_sound())
        set_rules(match.rules)
    withdraw(site)
    with survived(site):
        pass
    assert any(f"first-bot@{version}" in game["seats"] for game in site.assert_sound())


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_disk_fills_up(kind, open_folder, tmp_path):
    disk = Path(tempfile.mkdtemp(dir=open_folder))
    mount = ["mount", "-t", "tmpfs", "-o", "size=120m,mode=755", "tmpfs", disk]
    need(subprocess.run(mount, check=False).returncode == 0, "root, to mount a small disk")
    try:
        with running(kind, disk, tmp_path) as site, survived(site):
            accepted = upload(site, bots.source())
            with (disk / "filler").open("wb", buffering=0) as filler:
                for _ in range(4 * LEASE):  # again and again, as others free a little
                    with pytest.raises(OSError) as full:
                        while filler.write(bytes(65536)):
                            pass
                    time.sleep(0.5)
                large = {"data": {"name": "first-bot"}, "files": {"file": ("b.py", "#" * 10**6)}}
                refusal = site.ask("POST", "contests/battle/bots", site.token, **large)
            assert full.value.errno == errno.ENOSPC and refusal.status_code in (503, 507)
            (disk / "filler").unlink()
            if site.postgres:
                site.postgres.start()
            assert site.verdict(accepted)["status"] == "active"
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
