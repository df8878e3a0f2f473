import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Played(NamedTuple):
    summary: dict
    games: list
    logs: dict

    @property
    def faults(self):
        """The first bot's, by kind."""
        return self.summary["bots"][0]["faults"]

    @property
    def detail(self):
        return next(fault["detail"] for game in self.games for fault in game["faults"])

    @property
    def log(self):
        return self.logs[self.summary["bots"][0]["name"]]


class Cli:
    """Runs the real `referee` command in a folder, and insists that it shows no traceback."""

    def __init__(self, folder, program=None, user=None, **environment):
        self.folder, self.user = folder, user
        self.program = program or Path(sys.executable).with_name("referee")
        self.environment = {name: str(value) for name, value in environment.items()}

    def start(self, *arguments, **options):
        if self.user:
            options |= {"user": self.user, "group": self.user, "extra_groups": []}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            text=True,
            env=os.environ | self.environment,
            **pipes | options,
        )

    def __call__(self, *arguments, status=0, typed=""):
        process = self.start(*arguments)
        stdout, stderr = process.communicate(typed)
        assert "/referee/cli/" not in stderr, stderr
        assert status is None or process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--json", status=status).stdout)

    def match(self, *arguments, games=2, jobs=1):
        saved, logs = self.folder / "saved.jsonl", self.folder / "logs"
        flags = ("--games", games, "--jobs", jobs, "--save", saved, "--logs", logs)
        summary = self.json("match", *arguments, *flags)
        texts = {path.stem: path.read_text() for path in logs.iterdir()}
        return Played(summary, read_games(saved), texts)


def read_games(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
