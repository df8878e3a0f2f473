from referee_sandbox.intake.languages.base import Language

JAVASCRIPT = Language(
    name="javascript",
    title="JavaScript",
    suffixes=(".js", ".mjs", ".cjs"),
    tools=("node",),
    package="nodejs",
    commands=lambda project: (None, f"node {project.main}"),
    ask_home=("-p", "require('path').resolve(process.execPath, '../..')"),
)
