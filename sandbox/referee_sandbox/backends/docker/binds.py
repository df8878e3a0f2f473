"""Our own folders, mounted in a container by an engine that runs on the same machine."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import docker
import docker.errors
from docker.types import Mount

from referee_sandbox.backends.docker import wire
from referee_sandbox.cache import Cache

_UNIX_SOCKET = "http+docker://localhost"  # the library's address for any engine that is on one


def may_be_near(api: docker.APIClient) -> bool:
    """Only a try can tell for sure, since a Unix socket may lead to a virtual machine."""
    is_wanted = not os.environ.get("REFEREE_DOCKER_RELAY")
    return is_wanted and sys.platform == "linux" and api.base_url == _UNIX_SOCKET


def engines_paths(api: docker.APIClient) -> dict[Path, Path]:
    """Where the engine finds our folders. Under Compose we are in one of its containers."""
    with suppress(docker.errors.NotFound):
        mounts = api.inspect_container(socket.gethostname())["Mounts"]
        return {Path(each["Destination"]): Path(each["Source"]) for each in mounts}
    return {Path("/"): Path("/")}


def bind(place: str, folder: Path, paths: dict[Path, Path]) -> Mount:
    for top in (folder, *folder.parents):
        if top in paths:
            source = paths[top] / folder.relative_to(top)
            return Mount(place, str(source), type="bind", read_only=True)
    raise FileNotFoundError(f"Docker's engine can't see {folder}.")


@contextmanager
def open_door(cache: Cache) -> Iterator[tuple[Path, socket.socket]]:
    """A folder for one container, with a socket in it. Both are gone before a program starts."""
    with cache.scratch() as folder, socket.socket(socket.AF_UNIX) as door:
        handle = os.open(folder, os.O_RDONLY)
        try:  # by a short name, since a socket's path may have only 107 characters
            door.bind(f"/proc/self/fd/{handle}/{wire.DOOR}")
        finally:
            os.close(handle)
        door.listen(1)
        door.setblocking(False)  # by the time we accept, the agent has said that it is there
        # The agent is another user. The folders above keep this machine's other users out.
        folder.chmod(0o755)
        (folder / wire.DOOR).chmod(0o666)
        yield folder, door
