"""The running Referee, packed again as a wheel, so that entrants can install this very code.

A wheel of pure Python is a zip with a list of its files, so this needs no network and no build
tools, and is the same for a checkout, an installed copy and a container.
"""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from referee.basics.shipped import shipped
from referee.starters import STARTERS
from referee_server.services.operations.contest_setup import HOUSE_BOTS

_PACKAGES = ("referee", "referee_server", "referee_sandbox")
_SHIPPED = ("docs", *(f"sample_bots/{name}" for name in (*STARTERS, *HOUSE_BOTS)))
# Anyone may download the wheel, so whatever else has been left in a checkout stays out of it.
# That includes saved games, so the one such file of ours is named. A test compares this with
# what the build takes, which can't be asked here: an installed copy has no build rules.
_OUR_FILE = re.compile(
    r".*\.(py|mako|template|txt|html|css|js|svg|png|md|toml|[ch](pp)?|go|mod|java|rs|sh)"
    r"|house-games\.jsonl"
)
_STRAY_FOLDER = re.compile(r"\..*|referee-data|target|node_modules")
_WHEEL = "Wheel-Version: 1.0\nGenerator: referee\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _files_under(folder: Path, prefix: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_stray = any(map(_STRAY_FOLDER.fullmatch, name.parts))
        if _OUR_FILE.fullmatch(path.name) and not is_stray and path.is_file():
            yield f"{prefix}/{name.as_posix()}", path.read_bytes()


@cache
def _contents() -> dict[str, bytes]:
    contents = {"referee_data/sandbox/Dockerfile": shipped("sandbox/Dockerfile").read_bytes()}
    for package in _PACKAGES:
        contents.update(_files_under(Path(str(files(package))), package))
    for name in _SHIPPED:
        contents.update(_files_under(shipped(name), f"referee_data/{name}"))
    return contents


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n"


def _record(contents: dict[str, bytes]) -> str:
    return "".join(_record_line(name, content) for name, content in contents.items())


@cache
def _version() -> str:
    """It ends with a digest of the code, since pip keeps what it has if the version is the same."""
    release = distribution("referee").version.partition("+")[0]
    return f"{release}+g{hashlib.sha256(_record(_contents()).encode()).hexdigest()[:7]}"


def wheel_name() -> str:
    return f"referee-{_version()}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    installed = distribution("referee")
    about = {
        name: installed.read_text(name) or ""
        for name in ("METADATA", "entry_points.txt", "licenses/LICENSE")
    }
    about["METADATA"] = about["METADATA"].replace(
        f"\nVersion: {installed.version}\n", f"\nVersion: {_version()}\n", 1
    )
    about["WHEEL"] = _WHEEL
    folder = f"referee-{_version()}.dist-info"
    contents = _contents() | {f"{folder}/{name}": text.encode() for name, text in about.items()}
    contents[f"{folder}/RECORD"] = f"{_record(contents)}{folder}/RECORD,,\n".encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
