from referee_sandbox.intake.languages.base import Language

SHELL = Language(
    name="shell",
    title="Shell",
    suffixes=(".sh", ".bash"),
    tools=("bash",),
    package="bash",
    commands=lambda project: (None, f"bash {project.main}"),
)
