"""The folder of --logs. A log may be any text, so a receipt in the cache says which are ours."""

import hashlib
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from referee.cli.output.terminal import remark
from referee.match.bot_seat import Usage
from referee_sandbox.cache import Cache

_LONGEST_NAME = 120


def log_file(folder: Path, name: str) -> Path:
    bot, _, parameters = name.rpartition(":")
    if bot and "=" in parameters:  # Windows allows no colon, and a value may have a slash
        name = f"{bot},{parameters.replace('/', '~')}"
        if len(name.encode()) > _LONGEST_NAME:
            start = name.encode()[:_LONGEST_NAME].decode(errors="ignore")
            name = f"{start}~{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return folder / f"{name}.log"


def _receipt(log: Path) -> Path:
    """Where the digest of the log that we last wrote there is noted."""
    (folder := Cache().folder / "logs").mkdir(exist_ok=True)
    return folder / hashlib.sha256(bytes(log.resolve())).hexdigest()


def is_someone_elses(log: Path) -> bool:
    if not (log.is_file() and (content := log.read_bytes())):
        return False
    receipt = _receipt(log)
    return not (receipt.exists() and receipt.read_bytes() == hashlib.sha256(content).digest())


def write_logs(folder: Path | None, usage: Mapping[str, Usage]) -> None:
    if not folder:
        return
    for name, each in usage.items():
        log = log_file(folder, name)
        if is_someone_elses(log):
            spare_names = (Path(f"{log}.{number}") for number in count(1))
            kept = log.rename(next(path for path in spare_names if not path.exists()))
            remark(f"{log} may not have been Referee's, so it is kept as {kept}.")
        if content := each.log.text().encode():
            _receipt(log).write_bytes(hashlib.sha256(content).digest())
        log.write_bytes(content)
