import pytest

from tests.support.cups import CupRoom


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """A final that is over, and not published."""
    room = CupRoom(tmp_path_factory.mktemp("evening"), entrants=5, grading_games=0, final_games=8)
    room.close_after()
    room.settle()
    return room


@pytest.fixture
def cup(room):
    room.settle()
    made = room.finished_cup(source="final", deals=6)
    yield made
    room.asks("DELETE", made.api)
