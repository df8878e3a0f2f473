"""Windows' Python under Wine, with Referee installed as a student would have it."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import ROOT, need, need_program
from tests.support.cli import Cli
from tests.support.installs import uv

USER = "Zoë Ångström"
_DEBIANS = Path("/usr/lib/wine")
_PYTHON = "3.12"
# numpy needs Microsoft's C library, and Wine's unfinished WMI would crash pip. Asking the mount
# manager about each file doubles the cost of a command. The rest would open windows or offer
# downloads.
_LIBRARIES = "ucrtbase=n,b;wbemprox,mountmgr.sys,mscoree,mshtml,winemenubuilder.exe,winedbg.exe="


class Wine:
    def __init__(self, folder):
        need((_DEBIANS / "wine64").exists(), "Debian's `wine64`")
        self._prefix = folder / "wine"
        self.base = self._prefix / "drive_c/Python"
        self.home = self._prefix / "drive_c/users" / USER
        self.cache = self.home / "AppData/Local/referee"
        self.scripts = self.home / "my env/Scripts"
        self.environment = {
            "WINEPREFIX": str(self._prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": _LIBRARIES,
            "LC_ALL": "C.UTF-8",
            "USER": USER,
            **dict.fromkeys(("REFEREE_CACHE", "XDG_CONFIG_HOME", "PYTHONDONTWRITEBYTECODE"), ""),
        }

    def __enter__(self):
        self._prefix.mkdir()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        quiet["env"] = os.environ | self.environment
        subprocess.run([_DEBIANS / "wineserver", "--persistent"], check=True, **quiet)
        # This also starts Wine's services, which would hold on to any pipe that they were given.
        subprocess.run([_DEBIANS / "wine64", "winecfg", "-v", "win10"], check=True, **quiet)
        return self

    def __exit__(self, *_):
        for flag in ("--kill", "--wait"):
            subprocess.run([_DEBIANS / "wineserver", flag], env=os.environ | self.environment)
        shutil.rmtree(self._prefix)

    def install(self, wheel):
        """uv fetches the Windows wheels, which is quick. Windows' own pip installs Referee."""
        base = self.base
        create = [need_program("micromamba"), "create", "--quiet", "--yes", "--prefix", base]
        channel = ["--override-channels", "-c", "conda-forge", "--platform", "win-64"]
        subprocess.run([*create, *channel, f"python={_PYTHON}"], check=True)
        shutil.rmtree(base / "lib")  # micromamba's mistake, which Windows would take for `Lib`
        self.run(base / "python.exe", "-m", "venv", "--without-pip", rf"C:\users\{USER}\my env")
        uv(
            *("pip", "install", "--python-platform", "windows", "--python-version", _PYTHON),
            *("--target", self.scripts.parent / "Lib/site-packages", "--only-binary", ":all:"),
            *("--constraint", ROOT / "requirements.lock", "--no-verify-hashes"),
            *("--requirements", ROOT / "pyproject.toml", "pip"),
        )
        self.python("-m", "pip", "install", "--no-index", "--no-compile", f"Z:{wheel}")

    def run(self, program, *arguments):
        return WindowsCli(self.home, self, program)(*arguments).stdout

    def python(self, *arguments):
        return self.run(self.scripts / "python.exe", *arguments)

    def pythons(self):
        """The Python processes that are alive in this Wine, as Linux sees them."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_python = process.name() == "python.exe"
                if is_python and process.environ().get("WINEPREFIX") == str(self._prefix):
                    found.append(process)
        return found


class WindowsCli(Cli):
    def __init__(self, folder, wine, program=None, **environment):
        super().__init__(folder, _DEBIANS / "wine64", **wine.environment | environment)
        self._wine = wine
        self._command = [program or wine.scripts / "referee.exe"]

    def use_bare_python(self):
        """Starts Referee as a single process, with neither pip's launcher nor the environment's."""
        self._command = [self._wine.base / "python.exe", "-m", "referee"]
        self.environment["__PYVENV_LAUNCHER__"] = rf"C:\users\{USER}\my env\Scripts\python.exe"

    def start(self, *arguments, **options):
        return super().start(*self._command, *arguments, encoding="utf-8", **options)

    def __call__(self, *arguments, **expected):
        done = super().__call__(*arguments, **expected)
        assert "\\referee\\cli\\" not in done.stderr, done.stderr
        assert "\\multiprocessing\\" not in done.stderr, done.stderr
        return done
