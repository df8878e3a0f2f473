"""What the host and the agent say to each other."""

import struct

REQUEST = struct.Struct("!cI")
"""What to do, and the length of the data that follows."""
LAUNCH, TALK, CLOSE_STDIN, ENDING = b"L", b"T", b"C", b"O"

ANSWER = struct.Struct("!IIqi")
"""The lengths of stdout and other output, which follow, and two numbers.

For TALK they are the time and the state, and for ENDING the peak memory and the status.
"""
STILL_RUNNING = -1
