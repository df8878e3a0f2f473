import io
import textwrap
import zipfile

_BOT = """\
import json, os, sys, time
{setup}
games = 0
for line in sys.stdin:
    message = json.loads(line)
{always}
    if message["type"] == "hello":
        print(json.dumps({{"ready": True}}), flush=True)
    elif message["type"] == "start":
        games, turns, seat = games + 1, 0, message["seat"]
    elif message["type"] == "turn":
        turns, reply = turns + 1, {{"move": message["legal"][0]}}
{turn}
        print(json.dumps(reply), flush=True)
"""


def source(setup="", turn="", always=""):
    """A bot that plays the first legal move, with code added at launch, a turn or any message."""

    def block(code, depth):
        return textwrap.indent(textwrap.dedent(code).strip(), "    " * depth)

    return _BOT.format(setup=block(setup, 0), turn=block(turn, 2), always=block(always, 1))


def write(path, **code):
    path.write_text(source(**code))
    return path


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
