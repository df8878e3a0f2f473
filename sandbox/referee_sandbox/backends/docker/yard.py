"""Makes confined containers, and removes them in the background."""

import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import docker
import docker.errors
from docker.types import LogConfig

from referee.basics.errors import HostError
from referee_sandbox.owner import is_abandoned

LABEL = "referee.made-at"
_STALE_SECONDS = 3600
"""When what was made in another container or on another host, and is idle, may be removed."""


def new_labels() -> dict[str, str]:
    return {LABEL: str(time.time())}


def age(labels: Mapping[str, str]) -> float:
    return time.time() - float(labels[LABEL])


def is_stale(name: str, labels: Mapping[str, str]) -> bool:
    return is_abandoned(name, if_unknown=age(labels) > _STALE_SECONDS)


def clear_abandoned_containers(api: docker.APIClient) -> None:
    for container in api.containers(all=True, filters={"label": LABEL}):
        name = container["Names"][0].lstrip("/") if container["Names"] else ""
        is_idle = container["State"] != "running"
        if is_abandoned(name) or (is_idle and is_stale(name, container["Labels"])):
            with suppress(docker.errors.APIError):  # another referee is doing the same
                api.remove_container(name, force=True)


class ContainerYard:
    def __init__(self, api: docker.APIClient, image: str) -> None:
        self._api = api
        self._image = image
        self._remover = ThreadPoolExecutor(4)
        self._failure: OSError | None = None

    def create(self, name: str, **host: Any) -> None:
        self._api.create_container(
            self._image,
            name=name,
            labels=new_labels(),
            hostname="sandbox",
            user="65534:65534",
            stdin_open=True,
            use_config_proxy=False,
            # It still gets an empty network of its own, but the engine doesn't start a helper to
            # set that up, which takes longer than all the rest.
            network_disabled=True,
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

    def remove(self, name: str) -> None:
        try:
            with suppress(docker.errors.NotFound):
                self._api.remove_container(name, force=True)
        except OSError as error:
            self._failure = error

    def remove_soon(self, name: str) -> None:
        self._remover.submit(self.remove, name)

    def report_failure(self) -> None:
        """Raises HostError, once, if a removal has failed."""
        if failure := self._failure:
            self._failure = None
            raise HostError(f"Docker could not remove a container: {failure}") from failure

    def close(self) -> None:
        self._remover.shutdown()
