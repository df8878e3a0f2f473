"""bubblewrap 0.4.1, as on RHEL 9, from Debian 11's package."""

import subprocess

from tests.support import need, need_program

_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"
_SOURCE = f"deb [signed-by={_KEYS}] http://deb.debian.org/debian bullseye main\n"


def fetch(folder):
    """Unpacks it in a new folder, with no change to the host's apt. Returns its `bin`."""
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "status").touch()
    (folder / "sources.list").write_text(_SOURCE)
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "/dev/null",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder,
    }
    apt = [need_program("apt-get"), *(f"-o{name}={value}" for name, value in settings.items())]
    for action in (["update"], ["download", "bubblewrap"]):
        subprocess.run([*apt, "-qq", *action], cwd=folder, check=False)
    packages = need(list(folder.glob("*.deb")), "Debian 11's bubblewrap package")
    subprocess.run(["dpkg", "--extract", packages[0], folder], check=True)
    return folder / "usr/bin"
