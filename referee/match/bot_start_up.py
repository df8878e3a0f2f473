"""Every Python bot runs this first, as `sitecustomize`. It is never imported here."""

import os
import sys
from types import TracebackType

# Unbuffered, `print` would write a reply and its newline apart, and wake the referee twice.
sys.stdout.reconfigure(write_through=False, line_buffering=True)  # type: ignore[union-attr]


def _name_what_is_here(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    sys.__excepthook__(kind, error, trace)
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        print(
            f"`{error.name}` is neither among the bot's files nor among the Python packages here,"
            f" which are {os.environ.get('REFEREE_PACKAGES', 'numpy')}.",
            file=sys.stderr,
        )


sys.excepthook = _name_what_is_here

# In a rehearsal for a contest, what else is installed on this machine must not help the bot.
if os.environ.get("REFEREE_ONLY_THOSE_PACKAGES"):
    from importlib.machinery import ModuleSpec, PathFinder

    _hidden = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    sys.path[:] = [path for path in sys.path if path not in _hidden]

    class _NumpyFinder:
        @staticmethod
        def find_spec(name: str, *_: object) -> ModuleSpec | None:
            return PathFinder.find_spec(name, _hidden) if name == "numpy" else None

    sys.meta_path.append(_NumpyFinder)
