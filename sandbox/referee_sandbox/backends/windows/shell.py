"""The part of a POSIX shell that bots' commands use, for Windows, which has none.

That is words with quotes, variables and wildcards, in commands joined by `&&`. Anything more goes
to Git's `sh`. This file is also run as a program, so it imports only the standard library.
"""

import glob
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Mapping
from pathlib import Path

Variables = Mapping[str, str]

_VARIABLE = r"\$(?:\w+|\{\w+\})"
_PIECE = rf"""'[^']*'|"(?:[^"\\$`]|\\.|{_VARIABLE})*"|\\.|{_VARIABLE}|[^\s'"\\$`|&;<>(){{}}]"""
_WORD = rf"(?![#~])(?:{_PIECE})++"
_STEP = rf"(?!\w+=){_WORD}(?:[ \t]+{_WORD})*+"
_SIMPLE = re.compile(rf"\s*{_STEP}(?:[ \t]*&&\s*{_STEP})*\s*")
_OTHER_NAMES = {"cc": "gcc", "c++": "g++", "make": "mingw32-make"}
_BATCH = (".cmd", ".bat")
_NOT_FOUND = 127


class CannotRun(Exception):
    pass


def steps_of(command: str) -> list[list[str]] | None:
    """Each step's words, still as they were written. None if it takes a real shell."""
    if not _SIMPLE.fullmatch(command):
        return None
    steps: list[list[str]] = [[]]
    for word in re.findall(f"&&|{_WORD}", command):
        if word == "&&":
            steps.append([])
        elif steps[-1] or word != "exec":
            steps[-1].append(word)
    return steps if all(steps) else None


def expanded(words: list[str], variables: Variables, folder: Path) -> list[str]:
    return [each for word in words for each in _expanded(word, variables, folder)]


def _expanded(word: str, variables: Variables, folder: Path) -> list[str]:
    def value(found: re.Match[str]) -> str:
        text = found[0]
        return text[1] if text[0] == "\\" else variables.get(text.strip("${}").upper(), "")

    text = ""
    pattern = ""
    for piece in re.findall(_PIECE, word):
        if piece[0] == "'":
            meaning = piece[1:-1]
        elif piece[0] == '"':
            meaning = re.sub(rf'\\["\\$`]|{_VARIABLE}', value, piece[1:-1])
        else:
            meaning = re.sub(rf"\\.|{_VARIABLE}", value, piece)
        text += meaning
        pattern += piece if piece in ("*", "?", "[") else glob.escape(meaning)
    if pattern != glob.escape(text):
        matches = glob.glob(pattern, root_dir=folder)  # noqa: PTH207 - it must keep a leading ./
        return sorted(match.replace(os.sep, "/") for match in matches) or [text]
    return [] if not text and re.fullmatch(_VARIABLE, word) else [text]


def _first_file(name: str, places: list[Path]) -> Path | None:
    paths = (place / f"{name}{end}" for place in places for end in (".exe", *_BATCH, ""))
    return next((path for path in paths if path.is_file()), None)


def find_program(name: str, variables: Variables, folder: Path) -> Path | None:
    if re.fullmatch(r"python(3(\.\d+)?)?", name):  # on PATH, that may only open Microsoft's store
        return Path(sys.executable)
    if "/" in name or "\\" in name:
        return _first_file(name, [folder])
    places = [folder / place.strip('"') for place in variables["PATH"].split(os.pathsep) if place]
    # Git for Windows has a shell and its tools, but puts only `git` on PATH.
    git = _first_file("git", places)
    gits = [git.parents[1] / "bin", git.parents[1] / "usr/bin"] if git and git.parents[1:] else []
    if name == "bash":  # the one that comes with Windows starts WSL, which is another machine
        sh = find_program("sh", variables, folder)
        return sh and _first_file(name, [sh.parent])
    return _first_file(name, places + gits) or _first_file(_OTHER_NAMES.get(name, name), places)


def resolved(words: list[str], variables: Variables, folder: Path) -> list[str]:
    """The same command as Windows can start it."""
    name, *arguments = words or [""]
    program = find_program(name, variables, folder)
    if not program:
        raise CannotRun(f"{name}: there is no such program in the bot's folder or on PATH.")
    if program.suffix.lower() in (".exe", *_BATCH):
        return [str(program), *arguments]
    with program.open("rb") as file:
        start = file.readline(200)
    if start.startswith(b"MZ"):  # Go and Rust add no .exe to a name that they are given
        return [str(program), *arguments]
    if script := re.match(rb"#! *\S*/(?:env +)?([\w.]+)(.*)", start):
        runner = os.fsdecode(script[1] + script[2]).split()
        if runner[0] != program.name:
            return resolved([*runner, program.as_posix(), *arguments], variables, folder)
    kind = "a program for Linux" if start.startswith(b"\x7fELF") else "no program"
    raise CannotRun(f"{name} is {kind}, so Windows can't run it. Give Referee the source instead.")


def executable_of(words: list[str]) -> str | None:
    """What to name to Windows, which would otherwise add .exe. It finds a batch file's itself."""
    return None if words[0].lower().endswith(_BATCH) else words[0]


def _by_real_shell(command: str) -> list[str]:
    sh = find_program("sh", os.environ, Path.cwd())
    if not sh:
        raise CannotRun(
            f"This command needs a Unix shell, which this machine lacks: {command}\nInstall Git for"
            " Windows, which has one, or write it as plain commands joined by &&."
        )
    tools = Path(os.environ["TMPDIR"], "tools")
    tools.mkdir(exist_ok=True)
    python = shlex.quote(Path(sys.executable).as_posix())
    (tools / "python3").write_bytes(f'#!/bin/sh\nexec {python} "$@"\n'.encode())
    os.environ["PATH"] = os.pathsep.join([str(tools), str(sh.parent), os.environ["PATH"]])
    script = tools / "command.sh"  # as an argument, its quotes would be read by other rules
    script.write_bytes(command.encode())
    return [str(sh), script.as_posix()]


def _did_itself(words: list[str]) -> bool:
    """Windows has no programs for these."""
    match words:
        case ["cd", folder]:
            os.chdir(folder)
        case ["mkdir", "-p", *folders] | ["mkdir", *folders]:
            for folder in folders:
                Path(folder).mkdir(parents=True, exist_ok=True)
        case ["mv", source, target]:
            shutil.move(source, target)
        case ["cp", source, target]:
            shutil.copy(source, target)
        case ["chmod", *_]:
            pass
        case _:
            return False
    return True


def _call(words: list[str], *, is_build: bool) -> int:
    return subprocess.call(
        words,
        executable=executable_of(words),
        stdin=subprocess.DEVNULL if is_build else sys.stdin,
        stdout=sys.stderr if is_build else sys.stdout,
        stderr=sys.stderr,
    )


def _run(command: str, *, is_build: bool) -> int:
    steps = steps_of(command)
    if not steps:
        return _call(_by_real_shell(command), is_build=is_build)
    for step in steps:
        words = expanded(step, os.environ, Path.cwd())
        if _did_itself(words):
            continue
        if status := _call(resolved(words, os.environ, Path.cwd()), is_build=is_build):
            return status
    return 0


def main(task: str) -> int:
    """`run` runs a bot's command. `build` builds it, and sends the folder back as a tar archive."""
    folder = Path.cwd()
    is_build = task == "build"
    try:
        status = _run(os.environ["REFEREE_BUILD" if is_build else "REFEREE_RUN"], is_build=is_build)
    except (CannotRun, OSError) as error:
        print(error, file=sys.stderr)
        return _NOT_FOUND
    if is_build and not status:
        with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as archive:
            archive.add(folder, ".")
    return status - 2**32 if status >= 2**31 else status  # a crash's, which `exit` takes as signed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
