import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def busy_loops(seconds):
    """Four for each core. They end by themselves after that long."""
    spin = f"import time\nuntil = time.time() + {seconds}\nwhile time.time() < until: pass"
    count = 4 * len(os.sched_getaffinity(0))
    loops = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
