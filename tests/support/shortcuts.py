"""What every new site would work out afresh, done once in each of pytest's processes."""

import secrets
import shutil
import tempfile
from functools import cache, partial
from pathlib import Path

from sqlalchemy import create_engine, update
from sqlalchemy.engine.default import DefaultDialect

from referee_server.db import Setting, engine, writing
from referee_server.services.operations.founding import cache_of, open_site
from referee_server.settings import Settings
from referee_server.tasks.confinement import language_versions, prove_confinement

# SQLAlchemy keeps compiled statements for each engine's own dialect. Here all share them.
DefaultDialect.__eq__ = lambda one, other: type(one) is type(other)
DefaultDialect.__hash__ = lambda dialect: hash(type(dialect))
engine.create_engine = partial(create_engine, execution_options={"compiled_cache": {}})


@cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="referee-tests-")


@cache
def _new_sites_file():
    database = open_site(Settings(data=Path(_scratch().name, "new")))
    database.close()
    return database.file


def _open_copy(settings):
    """A site is known by its secret key, so a copy gets its own."""
    database = open_site(settings)
    with database.session() as db, writing(db):
        db.execute(update(Setting).filter_by(name="secret_key").values(value=secrets.token_hex(32)))
    return database


def open_or_copy_site(settings):
    """As `open_site`, but a new site in SQLite is a copy of the first that was founded."""
    if settings.database_url or settings.data.exists():
        return open_site(settings)
    shutil.copy(_new_sites_file(), settings.made_data())
    return _open_copy(settings)


@cache
def _new_sites_database(postgres):
    url = postgres.new_database()
    open_site(Settings(data=Path(_scratch().name, "postgres"), database_url=url)).close()
    return url.rpartition("/")[2]


def new_site_in(postgres):
    """The address of a database that holds a newly founded site."""
    url = postgres.new_database(template=_new_sites_database(postgres))
    _open_copy(Settings(data=Path(_scratch().name, "postgres"), database_url=url)).close()
    return url


@cache
def _checked_host(sandbox):
    settings = Settings(data=Path(_scratch().name, sandbox), sandbox=sandbox)
    name = prove_confinement(settings)
    language_versions(settings, name)
    return name, settings.data / "cache"


def check_host_once(settings):
    """Returns the sandbox's name, and puts the survey of its languages in the site's cache."""
    name, made = _checked_host(settings.sandbox)
    kept = cache_of(settings).folder / "kept"
    for survey in made.glob("kept/versions-*"):
        shutil.copytree(survey, kept / survey.name, dirs_exist_ok=True)
    return name
