import os
import re
import subprocess

from tests.support import ROOT
from tests.support.site import Site


def test_the_tutorial_from_new_to_submitted(tmp_path):
    """Its code goes in the file that its first line names, and its commands must all succeed."""
    blocks = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text())
    printed = ""
    with Site(tmp_path) as site:
        site.pause_the_first_contests()
        environment = os.environ | {
            "PATH": f"{site.cli.program.parent}:{os.environ['PATH']}",
            "REFEREE_TOKEN": site.user("first"),
            "XDG_CONFIG_HOME": str(tmp_path),
        }
        for language, text in blocks:
            if language == "python":
                (tmp_path / re.match(r"# (\S+)", text)[1]).write_text(text)
                continue
            if "referee login" in text:
                site.start("serve")
            script = ["bash", "-ec", text.replace("https://bots.example.org", site.url)]
            printed += subprocess.check_output(
                script, cwd=tmp_path, env=environment, text=True, input=""
            )
    assert "greedy is better than my_bot" in printed and "my_bot is better than greedy" in printed
    assert "my_bot:bonus=0" in printed
    assert len(set(re.findall(r"A bonus of \d scores (.*% interval .*)", printed))) == 2
    assert printed.endswith("my_bot is active.\n")
