import pytest

from tests.support.wine import WindowsCli, Wine


@pytest.fixture(scope="session")
def wine(wheel, open_folder):
    with Wine(open_folder) as wine:
        wine.install(wheel)
        yield wine


@pytest.fixture
def windows(wine, tmp_path):
    """`referee.exe`, in a folder whose name no Western code page has."""
    (folder := tmp_path / "мои боты").mkdir()
    return WindowsCli(folder, wine, REFEREE_SANDBOX="none")
