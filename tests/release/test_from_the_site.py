"""The wheel that a site serves, and the commands on a contest's front page."""

import html
import io
import os
import re
import subprocess
import zipfile
from pathlib import Path

import requests

from referee_server.services.operations import wheel as served
from tests.support.site import Site


def files_in(wheel):
    archive = zipfile.ZipFile(wheel)
    files = {
        re.sub(r"^referee-.*\.dist-info", "info", name): archive.read(name)
        for name in archive.namelist()
    }
    files["info/METADATA"] = re.search(rb"(?ms)^Requires-Python.*?\n\n", files["info/METADATA"])[0]
    return files | {"info/RECORD": "", "info/WHEEL": ""}


def test_a_checkout_and_an_installed_copy_serve_the_wheel_that_is_built(wheel, installed):
    from_checkout = files_in(io.BytesIO(served.wheel()))
    built = files_in(wheel)
    assert from_checkout.keys() == built.keys(), "wheel.py must know each kind of file that we ship"
    assert from_checkout == built
    script = f"import {served.__name__} as served; print(served.wheel_name())"
    said = subprocess.check_output([installed.with_name("python"), "-I", "-c", script], text=True)
    assert said.strip() == served.wheel_name()


def test_the_printed_commands_lead_from_nothing_to_an_active_bot(tmp_path, system_python, referee):
    with Site(tmp_path / "site") as site:
        site.pause_the_first_contests()
        token = site.user("first")
        site.start("serve")
        page = requests.get(f"{site.url}/contests/durak", timeout=30).text
        commands = map(html.unescape, re.findall("<pre[^>]*><code>(.*?)</code>", page))
        install, _for_windows, login, check, match, submit = commands
        starter = requests.get(f"{site.url}/contests/durak/starters/python.zip", timeout=30)
        zipfile.ZipFile(io.BytesIO(starter.content)).extractall(tmp_path)
        environment = os.environ | referee.environment
        environment |= {"PATH": f"{Path(system_python).parent}:/bin", "REFEREE_TOKEN": token}
        done = subprocess.run(
            " && ".join([install, "referee --version", login, check, f"{match} --games 3", submit]),
            shell=True,
            cwd=tmp_path,
            env=environment | {"PIP_COMPILE": "no"},  # which halves the time
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "my_bot passed" in done.stdout and "my_bot is active" in done.stdout
    assert f"version {served.wheel_name().split('-')[1]}" in done.stdout
