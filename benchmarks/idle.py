"""What `referee serve` takes, with two workers and nothing to play."""

import tempfile
import time
from pathlib import Path

import psutil

from tests.support import wait_for
from tests.support.site import Site

SETTLING_SECONDS = 15
SECONDS = 60


def cpu_seconds(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes)


with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch)) as site:
    site.pause_the_first_contests()
    with site.log.open("a") as log:
        command = ("serve", "--port", site.port, "--workers", 2)
        site.parts["serve"] = site.cli.start(
            *command, stdout=log, stderr=log, start_new_session=True
        )
    wait_for(site.is_up, "the site")
    time.sleep(SETTLING_SECONDS)
    server = psutil.Process(site.parts["serve"].pid)
    family = [server, *server.children()]
    before = cpu_seconds(family)
    time.sleep(SECONDS)
    used = (cpu_seconds(family) - before) * 60 / SECONDS
    memory = sum(each.memory_full_info().pss for each in family) / 2**20
    print(f"{len(family)} processes: {memory:.0f} MB, and {used:.1f} s of CPU time a minute")
