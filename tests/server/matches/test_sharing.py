"""One entrant can't take the workers or the disk, and an organiser can stop any match."""

import os
import shutil
import subprocess
import time

import pytest
from sqlalchemy import select, update

from referee.basics.units import DAY
from referee_server.db import Chunk, Entrant, Match, Submission
from referee_server.services.matches import claiming, queue
from tests.support import bots, need, wait_for
from tests.support.local import Local
from tests.support.site import Site

GOOD, BROKEN = bots.source(), bots.source(turn="1 / 0")


def claim(site):
    with site.changing() as db:
        return claiming.claim(db, "matches", 60)


def statuses(entrant, versions):
    return [entrant.version(each)["status"] for each in versions]


def test_entrants_are_checked_in_turn_newest_first_and_one_check_each(each_site):
    eager, patient = each_site.person("first"), each_site.person("second")
    pile = [eager.upload(GOOD + "#" * count) for count in range(1, 6)]
    theirs = patient.upload()
    assert [claim(each_site).lineup, claim(each_site).lineup] == [[pile[-1]], [theirs]]
    assert claim(each_site) is None


def test_after_a_long_check_an_entrants_next_gives_way_for_as_long(site):
    eager, patient = site.person("first"), site.person("second")
    pile = [eager.upload(GOOD + "#" * count) for count in range(1, 4)]
    with site.changing() as db:
        long = claiming.claim(db, "matches", 60)
        long.started_at -= 40
        queue.fail(db, long, "It took 40 seconds.")
        long.held_until += 60
    theirs = patient.upload()
    site.schedule()
    assert [claim(site).lineup for _ in range(3)] == [[theirs], [1, 2], [pile[1]]]


def test_an_entrants_challenges_run_one_at_a_time_and_give_way_to_the_ladder(each_site):
    site, entrant = each_site, each_site.person("first")
    bot = entrant.version(entrant.upload())["bot"]
    site.worker.drain()
    for _ in range(3):
        entrant.api("POST", f"bots/{bot}/challenges", json={"opponent": 1})
    first = claim(site)
    assert first.kind == "challenge" and claim(site) is None
    with site.changing() as db:
        db.get(Match, first.id).started_at -= 40
        queue.renew(db, first.id, first.lease, 60)
        db.delete(db.get(Match, first.id))
    site.schedule()
    kinds = [match.kind for match in iter(lambda: claim(site), None)]
    assert kinds == ["ladder"] * (len(kinds) - 1) + ["challenge"] and len(kinds) > 1


def test_an_older_upload_is_checked_only_while_it_could_matter(each_site):
    each_site.set_contest("battle", is_paused=True)
    site, entrant = each_site, each_site.person("first")
    sent = [entrant.upload(code) for code in (GOOD + "#", GOOD + "##", GOOD, BROKEN)]
    site.settle()
    assert statuses(entrant, sent) == ["retired", "retired", "active", "failed"]
    assert site.count(kind="trial") == 2 and "not checked" in entrant.version(sent[0])["reason"]
    assert "not checked" in entrant.get(f"/versions/{sent[0]}").text

    assert entrant.api("POST", f"versions/{sent[0]}/activate").json["status"] == "checking"
    site.settle()
    assert statuses(entrant, sent) == ["active", "retired", "retired", "failed"]


def test_an_unchecked_upload_never_plays_without_its_check(site):
    site.set_contest("battle", is_paused=True)
    entrant = site.person("first")
    sent = [entrant.upload(BROKEN), entrant.upload(GOOD)]
    site.settle()
    entrant.does(f"/versions/{sent[0]}/activate")
    site.settle()
    assert statuses(entrant, sent) == ["failed", "active"]


def test_an_overtaken_upload_is_checked_if_it_becomes_the_last_one_in_time(site):
    entrant = site.person("first")
    in_time = entrant.upload(GOOD + "#")
    deadline = time.time()
    entrant.upload(GOOD)
    site.settle()
    site.set_contest("battle", deadline=deadline)
    site.settle()
    (revision,) = site.organiser.json("contests/battle/final")["revisions"]
    assert {row["name"]: row["version"] for row in revision["bots"]}["first-bot"] == in_time


def test_withdrawing_a_bot_stops_its_checks(site):
    entrant = site.person("first")
    sent = [entrant.upload(GOOD), entrant.upload(GOOD + "#")]
    running = claim(site)
    entrant.api("POST", f"bots/{entrant.version(sent[0])['bot']}/withdraw")
    assert statuses(entrant, sent) == ["retired", "retired"] and not site.count(kind="trial")
    with site.changing() as db:
        assert not queue.renew(db, running.id, running.lease, 60)


def test_a_slow_starter_gets_one_table_while_the_quick_are_owed_games(site):
    site.set_contest("battle", is_paused=True)
    site.set_contest("durak", is_paused=False, ladder_games=400)
    site.person("quick").upload(slug="durak")
    slow = site.person("slow").upload(GOOD + "#", slug="durak")
    site.worker.drain()
    while min((row["games"] for row in quick_rows(site)), default=0) < 400:
        site.schedule()
        site.worker.drain()
        with site.changing() as db:  # as if it took 8 s to start, in each of four passes
            for match in db.scalars(select(Match).filter_by(kind="ladder", state="done")):
                if slow in match.lineup:
                    match.seconds_each = [32 if each == slow else 0.1 for each in match.lineup]
        site.schedule()
    done = site.read(select(Match).filter_by(kind="ladder", state="done"))
    assert sum(slow in each.lineup for each in done) == 1
    site.settle()
    assert site.visitor.board("durak")["slow-bot"]["games"] >= 400


def quick_rows(site):
    return [row for name, row in site.visitor.board("durak").items() if name != "slow-bot"]


def packed(megabytes, mark="", build=None):
    files = {"bot.py": GOOD + f"# {mark}", "zeros": bytes(megabytes * 2**20)}
    if build:
        files["bot.toml"] = f"build = '{build}'\nrun = 'python3 bot.py'"
    return {"content": bots.zipped(files), "file_name": "bot.zip"}


def test_the_quota_counts_what_a_small_zip_becomes_and_frees_it_after_a_day(each_site):
    site, entrant = each_site, each_site.person("first")
    site.set_contest("battle", disk_mb=20, is_paused=True)
    first = entrant.upload(**packed(4, 1, build="true"))
    entrant.upload(**packed(8, 2))
    site.settle()
    chunks = site.read(select(Chunk.upload))
    refusal = entrant.send(**packed(8, 3))
    assert refusal.status_code == 413 and "quota in this contest is 20 MB" in refusal.text
    assert site.read(select(Chunk.upload)) == chunks
    assert entrant.send(**packed(8, 3), name="another").status_code == 409
    assert site.person("second").send(**packed(8, 3)).status_code == 202
    assert entrant.send(**packed(8, 2)).status_code == 202, "the same files take no more room"

    with site.changing() as db:
        db.execute(update(Submission).values(received_at=Submission.received_at - DAY - 1))
    entrant.upload(**packed(8, 3))
    assert entrant.api("POST", f"versions/{first}/activate").status_code == 413


def test_uploads_count_towards_the_quota_for_good(site):
    entrant = site.person("first")
    site.set_contest("battle", disk_mb=4, is_paused=True)
    answers = []
    for _ in range(3):
        noise = bots.zipped({"bot.py": BROKEN, "weights": os.urandom(1_200_000)})
        answers.append(entrant.send(noise, file_name="bot.zip").status_code)
        site.settle()
        with site.changing() as db:
            db.execute(update(Submission).values(received_at=0))
    assert answers == [202, 202, 413]


def test_builds_that_make_more_than_the_quota_fail_and_are_neither_kept_nor_counted(site):
    entrant = site.person("first")
    site.set_contest("battle", disk_mb=20, is_paused=True)
    sent = [entrant.upload(**packed(0, n, "head -c 30M /dev/zero >big")) for n in range(3)]
    site.settle()
    assert all("quota" in entrant.version(each)["reason"] for each in sent)
    assert not list(site.settings.data.glob("cache/kept/built-*"))
    entrant.upload(GOOD)


def test_a_build_that_does_not_fit_the_disk_is_shown_and_set_aside(tmp_path):
    (cache := tmp_path / "data/cache").mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=20m,mode=700", "tmpfs", cache]
    need(subprocess.run(mount, check=False).returncode == 0, "root, to mount a small disk")
    try:
        site = Local.founded(tmp_path)
        large, small = site.person("first"), site.person("second")
        theirs = large.upload(**packed(0, build="head -c 30M /dev/zero >big"))
        other = small.upload()
        site.worker.drain()
        assert small.version(other)["status"] == "active"
        assert "fit in the free space" in site.organiser.get("/organise/status").text
        wait_for(lambda: site.worker.drain() or site.count(state="set aside"), "it to be set aside")
        assert "not your bot's fault" in large.version(theirs)["reason"]
    finally:
        subprocess.run(["umount", "--lazy", cache], check=True)


def test_a_damaged_cache_costs_no_fault(site):
    entrant = site.person("first")
    entrant.upload()
    site.worker.drain()
    for path in site.settings.data.glob("cache/kept/**/main.py"):
        os.truncate(path, 30)
    site.settle()
    games = site.visitor.api("GET", "contests/battle/games").text
    assert "first-bot" in games and games.count('"faults":[]') == games.count("\n")


def test_a_cancelled_check_can_be_tried_again(site):
    site.set_contest("battle", is_paused=True)
    entrant = site.person("first")
    version = entrant.upload()
    match = claim(site).id
    site.organiser.does(f"/organise/matches/{match}/cancel")
    assert "An organiser stopped" in entrant.version(version)["reason"]
    assert site.organiser.post(f"/organise/matches/{match}/cancel").status_code == 409
    site.organiser.does("/organise/matches/retry", match=match)
    site.settle()
    assert entrant.version(version)["status"] == "active"
    assert site.read(select(Entrant.rested_at))[0] > 0


@pytest.mark.parametrize("act", ["cancel", "pause", "disqualify", "change the clock"])
def test_an_organiser_sees_an_endless_match_and_stops_it(tmp_path, act):
    local = Local.founded(tmp_path, lease_seconds=3)
    rules = local.organiser.json("contests/battle")["rules"] | {"move_ms": 600_000}
    form = {"title": "Battle", "game": "battle", "time_zone": "UTC", "replays": "everyone"}
    form |= {"bots_each": 1, "uploads_a_day": 9, "challenges_a_day": 0, "grading_games": 0}
    form |= {"is_public": "y", "ladder_games": 40, "reserve_ms": 0, "memory_mb": 512}
    local.organiser.does("/contests/battle/settings", **form, move_ms=rules["move_ms"])
    entrant = local.person("first")
    version = entrant.upload(bots.source(turn="time.sleep(500 * (games > 3))"))
    with Site(tmp_path, lease_seconds=3) as site:
        site.start("scheduler", "worker")
        running = select(Match).filter_by(kind="ladder", state="running")
        (match,) = wait_for(lambda: [m for m in site.read(running) if version in m.lineup], "it")
        status = local.organiser.get("/organise/status").text
        assert f":{site.parts['worker'].pid}/matches" in status and "first-bot" in status
        assert f"/organise/matches/{match.id}/cancel" in status
        if act == "cancel":
            local.organiser.does(f"/organise/matches/{match.id}/cancel")
        elif act == "pause":
            local.organiser.does("/contests/battle/pause", paused="yes")
        elif act == "disqualify":
            local.organiser.does(f"/bots/{entrant.version(version)['bot']}/disqualify", out="yes")
        else:
            local.organiser.does("/contests/battle/settings", **form, move_ms=100)
            with site.changing() as db:
                db.get(Match, match.id).started_at -= 60
        wait_for(lambda: f"Stopped ladder match {match.id} " in site.log.read_text(), "its end", 30)


def test_status_says_when_the_disk_is_full(site, monkeypatch):
    assert "disk is full" not in site.organiser.get("/organise/status").text
    usage = shutil.disk_usage(site.settings.data)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "disk is full" in site.organiser.get("/organise/status").text
