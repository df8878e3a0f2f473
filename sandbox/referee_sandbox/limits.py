"""Every limit on a bot but its clock. docs/bots.md lists them for authors."""

from typing import NamedTuple

UPLOAD_MB = 200
UNPACKED_MB = 500
MOST_FILES = 10_000
DEEPEST_FOLDER = 32

BUILD_SECONDS = 180
BUILD_OUTPUT_MB = 16

SHARED_MEMORY_MB = 16
OPEN_FILES = 256
STACK_MB = 256


class Limits(NamedTuple):
    """Limits on all of a program's processes together. Threads count as processes."""

    memory_mb: int = 512
    processes: int = 64
    scratch_mb: int = 64


BUILD_LIMITS = Limits(memory_mb=2048, processes=256, scratch_mb=1024)
