"""Compiles the Python that bots import, since they can't write bytecode themselves."""

import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from referee_sandbox.backends.base import Program, Sandbox
from referee_sandbox.backends.errands import run_errand

_COMPILE = """
import io, os, pathlib, py_compile, sys, warnings, zipfile
from importlib.util import cache_from_source

warnings.simplefilter("ignore")
made = os.path.join(os.environ["TMPDIR"], "made.pyc")
never_stale = py_compile.PycInvalidationMode.UNCHECKED_HASH
with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
    for path in pathlib.Path("sources").rglob("*.py"):
        name = str(path.relative_to("sources"))
        if py_compile.compile(str(path), made, name, quiet=2, invalidation_mode=never_stale):
            archive.write(made, cache_from_source(name))
with open(1, "wb") as output:
    output.write(packed.getbuffer())
"""


def add_bytecode(sandbox: Sandbox, folder: Path, tick: Callable[[], None]) -> None:
    """It is made in the sandbox, since only that version of Python can make its own."""
    with sandbox.cache.scratch() as scratch:
        for path in folder.rglob("*.py"):
            if path.is_file() and "tests" not in (name := path.relative_to(folder)).parts:
                copy = scratch / "errand/sources" / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        program = Program(scratch / "errand", "", ("python",))
        with (scratch / "bytecode.zip").open("w+b") as packed:
            run_errand(sandbox, program, _COMPILE, packed, tick)
            with zipfile.ZipFile(packed) as archive:
                archive.extractall(folder)
