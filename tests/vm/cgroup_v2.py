"""The tests that run beside this one would pass with no cgroup too."""

from pathlib import Path

from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache


def test_bots_get_cgroups_of_version_2():
    assert "memory" in Path("/sys/fs/cgroup/cgroup.controllers").read_text().split()
    with open_sandbox("bubblewrap", Cache()) as sandbox:
        assert sandbox.enforcement()["memory"] == "a cgroup"
