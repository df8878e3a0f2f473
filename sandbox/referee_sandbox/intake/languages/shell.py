from referee_sandbox.intake.languages.base import Language, Way, quoted
from referee_sandbox.intake.languages.provisions import JQ, wanted_by
from referee_sandbox.intake.project import File, Project


def _ways(project: Project, program: File) -> list[Way]:
    return [Way(None, f"bash {quoted([program])}", provisions=wanted_by(project, JQ))]


SHELL = Language(
    name="shell",
    title="Shell",
    suffixes=(".sh", ".bash"),
    tools=("bash",),
    package="bash",
    ways=_ways,
    reads_input=r"\bread\b",
)
