"""Reaches the engine that the `docker` command would, with the same settings."""

import json
import os
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import docker
import docker.auth
import docker.errors
from docker.context import ContextAPI
from docker.context.config import get_current_context_name
from docker.credentials.errors import StoreError
from docker.utils.config import find_config_file, load_general_config

from referee_sandbox.backends.base import Unavailable

# The library doesn't check what it reads, so a file of the wrong shape raises any of these.
_MISREAD = (docker.errors.InvalidConfigFile, AttributeError, LookupError, TypeError, ValueError)


def _check_settings() -> None:
    try:
        load_general_config().get("proxies", {}).get("default", {}).get("httpProxy")
        docker.auth.load_config()
    except _MISREAD as error:
        problem = f"Its settings in {find_config_file()!s} are damaged."
        raise Unavailable(problem, "Mend that file, or move it away.") from error


def _chosen_engine() -> str | None:
    """What names an engine other than the usual one, if anything does."""
    if os.environ.get("DOCKER_HOST"):
        return "DOCKER_HOST"
    name = os.environ.get("DOCKER_CONTEXT") or get_current_context_name() or "default"
    remedy = "Choose another with `docker context use`, or in DOCKER_CONTEXT."
    try:
        context = ContextAPI.get_context(name)
    except Exception as error:  # the library raises this very class
        raise Unavailable(f"Its context `{name}` is damaged.", remedy) from error
    if not context:  # the library would take the usual engine without a word
        raise Unavailable(f"Its context `{name}` does not exist.", remedy)
    return None if name == "default" else f"the context `{name}`"


def connect() -> docker.APIClient:
    _check_settings()
    chosen = _chosen_engine()
    try:
        api = docker.from_env(timeout=300).api
        engine = api.info()
    except (docker.errors.DockerException, OSError, ValueError) as error:
        if "Permission denied" in str(error):
            remedy = "Run: sudo usermod -aG docker $USER, and log in again."
            raise Unavailable("You may not use its engine.", remedy) from error
        if chosen:
            remedy = f"Start that Docker engine, or choose another. ({error})"
            raise Unavailable(f"No engine answers where {chosen} points.", remedy) from error
        remedy = "Install and start Docker Desktop, or run: sudo apt-get install docker.io"
        raise Unavailable("No engine answers.", remedy) from error
    if not (engine.get("MemoryLimit") and engine.get("PidsLimit")):
        remedy = "Give it the memory and pids cgroup controllers."
        raise Unavailable("Its engine can't limit memory and processes.", remedy)
    return api


def drop_broken_credential_helpers(api: docker.APIClient, say: Callable[[str], None]) -> None:
    """Leaves out helpers that fail. A build asks them all, though it needs no password."""
    try:
        with warnings.catch_warnings(action="ignore"):
            docker.auth.load_config().get_all_credentials()
    except (StoreError, docker.errors.DockerException, *_MISREAD):
        say("One of Docker's credential helpers does not work, so the build uses none of them.")
        # With no entry at all, the library would read the usual file again.
        logins = load_general_config().get("auths") or {docker.auth.INDEX_URL: {}}
        with tempfile.TemporaryDirectory() as folder:
            settings = Path(folder, "config.json")
            settings.write_text(json.dumps({"auths": logins}))
            api.reload_config(str(settings))
