"""The sandbox that this host's workers use, and the proof that it holds."""

import logging
from pathlib import Path

from referee.basics.errors import HostError
from referee_sandbox.backends import Sandbox, open_sandbox
from referee_sandbox.backends.self_check import breaches
from referee_sandbox.backends.versions import survey
from referee_sandbox.running import inheritance
from referee_server.services.operations.founding import cache_of
from referee_server.settings import Settings

log = logging.getLogger(__name__)


def confined_sandbox(settings: Settings, name: str | None = None) -> Sandbox:
    secrets = [settings.data, Path.cwd()]
    return open_sandbox(name or settings.confined_sandbox, cache_of(settings), secrets, log.info)


def prove_confinement(settings: Settings) -> str:
    """The name of a sandbox that has just held a probe to every limit."""
    with confined_sandbox(settings) as sandbox:
        if sandbox.name == "bubblewrap" and (shortfall := inheritance.shortfall()):
            raise HostError(shortfall)  # this worker would disagree with the others
        if found := breaches(sandbox):
            raise HostError(f"The {sandbox.name} sandbox fails its check. {' '.join(found)}")
        return sandbox.name


def language_versions(settings: Settings, name: str) -> dict[str, str]:
    with confined_sandbox(settings, name) as sandbox:
        return survey(sandbox).versions
