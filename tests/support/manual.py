"""Runs the code blocks of a page of the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path


def follow(page, folder):
    """Code goes in the file that its first line names. Returns what the commands printed."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = ""
    for language, text in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page):
        if language == "sh":
            script = ["bash", "-ec", text]
            printed += subprocess.check_output(script, cwd=folder, env=environment, text=True)
        elif named := re.match(r"# (\S+)", text):
            (folder / named[1]).write_text(text)
    return printed
