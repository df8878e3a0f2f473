import posixpath
import re
import shlex
import tomllib
from contextlib import suppress

from referee_sandbox.intake.languages.base import OUTPUT, Language, Way, quoted
from referee_sandbox.intake.languages.crates import CHECKSUMS, crates_for
from referee_sandbox.intake.project import File, Project

# Cargo wants even the crates that only tests use to be at hand.
_FOR_TESTS = re.compile(r"(?ms)^\[[^\]\n]{0,200}dev-dependencies[^\]\n]{0,200}\].*?(?=^\[|\Z)")


def _binaries(project: Project, manifest: File) -> tuple[dict[File, str], str | None]:
    """The name of each program of a package, and the one that `cargo run` would pick."""
    home = manifest.parent
    names = {}
    default = None
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):  # cargo says
        settings = tomllib.loads(project.text(manifest))
        names[home / "src/main.rs"] = str(settings["package"]["name"])
        default = settings["package"].get("default-run")
        for file in project.ending_in(".rs"):
            if file.parent == home / "src/bin":
                names[file] = file.stem
            elif file.name == "main.rs" and file.parent.parent == home / "src/bin":
                names[file] = file.parent.name
        for each in settings.get("bin", ()):
            if "path" in each:
                names[File(posixpath.normpath(home / each["path"]))] = str(each["name"])
    return names, default


def _named_by(project: Project, manifest: File) -> list[File]:
    names, default = _binaries(project, manifest)
    return [file for file, name in names.items() if default in (None, name)]


def _ways(project: Project, program: File) -> list[Way]:
    direct = Way(
        f"rustc -O --edition 2021 --crate-name bot -o {OUTPUT} {quoted([program])}", OUTPUT
    )
    manifest = project.above(program, "Cargo.toml")
    name = manifest and _binaries(project, manifest)[0].get(program)
    return [_cargo(project, manifest, name), direct] if manifest and name else [direct]


def _cargo(project: Project, manifest: File, name: str) -> Way:
    edits: dict[File, bytes | None] = {}
    manifests = {}
    for file in project.files:
        if file.name == CHECKSUMS:  # unpacking has mended line ends, and left files out
            checksum = re.search(r'"package": ?("\w+")', project.text(file))
            edits[file] = (
                f'{{"files": {{}}, "package": {checksum[1] if checksum else "null"}}}'.encode()
            )
        elif file in project.set_aside:
            continue
        elif file.name.startswith("rust-toolchain"):  # no other toolchain can be fetched
            edits[file] = None
        elif file.name == "Cargo.toml":
            manifests[file] = _FOR_TESTS.sub("", project.text(file))
            edits[file] = manifests[file].encode()
    crates = crates_for(project, manifest.parent, manifests)
    enter = f"cd {quoted([manifest.parent])} && " if manifest.parent.name else ""
    build = (
        f"{enter}cargo build -q --release --offline --target-dir {OUTPUT} --bin={shlex.quote(name)}"
    )
    return Way(build + crates.options, None, {**edits, **crates.edits}, "cargo", crates.provisions)


RUST = Language(
    name="rust",
    title="Rust",
    suffixes=(".rs",),
    tools=("rustc",),
    package="rustc",
    ways=_ways,
    main=r"\bfn\s+main\s*\(",
    reads_input=r"\bstdin\(",
    manifests=("Cargo.toml",),
    named_by=_named_by,
    ask_home=("--print", "sysroot"),
)
