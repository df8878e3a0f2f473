import re

from tests.support import bots


def test_the_debug_command_names_the_visitors_own_seat(site):
    site.pause_the_first_contests()
    owner = site.person("owner")
    version = owner.upload(bots.source(), "mine")
    site.worker.drain()
    (trial,) = owner.version(version)["trials"]
    named = []
    for game in (1, 2):
        address = f"matches/{trial}/games/{game}"
        named.append(int(re.search(r"--seat (\d+)", owner.get(f"/{address}").text)[1]))
        assert owner.json(address)["seats"][named[-1]] == "mine"
    assert sorted(named) == [0, 1]
