from referee_sandbox.intake.languages.base import Language, Way, quoted

SHELL = Language(
    name="shell",
    title="Shell",
    suffixes=(".sh", ".bash"),
    tools=("bash",),
    package="bash",
    ways=lambda _, program: [Way(None, f"bash {quoted([program])}")],
    reads_input=r"\bread\b",
)
