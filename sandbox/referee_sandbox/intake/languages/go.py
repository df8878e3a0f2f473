import shlex

from referee_sandbox.intake.languages.base import OUTPUT, Commands, Language, Project, quoted


def _commands(project: Project) -> Commands:
    package = project.entry.parent
    if (project.folder / "go.mod").exists():
        target = shlex.quote(f"./{package}")
    else:
        beside = (file for file in project.sources() if file.parent == package)
        target = quoted(file for file in beside if not file.stem.endswith("_test"))
    return f"go build -p 4 -o {OUTPUT} {target}", OUTPUT


GO = Language(
    name="go",
    title="Go",
    suffixes=(".go",),
    tools=("go",),
    package="golang-go",
    commands=_commands,
    main=r"\bfunc\s+main\s*\(",
    ask_home=("env", "GOROOT"),
    parts=("pkg", "src", "VERSION", "go.env"),
    # Go starts a thread for each core, which on a large host would pass the limit.
    environment={"GOMAXPROCS": "2", "GOTOOLCHAIN": "local", "GOPROXY": "off", "CGO_ENABLED": "0"},
)
