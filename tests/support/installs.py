"""Referee as users install it: from a wheel, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT, need_program

NOBODY = 65534
FOR_ANOTHER_USER = ("--link-mode=copy", "--compile-bytecode")


def uv(*arguments):
    command = [Path(sys.executable).with_name("uv"), "--quiet", *map(str, arguments)]
    subprocess.run(command, check=True, env=os.environ | {"UV_SYSTEM_CERTS": "1"})


def build_wheel(folder):
    uv("build", ROOT, "--out-dir", folder)  # by way of the source distribution
    return next(folder.glob("*.whl"))


def install(what, python, folder, *flags):
    """Into a new environment, at the locked versions. Returns its `referee`."""
    uv("venv", "--python", python, folder)
    locked = ("--constraint", ROOT / "requirements.lock", "--no-verify-hashes")
    uv("pip", "install", "--python", folder, *flags, *locked, what)
    return folder / "bin/referee"


def install_with_conda(what, folder, *packages):
    """Into a new environment of conda-forge's packages, which it keeps. Returns its `referee`."""
    create = [need_program("micromamba"), "create", "--quiet", "--yes", "--prefix", folder]
    subprocess.run([*create, "--override-channels", "-c", "conda-forge", *packages], check=True)
    uv("pip", "install", "--python", folder / "bin/python", *FOR_ANOTHER_USER, what)
    return folder / "bin/referee"
