import json
import posixpath
import shlex
from contextlib import suppress

from referee_sandbox.intake.languages.base import Language, Way, quoted
from referee_sandbox.intake.project import File, Project

_TYPESCRIPT = "node_modules/typescript/bin/tsc"


def _commands_in(project: Project, manifest: File) -> list[list[str]]:
    """The command for each program that a package.json names, the likeliest first."""
    commands = []
    with suppress(ValueError, AttributeError, TypeError, RecursionError):  # it may hold anything
        package = json.loads(project.text(manifest))
        start = shlex.split(package.get("scripts", {}).get("start", "").rpartition("&&")[2])
        if "node" in start:
            variables = [word for word in start[: start.index("node")] if "=" in word]
            prefix = ["env", *variables] if variables else []
            commands.append(prefix + start[start.index("node") :])
        programs = package.get("bin", {})
        named = [programs] if isinstance(programs, str) else list(programs.values())
        commands += [
            ["node", name] for name in (*named, package.get("main")) if isinstance(name, str)
        ]
    return commands


def _starts(project: Project, manifest: File) -> dict[File, list[str]]:
    """The first of those that leads to a file, with that file's path from the top folder."""
    for words in _commands_in(project, manifest):
        for place, word in list(enumerate(words))[words.index("node") + 1 :]:
            for ending in ("", ".js", "/index.js"):
                file = File(posixpath.normpath(manifest.parent / f"{word}{ending}"))
                if file in project and file.suffix in JAVASCRIPT.suffixes:
                    return {file: [*words[:place], f"./{file}", *words[place + 1 :]]}
    return {}


def _ways(project: Project, program: File) -> list[Way]:
    manifest = project.above(program, "package.json")
    if not manifest:
        return [Way(None, f"node {quoted([program])}")]
    run = shlex.join(_starts(project, manifest).get(program, ["node", f"./{program}"]))
    compiler = manifest.parent / _TYPESCRIPT
    if compiler in project and manifest.with_name("tsconfig.json") in project:
        return [Way(f"node {quoted([compiler])} -p {quoted([manifest.parent])}", run)]
    return [Way(None, run)]


JAVASCRIPT = Language(
    name="javascript",
    title="JavaScript",
    suffixes=(".js", ".mjs", ".cjs"),
    tools=("node",),
    package="nodejs",
    ways=_ways,
    reads_input=r"\bstdin\b|\bread(File)?Sync\(0",
    manifests=("package.json",),
    named_by=lambda project, manifest: list(_starts(project, manifest)),
    ask_home=("-p", "require('path').resolve(process.execPath, '../..')"),
)
