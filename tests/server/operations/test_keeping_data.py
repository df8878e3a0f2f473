"""Backups and migrations."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Timer

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import make_url, select, text

from referee_server.db import Base, Database, Match, StoredCup, Study
from referee_server.db.schema import migrate, revision_of
from referee_server.services.operations import backups
from referee_server.tasks import studying
from tests.support import ROOT, bots, wait_for
from tests.support.cli import Cli
from tests.support.local import Local, Person
from tests.support.site import Site, Store, assert_ratings_are_those_of

RELEASED = sorted(path for path in (ROOT / "tests/server/released").iterdir() if path.is_dir())


@pytest.fixture(autouse=True)
def _quick_reviews(monkeypatch):
    monkeypatch.setattr(studying, "REVIEW_SECONDS", 0.1)


def cli_for(folder, where):
    folder.mkdir(exist_ok=True)
    return Cli(
        folder, REFEREE_DATA=folder / "data", REFEREE_DATABASE_URL=where.get("database_url", "")
    )


def opened(released, folder, where):
    if where:
        cli_for(folder, where)("admin", "restore", released / "referee.sqlite3")
    else:
        shutil.copytree(released, folder / "data")
    return Local(folder, **where)


def contents(store):
    with store.database.session() as db:
        tables = (table for table in Base.metadata.sorted_tables if table.name != "workers")
        return {
            table.name: db.execute(select(table).order_by(*table.primary_key)).all()
            for table in tables
        }


def test_the_migrations_make_the_models_tables_once_however_many_start(tmp_path, where):
    cli = cli_for(tmp_path, where)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: cli("admin", "migrate"), range(3)))
    store = Store(tmp_path, **where)
    with store.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
    assert len(contents(store)["contests"]) == 2


def test_a_first_start_waits_for_another_that_is_writing(tmp_path):
    file = shutil.copytree(RELEASED[0], tmp_path / "data") / "referee.sqlite3"
    with closing(sqlite3.connect(file, isolation_level=None, check_same_thread=False)) as other:
        other.execute("PRAGMA journal_mode = DELETE")  # as a new database is
        other.execute("BEGIN IMMEDIATE")
        (ending := Timer(1, other.rollback)).start()
        store = Store(tmp_path)
        ending.join()
    assert store.read(text("PRAGMA journal_mode")) == ["wal"]


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_data_from_each_release_opens_whole(released, tmp_path, where, referee):
    """Never change these folders: add one for each new format."""
    site = opened(released, tmp_path, where)
    entrant = Person(site.app, "first", (released / "token").read_text())
    exported = entrant.api("GET", "contests/battle/games").data
    board = entrant.json("contests/battle/leaderboard")
    assert len(assert_ratings_are_those_of(board, exported, referee)) > 20
    referee("replay", "export.jsonl", "--quiet")
    pairs = entrant.json("contests/battle/crosstable")
    assert pairs["bots"] == [row["name"] for row in board["bots"]]
    games = [sum(cell[1] for cell in cells if cell) for cells in pairs["cells"]]
    assert all(0 < met <= row["games"] for met, row in zip(games, board["bots"], strict=True))
    version = entrant.board()["first-bot"]["version"]
    assert b"thinking" in entrant.get(f"/versions/{version}/file").data
    (trial,) = entrant.version(version)["trials"]
    assert "thinking" in entrant.get(f"/matches/{trial}/logs/0").text
    assert "first-bot" in entrant.get("/contests/durak/final").text
    newer = entrant.upload(bots.source())
    site.settle()
    assert entrant.board()["first-bot"]["version"] == newer

    teacher = site.person("another-teacher", is_organiser=True)
    revisions = teacher.json("contests/durak/final")["revisions"]
    graded = teacher.json("contests/durak/grades")["students"]
    assert graded[0]["status"] == "rated" and graded[0]["against"]
    assert teacher.api("PATCH", "contests/durak", json={"title": "New", "is_paused": False}).json
    site.settle()
    assert teacher.json("contests/durak/final")["revisions"] == revisions, "the final was reopened"


def test_a_stored_contest_of_points_opens_without_its_plug_in(tmp_path):
    shutil.copytree(ROOT / "tests/server/released/0003", tmp_path / "data")
    site = Local(tmp_path)
    site.settle()
    teacher = site.person("another-teacher", is_organiser=True)
    assert teacher.board("bets")["first-bot"]["mean_score"]["unit"] == "chips"
    assert teacher.json("contests/bets/grades")["students"][0]["against_intervals"]["random"]
    match = teacher.json("contests/bets/matches")["matches"][0]["id"]
    assert "not installed" in teacher.get(f"/matches/{match}/games/1").text


def test_a_stored_course_keeps_its_roster_rubric_and_packages(tmp_path):
    shutil.copytree(ROOT / "tests/server/released/0004", tmp_path / "data")
    assistant = Person(Local(tmp_path).app, "helper")
    sheet = assistant.get("/contests/course/final/1/gradebook/canvas.csv").text.splitlines()
    assert sheet[2:] == [
        '"One, Student",101,0101,one@example.edu,A,100',
        '"Two, Student",102,0102,two@example.edu,A,12.5',
    ]
    front = assistant.get("/contests/course").text
    assert "Start early." in front and "archived" in front
    assert "six 1.16.0" in assistant.get("/contests/course/upload").text


def test_a_stored_analysis_and_review_are_shown_and_a_half_made_one_is_finished(tmp_path):
    shutil.copytree(ROOT / "tests/server/released/0005", tmp_path / "data")
    site = Local(tmp_path)
    entrant = Person(site.app, "first")
    analysis, review, half_made = site.read(select(Study).order_by(Study.id).limit(3))
    page = entrant.get(f"/versions/{analysis.version_id}/analysis").text
    assert "It plays “end” when “attack” is better" in page and "referee debug" in page
    assert '"chances":[[' in entrant.get(f"/matches/{review.match_id}/games/{review.game}").text
    assert half_made.state == "running"
    site.worker.drain()
    assert site.read(select(Study.state).filter_by(id=half_made.id)) == ["done"]


def test_a_stored_evening_goes_on_from_where_it_was(tmp_path, where):
    site = opened(ROOT / "tests/server/released/0005", tmp_path, where)
    (cup,) = site.read(select(StoredCup))
    url = f"/evening/{cup.key}"
    state = site.visitor.get(f"{url}/state").json
    assert (
        state["tie"]["result"]["in_words"] == "Level after deal 3. rival-bot won on extra deal 2."
    )
    assert site.visitor.get(state["tie"]["game_url"]).json["review"]["chances"]
    presenter = Person(site.app, "presenter")
    state = presenter.get(f"{url}/presenter/state").json
    while next_url := state["presenter"]["next_url"]:
        state = presenter.post(next_url).json
    podium = [each["bot"]["name"] for each in state["podium"]]
    assert podium == ["outsider-bot", "rival-bot", "first-bot"]
    site.database.engine.dispose()


def rows_in(file):
    """As they are stored, but for spaces, which JSON doesn't keep."""
    with closing(sqlite3.connect(file)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {
            name: sorted(
                repr(row).replace(" ", "") for row in connection.execute(f"SELECT * FROM {name}")
            )
            for (name,) in tables.fetchall()
            if name not in ("workers", "sqlite_sequence")
        }


@pytest.mark.parametrize("released", RELEASED[:-1], ids=lambda path: path.name)
def test_a_backup_upgrades_nothing_so_the_older_release_can_go_on(released, tmp_path):
    site = shutil.copytree(released, tmp_path / "data") / "referee.sqlite3"
    before = rows_in(site)
    cli_for(tmp_path, {})("admin", "backup", "before.backup")
    assert rows_in(site) == rows_in(tmp_path / "before.backup") == before


def test_postgres_in_an_older_format_is_backed_up_as_it_is(tmp_path, postgres):
    file = shutil.copy(RELEASED[0] / "referee.sqlite3", tmp_path)
    where = {"database_url": postgres.new_database()}
    with closing(Database(make_url(where["database_url"]))) as old:
        migrate(old, "0001")
        with (
            closing(Database.at(file)) as stored,
            stored.engine.connect() as source,
            old.engine.begin() as target,
        ):
            backups.copy_rows(source, target, backups.tables_in(stored))
        cli_for(tmp_path, where)("admin", "backup", "before.backup")
        assert revision_of(old) == "0001"
    assert rows_in(tmp_path / "before.backup") == rows_in(file)


def test_data_from_a_newer_release_is_refused_untouched(tmp_path):
    data = shutil.copytree(RELEASED[0], tmp_path / "data")
    with closing(sqlite3.connect(data / "referee.sqlite3")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = {path: path.read_bytes() for path in data.iterdir()}
    for command in (("serve", "--port", 0), ("admin", "token", "first"), ("admin", "backup", "x")):
        assert "newer release" in cli_for(tmp_path, {})(*command, status=2).stderr
    assert {path: path.read_bytes() for path in data.iterdir()} == before
    assert (
        "newer release"
        in cli_for(tmp_path / "other", {})(
            "admin", "restore", data / "referee.sqlite3", status=2
        ).stderr
    )


def test_a_backup_of_a_running_site_goes_to_postgres_and_back(tmp_path, postgres):
    with Site(tmp_path) as site:
        site.make_quick()
        site.set_contest("durak", is_paused=True)
        site.start("serve")
        version = site.upload(site.user("first"), "first-bot", bots.source())
        site.verdict(version)
        wait_for(lambda: len(site.get("contests/battle/leaderboard")["bots"]) == 3, "ratings")
        site.set_contest("battle", ladder_games=10**6)
        wait_for(lambda: site.count(state="running"), "play")
        site.cli("admin", "backup", "one.backup")
        assert (
            "is running" in site.cli("admin", "restore", "one.backup", "--replace", status=2).stderr
        )
    assert (tmp_path / "one.backup").stat().st_mode & 0o077 == 0

    where = {"database_url": postgres.new_database()}
    there, back = cli_for(tmp_path / "there", where), cli_for(tmp_path / "back", {})
    there("admin", "restore", tmp_path / "one.backup")
    assert "--replace" in there("admin", "restore", tmp_path / "one.backup", status=2).stderr
    there("admin", "backup", tmp_path / "two.backup")
    back("admin", "restore", tmp_path / "two.backup")
    assert contents(Store(there.folder, **where)) == contents(Store(back.folder))

    with Site(there.folder, **where) as moved:
        (last,) = moved.read(select(Match.id).order_by(Match.id.desc()).limit(1))
        moved.start("serve")
        wait_for(
            lambda: moved.read(select(Match).where(Match.id > last, Match.state == "done")), "play"
        )
        assert any("first-bot" in game["seats"] for game in moved.assert_sound())


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[: len(whole) // 2], lambda _: b"", lambda _: b"text" * 999]
)
def test_a_damaged_backup_changes_nothing(tmp_path, damage):
    store, cli = Store(tmp_path), cli_for(tmp_path, {})
    (tmp_path / "bad").write_bytes(damage((RELEASED[0] / "referee.sqlite3").read_bytes()))
    before = contents(store)
    assert "damaged" in cli("admin", "restore", "bad", "--replace", status=2).stderr
    assert contents(store) == before
