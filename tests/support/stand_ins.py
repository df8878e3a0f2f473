"""Images built from Debian's packages, in place of those on a public registry.

Run as a module, it builds them all, so that CI can do that beside the other tests.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from referee_sandbox.backends import open_sandbox
from referee_sandbox.cache import Cache
from tests.support import need, need_program

BASE = "referee-test-base:trixie"
BUILD_SETTINGS = {"REFEREE_SANDBOX_BASE": BASE, "REFEREE_BUILD_NETWORK": "host"}
_RECIPES = Path(__file__).with_name("images")
_CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")


def _succeeds(*command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@contextmanager
def _alone():
    with Path(tempfile.gettempdir(), f"referee-stand-ins-{os.getuid()}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@cache
def base_image():
    need(_succeeds(need_program("docker"), "info"), "a Docker engine")
    with _alone():
        if not _succeeds("docker", "image", "inspect", BASE):
            need(os.geteuid() == 0, "root, to build a base image with debootstrap")
            need_program("debootstrap")
            with tempfile.TemporaryDirectory() as folder:
                command = ["bash", _RECIPES / "base.sh", f"{folder}/root", BASE]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return BASE


@cache
def sandbox_settings():
    """The environment for the Docker back end, once the product has built its image."""
    base_image()
    os.environ.update(BUILD_SETTINGS)
    with _alone(), tempfile.TemporaryDirectory() as folder:
        open_sandbox("docker", Cache(Path(folder))).close()
    return BUILD_SETTINGS


@cache
def image(target):
    """python, postgres, postgres-18 or redis."""
    base_image()
    recipe = b"".join(path.read_bytes() for path in sorted(_RECIPES.iterdir()))
    tag = f"referee-test-{target}:{hashlib.sha256(recipe).hexdigest()[:12]}"
    with _alone(), tempfile.TemporaryDirectory() as folder:
        if not _succeeds("docker", "image", "inspect", tag):
            shutil.copytree(_RECIPES, folder, dirs_exist_ok=True)
            shutil.copyfile(_CERTIFICATES, Path(folder, "certificates.crt"))
            command = ["docker", "build", "--network=host", f"--target={target}", f"--tag={tag}"]
            subprocess.run([*command, "--quiet", f"--build-arg=BASE={BASE}", folder], check=True)
    return tag


if __name__ == "__main__":
    sandbox_settings()
    for name in ("python", "postgres", "postgres-18", "redis"):
        image(name)
