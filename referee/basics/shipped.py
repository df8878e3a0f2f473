"""Finds the files that come with Referee but lie outside its packages."""

from pathlib import Path


def shipped(name: str) -> Path:
    """A path from the top of the repository, whether this is a checkout or an installed wheel."""
    beside = Path(__file__).resolve().parents[2]
    installed = beside / "referee_data"
    return (installed if installed.is_dir() else beside) / name
