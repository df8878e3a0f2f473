import sys

from referee_sandbox.intake.languages.base import Commands, Language, Project


def _commands(project: Project) -> Commands:
    # With its folder on the path, a `random.py` that imports random would import itself.
    shadows = project.entry.stem in {*sys.stdlib_module_names, "numpy", "referee"}
    return None, f"python3 {'-P ' if shadows else ''}{project.main}"


PYTHON = Language(
    name="python",
    title="Python",
    suffixes=(".py", ".pyw"),
    tools=("python3",),
    package="python3",
    commands=_commands,
    environment={
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        # A set's order is otherwise new in each process, and with it many a bot's play.
        "PYTHONHASHSEED": "0",
        # numpy's idle threads spin, and the bot would pay for them.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
    },
)
