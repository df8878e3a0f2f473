"""What draws an onlooker in: faces, games to watch, movement and filters."""

from xml.etree import ElementTree

from referee_server.web.avatars import avatar_svg
from tests.support.local import Local


def test_every_bot_of_a_large_site_has_a_face_of_its_own():
    faces = [avatar_svg(seed) for seed in range(1, 3001)]
    assert len(set(faces)) == len(faces)
    assert all(ElementTree.fromstring(face).tag.endswith("svg") for face in faces[:13])


def test_a_face_can_be_cached_and_does_not_say_whether_its_bot_exists(tmp_path):
    site = Local(tmp_path)
    for seed in (1, 999_999):
        answer = site.visitor.get(f"/avatars/{seed}.svg")
        assert (answer.mimetype, answer.text) == ("image/svg+xml", avatar_svg(seed))
        assert answer.cache_control.max_age and "Set-Cookie" not in answer.headers
