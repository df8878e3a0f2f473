import re

from referee_sandbox.intake.languages.base import Language, Way, quoted
from referee_sandbox.intake.languages.provisions import JQ, wanted_by
from referee_sandbox.intake.project import File, Project

_PYTHONPATH = re.compile(r"""\bPYTHONPATH=(?!\S*PYTHONPATH)(?:"[^"\n]*"|'[^'\n]*'|[^\s;&|"'])+""")


def keeping_our_libraries(commands: str) -> str:
    """A command that sets PYTHONPATH would hide the kit and the contest's packages."""
    return _PYTHONPATH.sub(r'\g<0>:"$PYTHONPATH"', commands)


def _ways(project: Project, program: File) -> list[Way]:
    mended = keeping_our_libraries(text := project.text(program))
    edits = {program: mended.encode()} if mended != text and not project.is_long(program) else {}
    return [Way(None, f"bash {quoted([program])}", edits, provisions=wanted_by(project, JQ))]


SHELL = Language(
    name="shell",
    title="Shell",
    suffixes=(".sh", ".bash"),
    tools=("bash",),
    package="bash",
    ways=_ways,
    reads_input=r"\bread\b",
)
