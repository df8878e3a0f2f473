"""Writes a megabyte to stderr at launch."""

import json
import sys

sys.stderr.write("x" * 1_000_000)

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        move = message["legal"][0]
        print(json.dumps({"move": move}), flush=True)
