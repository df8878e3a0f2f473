"""Containers and their volumes."""

import tarfile
import tempfile
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

import docker.errors
from docker.types import LogConfig, Mount

from referee.basics.errors import HostError
from referee.basics.units import DAY, MB
from referee_sandbox.backends.base import (
    BOT_FOLDER,
    CONTEST_PACKAGES_FOLDER,
    LIBRARY_FOLDER,
    SYSTEM_PATH,
    Program,
    Sandbox,
    Unavailable,
)
from referee_sandbox.backends.docker.container import ContainerProcess
from referee_sandbox.backends.docker.engine import connect
from referee_sandbox.backends.docker.image import ensure_image
from referee_sandbox.backends.host_provisions import in_the_image
from referee_sandbox.limits import SHARED_MEMORY_MB, Limits
from referee_sandbox.owner import is_abandoned, owned_name
from referee_sandbox.running.process import Process

LABEL = "referee.made-at"
_AGENT_MB = 8
_KEPT_VOLUMES = 32
_STALE_SECONDS = 3600
"""When what was made in another container or on another host, and is idle, may be removed."""
SHARED = "referee.stands-for"
"""The label of an empty volume, which names a full one that is whole and for all to use."""
_SHARED_SECONDS = 7 * DAY


def _stale(name: str, labels: Mapping[str, str]) -> bool:
    return is_abandoned(name, if_unknown=time.time() - float(labels[LABEL]) > _STALE_SECONDS)


def _sign_for(packages: Path) -> str:
    """Named after their entry in the cache, which is the same wherever the packages are."""
    return f"referee-{packages.parent.name}"


class Docker(Sandbox):
    name = "docker"

    def open(self) -> None:
        self._volumes: dict[Path, str] = {}
        self._api = connect()
        try:
            self._clear_abandoned()
            with self.cache.lock("image"):
                self._image = ensure_image(self._api, self.say)
        except (docker.errors.DockerException, OSError) as error:
            raise Unavailable("Its engine could not be used:", str(error)) from error

    def _clear_abandoned(self) -> None:
        for container in self._api.containers(all=True, filters={"label": LABEL}):
            name = container["Names"][0].lstrip("/") if container["Names"] else ""
            is_idle = container["State"] != "running"
            if is_abandoned(name) or (is_idle and _stale(name, container["Labels"])):
                with suppress(docker.errors.APIError):  # another referee is doing the same
                    self._api.remove_container(name, force=True)
        volumes = self._api.volumes(filters={"label": LABEL})["Volumes"] or []
        signs = [volume for volume in volumes if SHARED in volume["Labels"]]
        shared = {name for sign in signs for name in (sign["Name"], sign["Labels"][SHARED])}
        for volume in volumes:
            if volume["Name"] not in shared and _stale(volume["Name"], volume["Labels"]):
                with suppress(docker.errors.APIError):  # that, or it is in use
                    self._api.remove_volume(volume["Name"])
        for sign in signs:
            if time.time() - float(sign["Labels"][LABEL]) > _SHARED_SECONDS:
                with suppress(docker.errors.APIError):  # while it is in use, its sign stays too
                    with suppress(docker.errors.NotFound):
                        self._api.remove_volume(sign["Labels"][SHARED])
                    self._api.remove_volume(sign["Name"])

    def enforcement(self) -> dict[str, str]:
        return {
            "network, files": "a read-only container with no network or capabilities, and seccomp",
            "scratch space": "a sized tmpfs",
            "memory": "the container's cgroup",
            "processes": "the container's cgroup",
            "time": "the cgroup's CPU time and sampled sleep, measured inside the container",
        }

    def fingerprint(self, program: Program) -> str:
        return self._image

    def taking_turns(self) -> AbstractContextManager[None]:
        return nullcontext()  # containers don't inherit our core

    def _create(self, undo: ExitStack, **host: Any) -> str:
        name = owned_name()
        undo.callback(self._remove, name)
        self._api.create_container(
            self._image,
            name=name,
            labels={LABEL: str(time.time())},
            hostname="sandbox",
            user="65534:65534",
            stdin_open=True,
            use_config_proxy=False,
            host_config=self._api.create_host_config(
                network_mode="none",
                read_only=True,
                cap_drop=["ALL"],
                init=False,
                security_opt=["no-new-privileges"],
                ipc_mode="private",
                # The default would write all of a bot's output to the host's disk.
                log_config=LogConfig(type="none"),
                **host,
            ),
        )
        return name

    def _remove(self, name: str) -> None:
        try:
            with suppress(docker.errors.NotFound):
                self._api.remove_container(name, force=True)
        except OSError as error:
            raise HostError(f"Docker could not remove a container: {error}") from error

    def _volume_of(self, folder: Path) -> str:
        """A volume with the folder's files. A bind mount would name a path on the engine's host."""
        if name := self._volumes.pop(folder, None):
            self._volumes[folder] = name  # the latest used come last
            with suppress(docker.errors.NotFound):
                self._api.inspect_volume(name)
                return name
        name = self._volumes[folder] = self._filled_volume(folder)
        return name

    def _labels_of(self, volume: str) -> dict[str, str]:
        """It has none if it is gone, or if the engine has made an empty one in its place."""
        with suppress(docker.errors.NotFound):
            return self._api.inspect_volume(volume)["Labels"] or {}
        return {}

    def _find_shared(self, folder: Path) -> str | None:
        name = self._labels_of(_sign_for(folder)).get(SHARED)
        return name if name and self._labels_of(name) else None

    def _shared_volume_of(self, folder: Path) -> str:
        """Packages can run to gigabytes, so their volume outlasts this process and serves all."""
        if name := self._find_shared(folder):
            return name
        with self.cache.lock("volume"):
            if not (name := self._find_shared(folder)):
                name = self._filled_volume(folder)
                with suppress(docker.errors.NotFound):
                    self._api.remove_volume(_sign_for(folder))
                labels = {SHARED: name, LABEL: str(time.time())}
                self._api.create_volume(_sign_for(folder), labels=labels)
        return name

    def require_sound_files(self, program: Program) -> None:
        super().require_sound_files(program)
        if program.packages and not self._find_shared(program.packages):
            raise HostError("Docker's volume of Python packages was removed while it was needed.")

    def _filled_volume(self, folder: Path) -> str:
        name = owned_name()
        self._api.create_volume(name, labels={LABEL: str(time.time())})
        with ExitStack() as undo, tempfile.TemporaryFile(dir=self.cache.folder) as packed:
            undo.callback(self._api.remove_volume, name)
            with tarfile.open(fileobj=packed, mode="w") as archive:
                archive.add(folder, ".")
            packed.seek(0)
            with ExitStack() as filling:
                carrier = self._create(filling, mounts=[Mount(BOT_FOLDER, name)])
                self._api.put_archive(carrier, BOT_FOLDER, packed)
            undo.pop_all()
        return name

    def _launch(self, program: Program, limits: Limits) -> Process:
        folders = {BOT_FOLDER: program.folder, LIBRARY_FOLDER: program.library}
        mounts = [
            Mount(place, self._volume_of(folder), read_only=True, no_copy=True)
            for place, folder in folders.items()
            if folder
        ]
        if program.packages:
            shared = self._shared_volume_of(program.packages)
            mounts.append(Mount(CONTEST_PACKAGES_FOLDER, shared, read_only=True, no_copy=True))
        memory = (limits.memory_mb + _AGENT_MB) * MB
        variables = program.variables(limits, [SYSTEM_PATH], find=in_the_image)
        variables["PYTHONPATH"] = program.python_path
        with ExitStack() as undo:
            name = self._create(
                undo,
                mounts=mounts,
                mem_limit=memory,
                memswap_limit=memory,
                pids_limit=limits.processes + 1,
                shm_size=SHARED_MEMORY_MB * MB,
                tmpfs={"/tmp": f"exec,mode=1777,size={limits.scratch_mb}m"},
            )
            return ContainerProcess(self._api, name, undo, program.command, variables)

    def release_idle(self, keep: int = _KEPT_VOLUMES) -> None:
        while len(self._volumes) > keep:
            with suppress(OSError):  # the next start clears it
                self._api.remove_volume(self._volumes.pop(next(iter(self._volumes))))

    def close(self) -> None:
        self.release_idle(keep=0)
        self._api.close()
