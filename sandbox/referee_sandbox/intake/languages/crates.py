"""Where Cargo gets a project's crates, with no network: from the project, or from Referee."""

import re
import shlex
import tomllib
from contextlib import suppress
from typing import NamedTuple

from referee_sandbox.intake.languages.base import NO_EDITS, Edits
from referee_sandbox.intake.languages.provisions import CARGO, SERDE_JSON
from referee_sandbox.intake.project import File, Project

CHECKSUMS = ".cargo-checksum.json"
_PROVIDED = {"serde", "serde_json", "serde_derive"}
# `cargo add` asks for at least the newest version, and those that we provide are older.
_LEAST_VERSION = re.compile(
    r"""(?mx)((?: ^[ \t]*serde\w*(?:\.version)?[ \t]*=[ \t]*(?:\{[^}\n]{0,200}\bversion[ =]+)?
                | dependencies\.serde\w*\](?:\n(?!\[).*){0,9}?\nversion[ =]+ )
             ["'])[\^~=>]*1\.[\d.]+"""
)
# The name that `cargo vendor` suggests, so that this agrees with a config.toml that has it.
_SOURCE = "vendored-sources"
_REPLACE = shlex.quote(f'source.crates-io.replace-with="{_SOURCE}"')


class Crates(NamedTuple):
    options: str = ""
    """For `cargo build`."""
    edits: Edits = NO_EDITS
    provisions: tuple[str, ...] = ()


def crates_for(project: Project, home: File, manifests: dict[File, str]) -> Crates:
    """`home` is where Cargo will run, and `manifests` has the text of each Cargo.toml."""
    wanted = {name for text in manifests.values() for name in _from_a_registry(text)}
    if not wanted:
        return Crates()
    if vendored := [file.parent.parent for file in project.files if file.name == CHECKSUMS]:
        return Crates(_vendored(project, home, vendored[0]), provisions=(CARGO.name,))
    if not wanted <= _PROVIDED:  # a host may have more, but then they would work only there
        return Crates()
    edits: dict[File, bytes | None] = {}
    for file, text in manifests.items():
        edits[file] = _LEAST_VERSION.sub(r"\g<1>1", text).encode()
        if (lock := file.with_name("Cargo.lock")) in project:
            edits[lock] = None
    place = f"\"source.{_SOURCE}.directory='''${{{SERDE_JSON.variable}}}'''\""
    return Crates(f" --config {_REPLACE} --config {place}", edits, (CARGO.name, SERDE_JSON.name))


def _from_a_registry(manifest: str) -> set[str]:
    names = set()
    with suppress(ValueError, TypeError, AttributeError, RecursionError):  # cargo says
        settings = tomllib.loads(manifest)
        for table in (
            settings,
            settings.get("workspace", {}),
            *settings.get("target", {}).values(),
        ):
            listed = table.get("dependencies", {}) | table.get("build-dependencies", {})
            for name, how in listed.items():
                if isinstance(how, str) or not how.keys() & {"path", "workspace"}:
                    names.add(name)
    return names


def _vendored(project: Project, home: File, folder: File) -> str:
    settings = project.above(home / "Cargo.toml", ".cargo/config.toml", ".cargo/config")
    own = project.text(settings) if settings else ""
    if re.search(r"(?m)^directory\b", own) and _SOURCE not in own:
        return ""  # Cargo refuses two names for one folder
    relative = File(*[".."] * len(home.parts), folder)
    place = shlex.quote(f'source.{_SOURCE}.directory="{relative}"')
    return f" --config {_REPLACE} --config {place}"
