"""What the host and the agent say to each other."""

import struct

REQUEST = struct.Struct("!cI")
"""What to do, and the length of the data that follows."""
LAUNCH = b"L"
TALK = b"T"
CLOSE_STDIN = b"C"
ENDING = b"O"

ANSWER = struct.Struct("!IIqi")
"""The lengths of stdout and other output, which follow, and two numbers.

For TALK they are the time and the state, and for ENDING the peak memory and the status.
"""
STILL_RUNNING = -1
