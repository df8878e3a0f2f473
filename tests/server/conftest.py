import pytest

from tests.support.classroom import Classroom
from tests.support.local import Local
from tests.support.services import Postgres
from tests.support.shortcuts import new_site_in


@pytest.fixture(scope="session")
def postgres(open_folder):
    server = Postgres(open_folder)
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", "postgres"])
def where(request):
    """Settings for a new site in each database."""
    if request.param == "sqlite":
        return {}
    return {"database_url": request.getfixturevalue("postgres").new_database()}


@pytest.fixture(params=["sqlite", "postgres"])
def _founded(request):
    """As `where`, with the site already in it."""
    if request.param == "sqlite":
        return {}
    return {"database_url": new_site_in(request.getfixturevalue("postgres"))}


@pytest.fixture
def site(tmp_path):
    return Local.founded(tmp_path)


@pytest.fixture
def each_site(tmp_path, _founded):
    local = Local.founded(tmp_path, **_founded)
    yield local
    local.database.engine.dispose()


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


@pytest.fixture
def each_room(tmp_path, _founded):
    classroom = Classroom(tmp_path, settings=_founded)
    yield classroom
    classroom.database.engine.dispose()
