"""A scheduler with nothing to do asks one question, which must miss no work."""

from referee_server.tasks.scheduler import Scheduler


def test_every_step_from_an_upload_to_its_rating_is_news(each_room):
    room = each_room
    has_news = Scheduler(room.settings, room.database).has_news
    assert has_news(), "a new contest"
    room.settle()
    assert not has_news()
    room.upload("student")
    assert has_news(), "a check"
    room.worker.drain()
    assert has_news(), "a new version"
    room.schedule()
    assert has_news(), "its matches"
    room.worker.drain()
    assert has_news(), "their results"
    room.settle()
    assert not has_news()
