"""What Referee provides beside the compilers, so that each language can read JSON.

sandbox/Dockerfile installs the same, and docs/libraries.md lists them.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from referee_sandbox.intake.languages.c_suffixes import SOURCES_AND_HEADERS
from referee_sandbox.intake.project import Project


class Provision(NamedTuple):
    name: str
    language: str
    """The language whose starter uses it."""
    packages: Mapping[str, str]
    """What each package manager calls it."""
    places: tuple[str, ...]
    """Patterns for where it may be, below a folder such as /usr. The first is Debian's."""
    other_way: str
    """How to do without a package manager."""
    holds: tuple[str, ...] = ()
    """Patterns for what must be inside its place."""
    variable: str = ""
    """Tells a bot's commands the place."""
    suffixes: tuple[str, ...] = ()
    use: str = ""
    """A pattern for its use in a file with one of those suffixes."""
    own_copy: str = ""
    """A pattern for the path of a bot's own copy."""

    def is_wanted_by(self, project: Project) -> bool:
        if any(re.search(self.own_copy, str(file)) for file in project.files):
            return False
        own = (file for file in project.ending_in(*self.suffixes) if file not in project.set_aside)
        return any(re.search(self.use, project.code(file)) for file in own)


CJSON = Provision(
    name="cJSON",
    language="c",
    packages={"apt-get": "libcjson-dev", "dnf": "cjson-devel", "pacman": "cjson", "brew": "cjson"},
    places=("include/cjson",),
    other_way="Put its cJSON.h and cJSON.c in a folder named cjson, inside the bot's folder.",
    suffixes=SOURCES_AND_HEADERS,
    use=r'include\s{0,9}[<"]cjson/cJSON\.h',
    own_copy=r"(^|/)cjson/cJSON\.c$",
)
NLOHMANN_JSON = Provision(
    name="nlohmann/json",
    language="cpp",
    packages={
        "apt-get": "nlohmann-json3-dev",
        "dnf": "json-devel",
        "pacman": "nlohmann-json",
        "brew": "nlohmann-json",
    },
    places=("include/nlohmann",),
    other_way="Put its json.hpp in a folder named nlohmann, inside the bot's folder.",
    suffixes=SOURCES_AND_HEADERS,
    use=r'include\s{0,9}[<"]nlohmann/json\.hpp',
    own_copy=r"(^|/)nlohmann/json\.hpp$",
)
CARGO = Provision(
    name="Cargo",
    language="rust",
    packages=dict.fromkeys(("apt-get", "dnf"), "cargo"),
    places=("bin/cargo",),
    other_way="Install Rust with rustup.",
)
SERDE_JSON = Provision(
    name="serde_json",
    language="rust",
    packages={"apt-get": "librust-serde-json-dev librust-serde-derive-dev"},
    places=("share/cargo/registry",),
    other_way="Run `cargo vendor` in the bot's folder.",
    holds=("serde_json*", "serde_derive*"),
    variable="REFEREE_CRATES",
)
GSON = Provision(
    name="Gson",
    language="java",
    packages={"apt-get": "libgoogle-gson-java", "dnf": "google-gson"},
    places=("share/java/gson.jar", "share/java/google-gson/gson.jar", "share/java/gson-*.jar"),
    other_way="Put its jar, from Maven Central, in a folder named lib, inside the bot's folder.",
    variable="REFEREE_GSON",
    suffixes=(".java",),
    use=r"\bcom\.google\.gson\b",
    own_copy=r"(?i)gson[^/]*\.jar$|com/google/gson/",
)
JQ = Provision(
    name="jq",
    language="shell",
    packages=dict.fromkeys(("apt-get", "dnf", "pacman", "brew"), "jq"),
    places=("bin/jq",),
    other_way="Download it, and put it in /usr/local/bin or, on Windows, anywhere on PATH.",
    suffixes=(".sh", ".bash"),
    use=r"""\bjq [-.'"]""",
    own_copy=r"(^|/)jq$",
)
PROVISIONS = (CJSON, NLOHMANN_JSON, CARGO, SERDE_JSON, GSON, JQ)


def wanted_by(project: Project, *among: Provision) -> tuple[str, ...]:
    """The names of those that the project uses and has no copy of."""
    return tuple(each.name for each in among if each.use and each.is_wanted_by(project))
