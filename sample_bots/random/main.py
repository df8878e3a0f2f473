"""Plays any legal move, in any game. It uses the bare protocol and nothing else."""

import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "turn":
        print(json.dumps({"move": random.choice(message["legal"])}), flush=True)
    elif message["type"] == "start":
        random.seed(message["seed"])
    elif message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
