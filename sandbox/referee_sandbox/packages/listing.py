"""Reads a list of packages as people type or paste it."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from referee.basics.text import printable, shortened

if TYPE_CHECKING:
    from packaging.requirements import Requirement

MOST_PACKAGES = 300
LONGEST_LIST = 50_000
OTHER_NAMES = {
    "pytorch": "torch",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python-headless",
    "pil": "pillow",
    "yaml": "pyyaml",
}
"""What people call a package, or import it as, and its name on PyPI."""

_BOUND = r"(?:===?|~=|!=|<=?|>=?) *[\w.*+!]+"
_BOUNDS = rf"{_BOUND}(?: *, *{_BOUND})*"
_END = r"(?=[ ,;]|$)"
_PACKAGE = re.compile(
    rf"""["']?(?P<name>[A-Za-z0-9][\w.-]*)(?P<extras>\ *\[[\w., -]*\])?
    (?:\ *(?P<bounds>(?-x:{_BOUNDS}|\({_BOUNDS}\)))|(?:\ *=\ *|\ +)v?(?P<version>\d+(?:\.\d+)*))?
    (?P<marker>\ *;[ (]*(?:python|sys|os|platform|implementation)_[a-z_]+\ *[=!<>~in].*)?
    ["']?{_END}""",
    re.VERBOSE | re.ASCII,
)
_BEFORE_THE_LIST = re.compile(r"^(?:[-*•] |(?:[!%]|python3? -m |uv )?pip3? install )", re.I)
_BETWEEN = re.compile(r"(?:[ ,;]|\band )*")
_PLACE = re.compile(r"[/\\@]|^[.~]|\.(?:whl|zip|tar\.gz|txt|toml)$", re.I)


class BadPackageList(ValueError):
    """The message names the part that is wrong."""


class Pinned(NamedTuple):
    """A list of packages, and what it has been resolved to."""

    listed: list[str]
    versions: dict[str, str]
    """Of the listed packages, and of all that they need."""


def canonical_name(name: str) -> str:
    from packaging.utils import canonicalize_name  # slow to load, and most bots need no package

    return canonicalize_name(name)


def read_packages(text: str) -> list[str]:
    """The requirements in pip's own spelling, sorted."""
    if len(text) > LONGEST_LIST:
        raise BadPackageList(f"A list of packages may have up to {LONGEST_LIST:,} characters.")
    found = {str(_allowed(each)) for line in lines_of(text) for each in requirements_in(line)}
    if len(found) > MOST_PACKAGES:
        raise BadPackageList(f"That is {len(found)} packages, and the limit is {MOST_PACKAGES}.")
    return sorted(found)


def lines_of(text: str) -> Iterator[str]:
    """Those that are not empty, without their comments, and with single spaces."""
    text = re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFKC", text))
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        if words := line.partition("#")[0].split():
            yield " ".join(words)


def requirement_of(text: str) -> "Requirement":
    from packaging.requirements import Requirement  # slow to load, and most bots need no package

    return Requirement(text)


def requirements_in(line: str) -> Iterator["Requirement"]:
    rest = _BEFORE_THE_LIST.sub("", line)
    while rest := _BETWEEN.sub("", rest, count=1):
        found = _PACKAGE.match(rest)
        if not found or _PLACE.search(found["name"]) or rest[found.end() :].startswith(" @"):
            raise BadPackageList(_why_not(rest))
        name = canonical_name(found["name"].rstrip("."))
        bounds = f"=={found['version']}.*" if found["version"] else found["bounds"]
        parts = (OTHER_NAMES.get(name, name), found["extras"], bounds, found["marker"])
        try:
            yield requirement_of("".join(filter(None, parts)))
        except (ValueError, RecursionError):
            raise BadPackageList(_why_not(rest)) from None
        rest = rest[found.end() :]


def _why_not(rest: str) -> str:
    word = re.split(r"(?<!@) (?!@)|,", rest)[0]
    shown = f"`{shortened(printable(word), 100)}`"
    example = "List packages by their names on PyPI, as in scipy or torch==2.5.1."
    if word.startswith("-"):
        return f"{shown} is one of pip's options, which can't be used here. {example}"
    if "://" in word:
        return f"{shown} is a web address, which can't be used here. {example}"
    if _PLACE.search(word):
        return f"{shown} is a file or a folder, which can't be used here. {example}"
    return f"{shown} can't be read as a package. {example}"


def _allowed(requirement: "Requirement") -> "Requirement":
    if requirement.name in (*sys.stdlib_module_names, "python", "referee"):
        raise BadPackageList(f"Every Python bot has `{requirement.name}` already. Leave it out.")
    return requirement
