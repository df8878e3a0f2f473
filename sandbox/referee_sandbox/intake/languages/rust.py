from referee_sandbox.intake.languages.base import OUTPUT, Commands, Language, Project


def _commands(project: Project) -> Commands:
    return f"rustc -O --edition 2021 --crate-name bot -o {OUTPUT} {project.main}", OUTPUT


RUST = Language(
    name="rust",
    title="Rust",
    suffixes=(".rs",),
    tools=("rustc",),
    package="rustc",
    commands=_commands,
    main=r"\bfn\s+main\s*\(",
    ask_home=("--print", "sysroot"),
)
