import platform
import shutil

import pytest
from sqlalchemy import select, update

from referee_server.db import Heartbeat, Match, Participant
from referee_server.tasks import stock
from tests.support import need_program, tiny_bots, wait_for
from tests.support.cli import Cli
from tests.support.local import CONTEST_FORM
from tests.support.packages import Index, bot_that
from tests.support.site import Site


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setattr(stock, "RETRY_SECONDS", 0)
    monkeypatch.setattr(stock, "_REST_FACTOR", 0)
    return Index(tmp_path).use(monkeypatch)


def set_packages(site, packages):
    answer = site.organiser.api("PATCH", "contests/battle", json={"packages": packages})
    assert answer.status_code == 200, answer.text
    site.worker.install_packages()
    return site.organiser.json("contests/battle")


def needs_cards(version):
    return bot_that(f"import cards\nassert cards.VERSION == {version!r}")


def test_a_list_comes_from_the_form_or_the_api(site):
    refused = site.organiser.post("/organise/new", **CONTEST_FORM, packages="scipy\n-e .")
    assert "`-e` is one of pip" in refused.text
    site.new_contest(packages="SciPy >= 1.11  # maths\r\ntorch, onnxruntime")
    contest = site.organiser.json("contests/class")
    assert contest["packages"] == ["onnxruntime", "scipy>=1.11", "torch"]
    assert (contest["package_versions"], contest["package_status"]) == (None, "installing")
    assert "scipy&gt;=1.11\ntorch" in site.organiser.get("/contests/class/settings").text

    copy = site.organiser.api("POST", "contests", json=contest | {"slug": "copy"})
    assert copy.json["packages"] == contest["packages"]
    for given, status in ((["./mine"], 422), (3, 422), (None, 200)):
        answer = site.organiser.api("PATCH", "contests/copy", json={"packages": given})
        assert answer.status_code == status, answer.text
    assert answer.json["packages"] == []
    site.organiser.api("PATCH", "contests/copy?preview=true", json={"packages": "six"})
    assert site.organiser.json("contests/copy")["packages"] == []


def test_a_package_that_fails_is_the_organisers_error_and_checks_wait(each_site, index):
    site = each_site
    site.set_contest("battle", is_paused=True)
    student = site.person("student")
    contest = set_packages(site, "cards")
    version = student.upload(needs_cards("1.0"))
    elsewhere = student.upload(slug="durak")
    need_program("gcc")
    in_c = site.person("other").upload(tiny_bots.C, file_name="bot.c")
    site.worker.drain()
    assert (
        contest["package_status"] == "failed" and "no package `cards`" in contest["package_error"]
    )
    for page in ("/contests/battle/settings", "/organise/status"):
        assert "no package `cards`" in site.organiser.get(page).text
    assert student.json("contests/battle")["package_error"] is None
    waiting = student.get(f"/versions/{version}").text
    assert "packages ready yet" in waiting and "no package" not in waiting
    assert student.version(version)["status"] == "checking"
    assert {student.version(each)["status"] for each in (elsewhere, in_c)} == {"active"}

    index.add_wheel("cards", "0.9", "raise ImportError('libcards.so is missing')")
    site.worker.install_packages()
    site.worker.drain()
    assert "libcards.so is missing" in site.organiser.json("contests/battle")["package_error"]
    assert student.version(version)["status"] == "checking"

    index.add_wheel("cards", "1.0")
    assert set_packages(site, "cards>=1")["package_status"] == "ready"
    site.worker.drain()
    assert student.version(version)["status"] == "active"
    assert "be installed" not in site.organiser.get("/organise/status").text


def test_versions_are_settled_once_and_a_bot_keeps_its_own(site, index):
    index.add_wheel("cards", "1.0")
    index.add_wheel("dice", "1.0")
    student = site.person("student")
    set_packages(site, ["cards"])
    version = student.upload(needs_cards("1.0"))
    site.worker.drain()

    index.add_wheel("cards", "2.0")
    assert set_packages(site, "cards dice")["package_versions"] == {"cards": "1.0", "dice": "1.0"}
    assert set_packages(site, "cards==2.0")["package_versions"] == {"cards": "2.0"}
    assert set_packages(site, "")["package_versions"] == {}
    assert "an earlier list: student-bot" in site.organiser.get("/contests/battle/settings").text

    # A worker that comes later plays the bot only once it has that bot's packages.
    shutil.rmtree(site.settings.data / "cache")
    site.worker = site.make_worker()
    its_matches = select(Match.state).join(Participant).filter_by(version_id=version)
    site.settle()
    assert set(site.read(its_matches.where(Match.kind == "ladder"))) == {"waiting"}
    site.worker.install_packages()
    site.settle()
    assert set(site.read(its_matches)) == {"done"} and not any(
        site.read(select(Participant.faults))
    )

    later = student.upload(needs_cards("1.0") + "# again")
    site.worker.drain()
    assert "`cards` is neither among" in student.version(later)["reason"]
    assert "cards (in main.py)" in student.get(f"/versions/{later}").text


def test_a_damaged_copy_is_made_again_and_no_bot_is_blamed(site, index):
    site.set_contest("battle", is_paused=True)
    index.add_wheel("cards", "1.0")
    set_packages(site, "cards")
    (damaged,) = (site.settings.data / "cache").rglob("cards/__init__.py")
    damaged.write_text("")
    version = site.person("student").upload(needs_cards("1.0"))
    site.worker.drain()
    assert site.organiser.version(version)["status"] == "checking"
    site.worker.install_packages()
    wait_for(lambda: site.worker.drain() or site.count(state="done"), "the check")
    assert site.organiser.version(version)["status"] == "active"


def test_the_command_line_reproduces_a_running_contest(tmp_path, index):
    index.add_wheel("cards", "1.0")
    with Site(tmp_path) as site:
        site.pause_the_first_contests()
        token = site.user("teacher", is_organiser=True)
        site.start("serve")
        assert site.ask("PATCH", "contests/battle", token, json={"packages": "cards"}).ok
        assert site.verdict(site.upload(token, "one", needs_cards("1.0")))["status"] == "active"
        contest = site.get("contests/battle")
        assert contest["language_versions"]["python"] == [platform.python_version()]
        page = site.ask("GET", "../../contests/battle").text
        assert f"Python {platform.python_version()}" in page and "cards 1.0" in page

        index.add_wheel("cards", "2.0")
        with site.changing() as db:
            db.add(Heartbeat(name="other", role="matches", seen_at=1e12))
            other = update(Heartbeat).filter_by(name="other")
            db.execute(other.values(language_versions={"python": "3.99.0"}))
        home = Cli(tmp_path, REFEREE_CACHE=tmp_path / "home", REFEREE_SANDBOX="none")
        url = f"{site.url}/contests/battle"
        (tmp_path / "bot.py").write_text(needs_cards("1.0") + "\nimport numpy")
        checked = home("check", "bot.py", "--contest", url, "--save", "games.jsonl")
        assert (
            f"3.99.0, and this machine's sandbox has {platform.python_version()}" in checked.stderr
        )
        assert "It plays" in home("debug", "bot.py", "games.jsonl", "--contest", url).stdout

        # Referee's own environment has flask, and the contest does not.
        (tmp_path / "bot.py").write_text(bot_that("import flask"))
        assert "`flask` is neither" in home("check", "bot.py", "--contest", url, status=1).stdout
