"""What others on the host do to a bot's processes is never the bot's fault."""

import json
import time
import uuid

import psutil
import pytest

from tests.support import bots, wait_for


@pytest.fixture
def in_mid_move(referee):
    """A match's process, and those below it, parents first, once a sleepy bot is on the move."""
    mark = uuid.uuid4().hex[:15]
    turn = f"open('/proc/self/comm', 'w').write('{mark}'); time.sleep(0.3 * (turns < 4))"
    bot = bots.write(referee.folder / "sleepy.py", turn=turn)
    flags = ("--games", 2, "--move-ms", 1000, "--reserve-ms", 0, "--json")
    process = referee.start("match", bot, "random", *flags)
    top = psutil.Process(process.pid)

    def sleeper():
        ours = top.children(recursive=True)
        found = (each for each in psutil.process_iter(["name"]) if each.info["name"] == mark)
        return next((each for each in found if each in ours), None)

    family = [bot := wait_for(sleeper, "a move"), *bot.parents()]
    yield process, family[: family.index(top)][::-1]
    process.kill()


def test_a_bot_that_is_frozen_with_its_referee_is_not_late(in_mid_move):
    process, (job, *_, bot) = in_mid_move
    bot.suspend(), time.sleep(0.02), job.suspend()
    time.sleep(2)
    job.resume(), time.sleep(0.02), bot.resume()
    assert [each["faults"] for each in json.loads(process.communicate()[0])["bots"]] == [{}, {}]


def test_a_sandbox_that_is_killed_is_the_hosts_error(in_mid_move):
    process, (_, bubblewrap, *_) = in_mid_move
    bubblewrap.kill()
    assert "SIGKILL, from outside" in process.communicate()[1] and process.returncode == 4
