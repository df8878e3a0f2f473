"""A container for each program, by the direct route if that works here, or else by the relayed."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from socket import socket

import docker.errors
from docker.types import Mount

from referee.basics.errors import HostError
from referee.basics.units import MB
from referee_sandbox.backends.base import (
    BOT_FOLDER,
    CONTEST_PACKAGES_FOLDER,
    LIBRARY_FOLDER,
    SYSTEM_PATH,
    Program,
    Sandbox,
    Unavailable,
)
from referee_sandbox.backends.docker import binds, wire
from referee_sandbox.backends.docker.container import AGENT_BYTES, Container
from referee_sandbox.backends.docker.direct import DirectProcess
from referee_sandbox.backends.docker.engine import connect
from referee_sandbox.backends.docker.image import ensure_image
from referee_sandbox.backends.docker.relayed import RelayedProcess
from referee_sandbox.backends.docker.standby import Outfit, Standby
from referee_sandbox.backends.docker.volumes import Volumes, clear_abandoned_volumes
from referee_sandbox.backends.docker.yard import ContainerYard, clear_abandoned_containers
from referee_sandbox.backends.host_provisions import in_the_image
from referee_sandbox.limits import SHARED_MEMORY_MB, Limits
from referee_sandbox.owner import owned_name
from referee_sandbox.running.process import Process

_KEPT_VOLUMES = 32


def _outfit(program: Program, limits: Limits) -> Outfit:
    return Outfit(program.folder, program.library, program.packages, limits)


class Docker(Sandbox):
    name = "docker"
    is_slow_to_launch = True
    has_own_python = True

    def open(self) -> None:
        self._api = connect()
        self.is_direct = binds.may_be_near(self._api)
        """Whether to take the direct route. It stays so unless that fails before it has worked."""
        self._has_been_direct = False
        try:
            clear_abandoned_containers(self._api)
            clear_abandoned_volumes(self._api)
            with self.cache.lock("image"):
                self._image = ensure_image(self._api, self.say)
            self._paths = binds.engines_paths(self._api) if self.is_direct else {}
        except (docker.errors.DockerException, OSError) as error:
            raise Unavailable("Its engine could not be used:", str(error)) from error
        self._yard = ContainerYard(self._api, self._image)
        self._volumes = Volumes(self._api, self._yard, self.cache)
        self._standby = Standby(self._start)

    def enforcement(self) -> dict[str, str]:
        return {
            "network, files": "a read-only container with no network or capabilities, and seccomp",
            "scratch space": "a sized tmpfs",
            "memory": "the container's cgroup",
            "processes": "the container's cgroup",
            "time": "the cgroup's CPU time and sampled sleep, measured inside the container",
            "turns": "direct" if self.is_direct else "relayed by the engine, which is slower",
        }

    def fingerprint(self, program: Program) -> str:
        return self._image

    def taking_turns(self) -> AbstractContextManager[None]:
        return super().taking_turns() if self.is_direct else nullcontext()

    def require_sound_files(self, program: Program) -> None:
        super().require_sound_files(program)
        copied = None if self.is_direct else program.packages
        if copied and not self._volumes.find_shared(copied):
            raise HostError("Docker's volume of Python packages was removed while it was needed.")

    def expect(self, now: Sequence[Program], limits: Limits, later: Sequence[Program] = ()) -> None:
        self._standby.expect(
            [_outfit(program, limits) for program in now],
            [_outfit(program, limits) for program in later],
        )

    def _launch(self, program: Program, limits: Limits) -> Process:
        self._yard.report_failure()
        variables = program.variables(limits, [SYSTEM_PATH], find=in_the_image)
        variables["PYTHONPATH"] = program.python_path
        container = self._standby.take(_outfit(program, limits))
        route = DirectProcess if container.is_direct else RelayedProcess
        try:
            return route(container, program.command, variables)
        except BaseException:
            container.close()
            raise

    def _start(self, outfit: Outfit) -> Container:
        if self._has_been_direct:
            return self._start_direct(outfit)
        if self.is_direct:
            with suppress(OSError):  # the engine can't mount our folders, or the door is shut
                return self._start_direct(outfit)
        container = self._start_relayed(outfit)
        self.is_direct = self._has_been_direct  # another thread may have got through meanwhile
        return container

    def _start_direct(self, outfit: Outfit) -> Container:
        with binds.open_door(self.cache) as (door_folder, door):
            folders = {
                BOT_FOLDER: outfit.folder,
                LIBRARY_FOLDER: outfit.library,
                CONTEST_PACKAGES_FOLDER: outfit.packages,
                wire.DOOR_FOLDER: door_folder,
            }
            mounts = [binds.bind(at, each, self._paths) for at, each in folders.items() if each]
            container = self._start_with(mounts, outfit.limits, door)
        if not container.is_direct:
            container.close()
            raise ConnectionError("its agent could not reach the referee")
        self.is_direct = self._has_been_direct = True
        return container

    def _start_relayed(self, outfit: Outfit) -> Container:
        volumes = {BOT_FOLDER: self._volumes.own(outfit.folder)}
        if outfit.library:
            volumes[LIBRARY_FOLDER] = self._volumes.own(outfit.library)
        if outfit.packages:
            volumes[CONTEST_PACKAGES_FOLDER] = self._volumes.shared(outfit.packages)
        mounts = [Mount(at, name, read_only=True, no_copy=True) for at, name in volumes.items()]
        return self._start_with(mounts, outfit.limits)

    def _start_with(
        self, mounts: list[Mount], limits: Limits, door: socket | None = None
    ) -> Container:
        name = owned_name()
        memory = limits.memory_mb * MB + AGENT_BYTES
        with ExitStack() as undo:
            undo.callback(self._yard.remove_soon, name)
            self._yard.create(
                name,
                mounts=mounts,
                mem_limit=memory,
                memswap_limit=memory,
                pids_limit=limits.processes + 1,
                shm_size=SHARED_MEMORY_MB * MB,
                tmpfs={"/tmp": f"exec,mode=1777,size={limits.scratch_mb}m"},
            )
            container = Container(self._api, name, undo)
            container.start(door)
            return container

    def release_idle(self) -> None:
        self._volumes.release(keep=_KEPT_VOLUMES)

    def close(self) -> None:
        self._standby.close()
        self._yard.close()
        self._volumes.release(keep=0)
        self._api.close()
        self._yard.report_failure()
