"""What Windows does in another way than Linux and macOS. Both modules have the same names."""

import sys

if sys.platform == "win32":
    from referee.basics.system import windows as system
else:
    from referee.basics.system import posix as system

__all__ = ["system"]
