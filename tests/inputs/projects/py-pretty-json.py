import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}, indent=2), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"move": message["legal"][0]}, indent=2), flush=True)
