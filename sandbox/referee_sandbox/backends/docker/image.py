"""The image that programs run in, built when it is first needed."""

import hashlib
import io
import os
import tarfile
from collections.abc import Callable
from pathlib import Path

import docker
import docker.errors

from referee_sandbox.errors import HostError
from referee_sandbox.shipped import shipped
from referee_sandbox.text import printable

_PACKAGE = Path(__file__).parents[2]
_AGENT = (
    "errors limits meter piped process procfs seccomp_rules stopwatch"
    " backends/docker/agent backends/docker/wire"
)


def _context() -> bytes:
    files = {"Dockerfile": shipped("sandbox/Dockerfile")}
    files |= {f"referee_sandbox/{name}.py": _PACKAGE / f"{name}.py" for name in _AGENT.split()}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, path in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content := path.read_bytes())
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def ensure_image(api: docker.APIClient, say: Callable[[str], None]) -> str:
    """The id of the image for this release and base."""
    if chosen := os.environ.get("REFEREE_SANDBOX_IMAGE"):
        return str(api.inspect_image(chosen)["Id"])
    base, context = os.environ.get("REFEREE_SANDBOX_BASE", ""), _context()
    tag = f"referee-sandbox:{hashlib.sha256(base.encode() + context).hexdigest()[:12]}"
    try:
        return str(api.inspect_image(tag)["Id"])
    except docker.errors.ImageNotFound:
        say("Building the sandbox's Docker image. This takes a few minutes, once.")
    steps = api.build(
        fileobj=io.BytesIO(context),
        custom_context=True,
        tag=tag,
        rm=True,
        forcerm=True,
        decode=True,
        buildargs={"BASE_IMAGE": base} if base else {},
        network_mode=os.environ.get("REFEREE_BUILD_NETWORK") or None,
    )
    recent: list[str] = []
    for step in steps:
        if "error" in step:
            raise HostError("\n".join(["Its image could not be built:", *recent, step["error"]]))
        for line in filter(None, map(str.strip, printable(step.get("stream", "")).split("\n"))):
            recent = [*recent[-4:], line]
            if line.startswith(("Step", "Fetched", "Need to get", "Setting up")):
                say(f"  {line[:76]}")
    return str(api.inspect_image(tag)["Id"])
