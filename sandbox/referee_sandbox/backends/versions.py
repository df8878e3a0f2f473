"""The versions of the languages, as a bot in the sandbox finds them."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.backends.errands import run_errand
from referee_sandbox.intake.languages import LANGUAGES

_QUESTIONS = {
    name: [each.tools[0], "--version"]
    for name, each in LANGUAGES.items()
    if each.is_text and name != "python"
} | {"go": ["go", "version"], "java": ["java", "-version"]}
_TITLES = {"c": "gcc", "cpp": "g++", "javascript": "Node.js", "shell": "bash"}
_VERSION = re.compile(r'(?:\bv|\bgo|[ "])(\d+(?:\.\d+)*)')
_SCRIPT = f"""
import json, os, platform, subprocess, sys
from importlib.util import find_spec

said = {{"python": " " + platform.python_version()}}
for name, question in {_QUESTIONS!r}.items():
    try:
        answer = subprocess.run(question, capture_output=True, check=True)
        said[name] = (answer.stdout or answer.stderr).decode(errors="replace")
    except (OSError, subprocess.CalledProcessError):
        pass
if numpy := find_spec("numpy"):
    with open(os.path.join(os.path.dirname(numpy.origin), "version.py")) as file:
        said["numpy"] = "".join(line for line in file if line.startswith("version"))
json.dump([said, platform.machine()], sys.stdout)
"""


class Survey(NamedTuple):
    versions: dict[str, str]
    """Of each language, and of the numpy that comes with Referee."""
    machine: str

    @property
    def python(self) -> str:
        """Such as 3.13, which is what a package is built for."""
        return self.versions["python"].rpartition(".")[0]


def title_of(name: str) -> str:
    """What a version is of, which for some languages is the program that stands for them."""
    return _TITLES.get(name) or (LANGUAGES[name].title if name in LANGUAGES else name)


def survey(sandbox: Sandbox) -> Survey:
    """It is made again only when a toolchain has changed."""

    def asker(folder: Path) -> Program:
        return Program(folder, "", ("python",), any_toolchain=True)

    def make(folder: Path) -> None:
        folder.mkdir()
        with sandbox.cache.scratch() as scratch, (folder / "said.json").open("wb") as file:
            run_errand(sandbox, asker(scratch / "errand"), _SCRIPT, file)

    text = ascii([_SCRIPT, sandbox.name, sandbox.fingerprint(asker(Path())), own_numpy()])
    folder = sandbox.cache.make_once(f"versions-{hashlib.sha256(text.encode()).hexdigest()}", make)
    said, machine = json.loads((folder / "said.json").read_bytes())
    versions = {name: found[1] for name, words in said.items() if (found := _VERSION.search(words))}
    return Survey(versions, machine)


def own_numpy() -> str:
    import numpy  # which most commands load anyway, unlike the packages' metadata

    return numpy.__version__
