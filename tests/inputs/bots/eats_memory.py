"""Fills a gigabyte."""

import json
import sys

hoard = [b"x" * 2**20 for _ in range(1024)]

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        move = message["legal"][0]
        print(json.dumps({"move": move}), flush=True)
