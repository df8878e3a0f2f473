import re
import shlex

from referee_sandbox.intake.languages.base import OUTPUT, Language, Way, quoted
from referee_sandbox.intake.project import File, Project

# `go mod init` writes the author's own version, which an older Go refuses unread.
_RECENT_GO = re.compile(r"\bgo 1\.(2[1-9]|[3-9]\d)[\w.]*")
_RECENT_LINES = re.compile(r"(?m)^(toolchain|godebug) [^(\n]*$")
_OLDEST_WITH_NEW_LOOPS = 22


def _ways(project: Project, program: File) -> list[Way]:
    beside = [
        file
        for file in project.ending_in(".go")
        if file.parent == program.parent and not file.stem.endswith("_test")
    ]
    files = [file for file in beside if file == program or not GO.has_main(project, file)]
    module = project.above(program, "go.mod")
    if not module:
        return [Way(f"go build -p 4 -o {OUTPUT} {quoted(files)}", OUTPUT)]

    home = module.parent
    target = shlex.quote(f"./{program.parent.relative_to(home)}".removesuffix("/."))
    if files != beside:
        target = quoted(file.relative_to(home) for file in files)
    vendored = home / "vendor/modules.txt"
    edits: dict[File, bytes | None] = {
        file: _RECENT_GO.sub("go 1.21", _RECENT_LINES.sub("", project.text(file))).encode()
        for file in (module, vendored)
        if file in project and _RECENT_GO.search(project.text(file))
    }
    edits |= {file: None for file in project.files if file.name.endswith("_test.go")}
    version = _RECENT_GO.search(project.text(module))
    flags = "-p 4"
    if version and int(version[1]) >= _OLDEST_WITH_NEW_LOOPS:
        # An empty -lang is the compiler's own version, so lowering go.mod's takes nothing away.
        flags += f" -gcflags={'all' if vendored in project else './...'}=-lang="
    enter = f"cd {quoted([home])} && " if home.name else ""
    built = quoted([f"./{home / OUTPUT}"])
    return [Way(f"{enter}go build {flags} -o {OUTPUT} {target}", built, edits)]


GO = Language(
    name="go",
    title="Go",
    suffixes=(".go",),
    tools=("go",),
    package="golang-go",
    ways=_ways,
    main=r"\bfunc\s+main\s*\(",
    reads_input=r"\bos\.Stdin\b|\bfmt\.Scan",
    manifests=("go.mod",),
    ask_home=("env", "GOROOT"),
    parts=("pkg", "src", "VERSION", "go.env"),
    # Go starts a thread for each core, which on a large host would pass the limit.
    environment={"GOMAXPROCS": "2", "GOTOOLCHAIN": "local", "GOPROXY": "off", "CGO_ENABLED": "0"},
)
