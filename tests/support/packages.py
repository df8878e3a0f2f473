"""A package index in a folder, and bots that use packages."""

import io
import tarfile
import zipfile

from tests.support import SAMPLES

RANDOM = (SAMPLES / "random/main.py").read_text()


def bot_that(code):
    return f"{code}\n{RANDOM}"


class Index:
    def __init__(self, folder):
        self.folder = folder / "index"
        self.folder.mkdir()
        self.environment = {"UV_DEFAULT_INDEX": self.folder.as_uri(), "UV_FIND_LINKS": self.folder}

    def use(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, str(value))
        return self

    def add_wheel(self, name, version, code="", about="", files=()):
        record = f"{name}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{about}"
        files = dict(files) | {
            f"{name}/__init__.py": f"VERSION = {version!r}\n{code}",
            f"{record}/METADATA": metadata,
            f"{record}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{record}/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{record}/RECORD"))
        with zipfile.ZipFile(self.folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            for path, content in files.items():
                wheel.writestr(path, content)

    def add_source(self, name, version, setup):
        with tarfile.open(self.folder / f"{name}-{version}.tar.gz", "w:gz") as archive:
            entry = tarfile.TarInfo(f"{name}-{version}/setup.py")
            entry.size = len(setup)
            archive.addfile(entry, io.BytesIO(setup.encode()))
