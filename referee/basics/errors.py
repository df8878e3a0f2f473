import errno

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
"""What an OSError has when the disk is full, or our share of it."""


class HostError(Exception):
    """This machine failed. It is never a bot's fault."""


class WrongSetUp(HostError):
    """This machine is not set up as it must be. The message says what to change."""


class NotInstalled(WrongSetUp):
    """This machine lacks something. The message says how to get it."""


class BadBot(Exception):
    """A bot can't be accepted. The message tells its author why."""


class BuildFailed(BadBot):
    def __init__(self, reason: str, output: str) -> None:
        super().__init__(f"{reason}\n{output}".rstrip())
        self.reason = reason
        self.output = output
