"""The image that programs run in, built when it is first needed."""

import hashlib
import io
import os
import ssl
import tarfile
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path

import docker
import docker.errors
import urllib3.exceptions

from referee.basics.shipped import shipped
from referee.basics.text import printable
from referee_sandbox.backends.base import Unavailable
from referee_sandbox.backends.docker.engine import drop_broken_credential_helpers

_AGENT = """
    referee.basics.errors referee.basics.units referee_sandbox.limits
    referee_sandbox.running.inheritance referee_sandbox.running.meter referee_sandbox.running.piped
    referee_sandbox.running.process referee_sandbox.running.procfs referee_sandbox.running.stopwatch
    referee_sandbox.running.child referee_sandbox.backends.seccomp_rules
    referee_sandbox.backends.docker.agent referee_sandbox.backends.docker.wire
"""
"""The modules that run inside a container."""


def _sources() -> dict[str, bytes]:
    files = {"Dockerfile": shipped("sandbox/Dockerfile")}
    for module in _AGENT.split():
        spec = find_spec(module)
        assert spec and spec.origin
        files[f"agent/{module.replace('.', '/')}.py"] = Path(spec.origin)
    return {name: path.read_bytes() for name, path in files.items()}


def _packed(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def _base() -> str:
    return os.environ.get("REFEREE_SANDBOX_BASE", "")


def image_tag() -> str:
    digest = hashlib.sha256(_base().encode() + _packed(_sources())).hexdigest()
    return f"referee-sandbox:{digest[:12]}"


def find_image(api: docker.APIClient) -> str | None:
    """The id of the image for this release and base, or None if it is still to be built."""
    chosen = os.environ.get("REFEREE_SANDBOX_IMAGE")
    try:
        return str(api.inspect_image(chosen or image_tag())["Id"])
    except docker.errors.ImageNotFound as error:
        if chosen:
            problem = f"It has no image `{chosen}`, which REFEREE_SANDBOX_IMAGE names."
            raise Unavailable(problem, "Build or pull that image first.") from error
        return None
    except OSError as error:
        raise Unavailable("Its engine could not look for the image:", str(error)) from error


def ensure_image(api: docker.APIClient, say: Callable[[str], None]) -> str:
    if found := find_image(api):
        return found
    say("Building the sandbox's Docker image. This takes a few minutes, once.")
    drop_broken_credential_helpers(api, say)
    try:
        _build(api, say)
    except urllib3.exceptions.HTTPError as error:
        raise Unavailable("Its engine stopped while building the image.", "Try again.") from error
    return str(api.inspect_image(image_tag())["Id"])


def _build(api: docker.APIClient, say: Callable[[str], None]) -> None:
    trusted = ssl.get_default_verify_paths().cafile
    files = _sources() | {"host.crt": Path(trusted).read_bytes() if trusted else b""}
    steps = api.build(
        fileobj=io.BytesIO(_packed(files)),
        custom_context=True,
        tag=image_tag(),
        rm=True,
        forcerm=True,
        decode=True,
        buildargs={"BASE_IMAGE": _base()} if _base() else {},
        network_mode=os.environ.get("REFEREE_BUILD_NETWORK") or None,
    )
    recent: list[str] = []
    for step in steps:
        if "error" in step:
            problem = "\n".join(["Its image could not be built:", *recent, step["error"]])
            remedy = "\nCheck that it can reach Debian's image, Debian's packages and PyPI."
            raise Unavailable(problem, remedy)
        for line in filter(None, map(str.strip, printable(step.get("stream", "")).split("\n"))):
            recent = [*recent[-4:], line]
            if line.startswith(("Step", "Fetched", "Need to get", "Setting up")):
                say(f"  {line[:76]}")
