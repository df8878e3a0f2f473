import json
import sys

for line in iter(lambda: input("> "), None):
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"move": message["legal"][0]}), flush=True)
