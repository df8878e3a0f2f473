"""Copies of our folders, for an engine that can't see them."""

import tarfile
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import docker
import docker.errors
from docker.types import Mount

from referee.basics.units import DAY
from referee_sandbox.backends.base import BOT_FOLDER
from referee_sandbox.backends.docker.yard import LABEL, ContainerYard, age, is_stale, new_labels
from referee_sandbox.cache import Cache
from referee_sandbox.owner import owned_name

SHARED = "referee.stands-for"
"""The label of an empty volume, which names a full one that is whole and for all to use."""
_SHARED_SECONDS = 7 * DAY


def clear_abandoned_volumes(api: docker.APIClient) -> None:
    volumes = api.volumes(filters={"label": LABEL})["Volumes"] or []
    signs = [volume for volume in volumes if SHARED in volume["Labels"]]
    shared = {name for sign in signs for name in (sign["Name"], sign["Labels"][SHARED])}
    for volume in volumes:
        if volume["Name"] not in shared and is_stale(volume["Name"], volume["Labels"]):
            with suppress(docker.errors.APIError):  # it is in use, or another referee was quicker
                api.remove_volume(volume["Name"])
    for sign in signs:
        if age(sign["Labels"]) > _SHARED_SECONDS:
            with suppress(docker.errors.APIError):  # while it is in use, its sign stays too
                with suppress(docker.errors.NotFound):
                    api.remove_volume(sign["Labels"][SHARED])
                api.remove_volume(sign["Name"])


def _sign_for(packages: Path) -> str:
    """Named after their entry in the cache, which is the same wherever the packages are."""
    return f"referee-{packages.parent.name}"


class Volumes:
    def __init__(self, api: docker.APIClient, yard: ContainerYard, cache: Cache) -> None:
        self._api = api
        self._yard = yard
        self._cache = cache
        self._own: dict[Path, str] = {}
        self._lock = threading.Lock()  # containers are started side by side

    def own(self, folder: Path) -> str:
        with self._lock:
            if name := self._own.pop(folder, None):
                self._own[folder] = name  # the latest used come last
                if self._labels_of(name):
                    return name
            name = self._own[folder] = self._filled(folder)
            return name

    def shared(self, folder: Path) -> str:
        """Packages can run to gigabytes, so their volume outlasts this process and serves all."""
        if name := self.find_shared(folder):
            return name
        with self._lock, self._cache.lock("volume"):
            if not (name := self.find_shared(folder)):
                name = self._filled(folder)
                with suppress(docker.errors.NotFound):
                    self._api.remove_volume(_sign_for(folder))
                self._api.create_volume(_sign_for(folder), labels=new_labels() | {SHARED: name})
        return name

    def find_shared(self, folder: Path) -> str | None:
        name = self._labels_of(_sign_for(folder)).get(SHARED)
        return name if name and self._labels_of(name) else None

    def _labels_of(self, volume: str) -> dict[str, str]:
        """It has none if it is gone, or if the engine has made an empty one in its place."""
        with suppress(docker.errors.NotFound):
            return self._api.inspect_volume(volume)["Labels"] or {}
        return {}

    def _filled(self, folder: Path) -> str:
        name = owned_name()
        carrier = owned_name()
        self._api.create_volume(name, labels=new_labels())
        with ExitStack() as undo, tempfile.TemporaryFile(dir=self._cache.folder) as packed:
            undo.callback(self._api.remove_volume, name)
            with tarfile.open(fileobj=packed, mode="w") as archive:
                archive.add(folder, ".")
            packed.seek(0)
            try:
                self._yard.create(carrier, mounts=[Mount(BOT_FOLDER, name)])
                self._api.put_archive(carrier, BOT_FOLDER, packed)
            finally:
                self._yard.remove(carrier)
            undo.pop_all()
        return name

    def release(self, keep: int) -> None:
        """Removes all but the latest used. One whose container is still there is tried again."""
        with self._lock:
            for folder in list(self._own)[: max(0, len(self._own) - keep)]:
                with suppress(OSError):
                    with suppress(docker.errors.NotFound):
                        self._api.remove_volume(self._own[folder])
                    del self._own[folder]
