"""What the host and the agent say to each other."""

import struct

DOOR_FOLDER = "/run/referee"
DOOR = "door"
"""A Unix socket in that folder, which is there only until the agent has come through it."""

REQUEST = struct.Struct("!cI")
"""What to do, and the length of the data that follows."""
ANSWER = struct.Struct("!IIqi")
"""The lengths of two strings of bytes, which follow, and two numbers."""

HELLO = b"H"
"""The first number is 1 if the agent has come through the door. Then all the rest goes that way."""
LAUNCH = b"L"
"""Through the door, the answer comes after one byte that carries open files."""
HANDED_OVER = 5
"""Those are the program's three pipes, and its cgroup's two `Counters`."""
ENDING = b"O"
"""The numbers are the peak memory and the exit status. The data may give seconds to wait."""
STILL_RUNNING = -1
STOP = b"S"

# For a host that leaves the pipes to the agent.
TALK = b"T"
"""The answer is what `Process.talk` returns."""
CLOSE_STDIN = b"C"

# For a host that holds the pipes.
MEASURE = b"M"
"""The numbers are the CPU time and the state, in which ENDED means only that it has exited.
The first string is the agent's own CPU time, in digits."""
REST = b"R"
"""The first string is what `Meter.rest` returns, as JSON."""
