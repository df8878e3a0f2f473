"""Administration in the wrong folder, over the wrong file, or on a damaged site."""

import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest
from sqlalchemy import select, text, update

from referee_server.db import Chunk, User
from referee_server.services.operations import founding
from tests.support import ROOT, need
from tests.support.cli import Cli
from tests.support.site import PASSWORD, Site, Store

RELEASED = ROOT / "tests/server/released/0001/referee.sqlite3"


@pytest.fixture
def cli(tmp_path):
    """Beside a site with games, and a good backup of it."""
    (tmp_path / "data").mkdir()
    shutil.copy(RELEASED, tmp_path / "data")
    shutil.copy(RELEASED, tmp_path / "nightly.backup")
    Store(tmp_path).database.close()
    return Cli(tmp_path, REFEREE_DATA=tmp_path / "data")


def change(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


def assert_backup_is_as_it_was(cli):
    assert (cli.folder / "nightly.backup").read_bytes() == RELEASED.read_bytes()


@pytest.mark.parametrize("command", ["token first", "password first", "backup x"])
def test_no_site_is_made_where_one_was_expected(referee, where, command):
    referee.environment["REFEREE_DATABASE_URL"] = where.get("database_url", "")
    for _ in range(2):
        assert "There is no site" in referee("admin", *command.split(), status=2).stderr
    assert list(referee.folder.iterdir()) == []


def test_a_command_that_makes_a_site_says_so(referee):
    assert "new site in" in referee("admin", "add-user", "first", typed=PASSWORD).stderr
    assert "new site" not in referee("admin", "add-user", "second", typed=PASSWORD).stderr


@pytest.mark.parametrize(
    "command", ["admin backup nightly.backup", "admin migrate", "serve --port 0"]
)
def test_an_emptied_database_is_never_taken_for_a_new_site(cli, command):
    (cli.folder / "data/referee.sqlite3").write_bytes(b"")
    assert "is empty" in cli(*command.split(), status=2).stderr
    assert (cli.folder / "data/referee.sqlite3").read_bytes() == b""
    assert_backup_is_as_it_was(cli)


def test_a_backup_replaces_only_a_backup_of_the_same_site(cli):
    (cli.folder / "notes").write_text("my notes")
    cli("admin", "--data", "other", "migrate")
    for arguments, words in (
        ("notes", "not a whole Referee backup"),
        ("data/referee.sqlite3", "site's own"),
        ("other/referee.sqlite3", "not overwritten"),
        ("nightly.backup --data other", "another site"),
        ("nowhere/x", "no folder"),
    ):
        assert words in cli("admin", "backup", *arguments.split(), status=2).stderr
    assert (cli.folder / "notes").read_text() == "my notes"
    assert_backup_is_as_it_was(cli)
    cli("admin", "backup", "nightly.backup")
    assert (cli.folder / "nightly.backup").read_bytes() != RELEASED.read_bytes()


def test_a_damaged_site_does_not_replace_its_good_backup(cli):
    with Store(cli.folder).changing() as db:
        db.execute(update(Chunk).values(content=b"rotten"))
    said = cli("admin", "backup", "nightly.backup", status=4).stderr
    assert "the upload of version 1" in said and "nightly.backup.damaged" in said
    assert_backup_is_as_it_was(cli)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("UPDATE chunks SET content = x'00' WHERE rowid = 1", "the upload of version"),
        ("DELETE FROM chunks WHERE rowid = 1", "the upload of version"),
        ("UPDATE match_games SET packed = substr(packed, 1, 50)", "the games of match"),
    ],
)
def test_a_backup_with_a_damaged_part_is_taken_only_when_asked(cli, damage, words):
    change(cli.folder / "nightly.backup", damage)
    command = ("admin", "restore", "nightly.backup", "--data", "new")
    assert words in cli(*command, status=2).stderr
    assert not (cli.folder / "new/referee.sqlite3").exists()
    cli(*command, "--despite-damage")
    cli("admin", "token", "first", "--data", "new")


@pytest.mark.parametrize(
    "damage", ["UPDATE contests SET rules = '{'", "DELETE FROM users", "DROP TABLE acts"]
)
def test_a_backup_whose_rows_are_damaged_is_refused(cli, damage):
    change(cli.folder / "nightly.backup", damage)
    assert "damaged" in cli("admin", "restore", "nightly.backup", "--replace", status=2).stderr


def overwrite(file, start, data):
    with file.open("r+b") as opened:
        opened.seek(start)
        opened.write(data)


DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:50_000]),
    "no header": lambda file: overwrite(file, 0, b"x" * 100),
    "pages lost": lambda file: overwrite(file, 40_960, bytes(40_960)),
    "table lost": lambda file: change(file, "DROP TABLE match_games"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_restored_over_and_kept(cli, damage):
    DAMAGE[damage](file := cli.folder / "data/referee.sqlite3")
    damaged = file.read_bytes()
    assert "--replace" in cli("admin", "restore", "nightly.backup", status=2).stderr
    cli("admin", "restore", "nightly.backup", "--replace")
    assert "first" in Store(cli.folder).read(select(User.name))
    assert [path.read_bytes() for path in file.parent.glob("damaged-*.sqlite3")] == [damaged]


def test_a_damaged_postgres_is_restored_over(referee, postgres):
    url = referee.environment["REFEREE_DATABASE_URL"] = postgres.new_database()
    store = Store(referee.folder, database_url=url)
    with store.changing() as db:
        db.execute(text("DROP TABLE users CASCADE"))
    assert "restore FILE --replace" in referee("admin", "token", "first", status=4).stderr
    referee("admin", "restore", RELEASED, "--replace")
    assert "first" in store.read(select(User.name))


def test_a_site_in_another_encoding_can_be_moved(referee, postgres, monkeypatch):
    url = referee.environment["REFEREE_DATABASE_URL"] = postgres.new_database("LATIN1")
    monkeypatch.setattr(founding, "_require_utf8", lambda _: None)  # as 0.1.0 had it
    Store(referee.folder, database_url=url).user("zoë")
    referee("admin", "backup", "moving")
    referee.environment["REFEREE_DATABASE_URL"] = postgres.new_database()
    referee("admin", "restore", "moving")
    referee("admin", "token", "zoë")


def test_a_running_site_is_not_restored_over_even_if_its_database_is_damaged(cli):
    with Site(cli.folder) as site:
        site.start("site")
        DAMAGE["no header"](cli.folder / "data/referee.sqlite3")
        said = cli("admin", "restore", "nightly.backup", "--replace", status=2).stderr
    assert "is running" in said


@pytest.mark.parametrize(
    "command", ["token first", "backup data/x", "restore nightly.backup --replace", "migrate"]
)
def test_a_full_disk_is_called_that(cli, command):
    kept = (data := cli.folder / "data").rename(cli.folder / "kept")
    data.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", data]
    need(subprocess.run(mount, check=False).returncode == 0, "root, to mount a small disk")
    try:
        if command != "migrate":
            shutil.copy(kept / "referee.sqlite3", data)
        with suppress(OSError):
            (data / "filler").write_bytes(bytes(5 * 2**20))
        assert "disk is full" in cli("admin", *command.split(), status=4).stderr
        (data / "filler").unlink()
        cli("admin", *command.split())
    finally:
        subprocess.run(["umount", "--lazy", data], check=True)
