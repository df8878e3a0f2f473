"""Finds this host's copy of each library that Referee provides, and installs those it lacks."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import NotInstalled
from referee_sandbox.backends.toolchains import MissingToolchain, Toolchain, toolchains_for
from referee_sandbox.intake.languages.provisions import GSON, PROVISIONS, SERDE_JSON, Provision

INSTALL = "referee doctor --install"
_BY_NAME = {each.name: each for each in PROVISIONS}
_SYSTEM = (Path("/usr"), Path("/usr/local"))
"""Compilers look here by themselves, and every bot sees them."""
_MANAGERS = {
    "apt-get": "apt-get install -y --no-install-recommends",
    "dnf": "dnf install -y",
    "pacman": "pacman -S --noconfirm",
    "brew": "brew install",
}
_SERDE_MANIFEST = """
package = { name = "provided", version = "0.1.0", edition = "2021" }
lib.path = "unused.rs"
dependencies = { serde = { version = "1", features = ["derive"] }, serde_json = "1" }
"""


class MissingProvision(MissingToolchain):
    def __init__(self, provision: Provision) -> None:
        ways = [provision.other_way]
        if manager := _manager_of(provision):
            ways.insert(0, f"Run: {shlex.join(_install_command(manager, [provision]))}")
        elif _can_fetch(provision):
            ways.insert(0, f"Run: {INSTALL}")
        if sys.platform != "win32":
            ways.append("Use the Docker sandbox, which has it.")
        lack = f"The bot needs {provision.name}, which this machine lacks."
        others = "".join(f"\nOr {way[0].lower()}{way[1:]}" for way in ways[1:])
        NotInstalled.__init__(self, f"{lack} {ways[0]}{others}")


class Provided(NamedTuple):
    provision: Provision
    prefix: Path
    place: Path

    @property
    def paths(self) -> list[Path]:
        """What a bot must see for it to work."""
        return [self.place, *self.prefix.glob(f"lib/lib{self.place.name}.*")]

    @property
    def fingerprint(self) -> str:
        return f"{self.place} {self.place.stat().st_mtime_ns}"


def on_this_host(names: Iterable[str]) -> list[Provided]:
    """Raises MissingProvision if it lacks one."""
    found = []
    for name in names:
        provided = _find(_BY_NAME[name])
        if not provided:
            raise MissingProvision(_BY_NAME[name])
        found.append(provided)
    return found


def in_the_image(names: Iterable[str]) -> list[Provided]:
    usr = _SYSTEM[0]
    return [Provided(_BY_NAME[name], usr, usr / _BY_NAME[name].places[0]) for name in names]


def variables_for(provided: list[Provided]) -> dict[str, str]:
    """What leads a bot's commands to them."""
    variables = {each.provision.variable: str(each.place) for each in provided}
    variables.pop("", None)
    prefixes = [each.prefix for each in provided if each.place.parent.name == "include"]
    if prefixes := [each for each in dict.fromkeys(prefixes) if each != _SYSTEM[0]]:
        folders = {"CPATH": "include", "LIBRARY_PATH": "lib", "LD_LIBRARY_PATH": "lib"}
        for name, folder in (folders | {"CMAKE_PREFIX_PATH": ""}).items():
            variables[name] = os.pathsep.join(str(each / folder) for each in prefixes)
    return variables


def _toolchain_of(provision: Provision) -> Toolchain | None:
    try:
        return toolchains_for((provision.language,), and_any_other=False)[0]
    except MissingToolchain:
        return None


def _find(provision: Provision) -> Provided | None:
    kind, _, name = provision.places[0].partition("/")
    if kind == "bin" and sys.platform != "linux":  # where a bot that runs here has our PATH
        found = shutil.which(name)
        return Provided(provision, Path(found).parent, Path(found)) if found else None
    toolchain = _toolchain_of(provision)
    homes = [toolchain.program.parent.parent] if toolchain else []
    prefixes = [*_SYSTEM, *homes]
    if kind == "include" and homes and (homes[0] / "conda-meta").is_dir():
        prefixes = homes  # conda's compilers can't use the system's headers
    elif kind != "bin":
        prefixes += [Path("/opt/homebrew"), Path(sys.prefix)]
    for prefix in prefixes:
        for place in (path for pattern in provision.places for path in prefix.glob(pattern)):
            if all(any(place.glob(pattern)) for pattern in provision.holds):
                return Provided(provision, prefix, place)
    return None


def _manager_of(provision: Provision) -> str | None:
    """This machine's package manager, if that has the library."""
    manager = next(filter(shutil.which, _MANAGERS), None) if sys.platform != "win32" else None
    return manager if manager in provision.packages else None


def _install_command(manager: str, provisions: list[Provision]) -> list[str]:
    packages = " ".join(each.packages[manager] for each in provisions)
    return f"{'' if manager == 'brew' else 'sudo'} {_MANAGERS[manager]} {packages}".split()


def _can_fetch(provision: Provision) -> bool:
    tool = {SERDE_JSON.name: "cargo", GSON.name: "mvn"}.get(provision.name)
    return bool(tool and shutil.which(tool))


def lacking() -> list[Provision]:
    """Those that are missing, though their language is here."""
    return [each for each in PROVISIONS if _toolchain_of(each) and not _find(each)]


def install_lacking(say: Callable[[str], None]) -> None:
    """With the package manager where it can, and else into Referee's own environment."""

    def run(*command: str, folder: str | None = None) -> None:
        if command[0] == "sudo" and sys.platform != "win32" and os.geteuid() == 0:
            command = command[1:]
        say(f"Running: {shlex.join(command)}")
        if program := shutil.which(command[0]):
            subprocess.run([program, *command[1:]], cwd=folder, check=False)

    if missing := lacking():
        say(f"The starters need {', '.join(each.name for each in missing)}.")
    packaged = [each for each in missing if _manager_of(each)]
    if packaged and (manager := _manager_of(packaged[0])):
        if manager == "apt-get":
            run("sudo", "apt-get", "update", "-qq")
        run(*_install_command(manager, packaged))
    for provision in filter(_can_fetch, lacking()):
        place = Path(sys.prefix, provision.places[0])
        with tempfile.TemporaryDirectory() as folder:
            if provision is GSON:
                artifact = "-Dartifact=com.google.code.gson:gson:2.10.1"
                into = f"-DoutputDirectory={place.parent}"
                run("mvn", "-q", "dependency:copy", artifact, into, folder=folder)
            else:
                Path(folder, "Cargo.toml").write_text(_SERDE_MANIFEST, encoding="utf-8")
                run("cargo", "vendor", "--quiet", "--no-delete", str(place), folder=folder)
