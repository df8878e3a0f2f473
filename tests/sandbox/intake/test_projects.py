"""Projects as people make them, built and played."""

import subprocess

import pytest

from referee_sandbox.intake.languages import LANGUAGES
from tests.support import INPUTS, awkward, bots, need_program
from tests.support.tiny_bots import CARGO, GO, JAVA, JAVASCRIPT, KIT, PYTHON, RUST, C

PROJECTS = sorted(path.name for path in (INPUTS / "projects").iterdir())


def verdict(referee, bot):
    return referee.json("check", bot, status=None)


@pytest.fixture(autouse=True)
def toolchains():
    for tool in ("make", "cmake", "cargo", *(each.tools[0] for each in LANGUAGES.values())):
        need_program(tool)


@pytest.mark.parametrize("project", PROJECTS)
def test_each_project_gets_its_verdict(referee, project):
    """The server's tests upload them too, and to Docker as well."""
    found = verdict(referee, INPUTS / "projects" / project)
    awkward.assert_right_verdict(project, found["reason"], found["making"])


NEEDS_A_DEFINE = f"#ifndef DEPTH\n#error no depth\n#endif\n{C}"
READS = "open('weights.txt')\n"
# Each passes, and was built by the command that is given first.
PASSING = {
    "a Makefile with several programs": (
        "make",
        {
            "Makefile": "all: tune out/p\ntune:\n\tcc tune.c -o tune\n"
            "out/p:\n\tmkdir -p out; cc -DDEPTH=3 src/p.c -o out/p",
            "src/p.c": NEEDS_A_DEFINE,
            "tune.c": "int main() {}",
            "out/p": b"\x7fELF of last week",
        },
    ),
    "a choice that the Makefile doesn't build": (
        "gcc",
        {
            "bot.toml": "program = 'v2/main2.c'",
            "Makefile": "p:\n\tcc v1/*.c -o p",
            **{f"v{n}/main{n}.c": C for n in (1, 2)},
            **{f"v{n}/w.c": "int w;" for n in (1, 2)},
        },
    ),
    "a Makefile for Windows": (
        "gcc",
        {"Makefile": "p.exe: p.c\n\tcl.exe p.c", "p.c": C, "p.exe": b"MZ\x90\0"},
    ),
    "CMake, with a library and last week's cache": (
        "cmake",
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 9.1)\n"
            "project(p C)\nadd_library(e SHARED e.c)\n"
            "add_executable(${PROJECT_NAME} p.c)\ntarget_link_libraries(p e)\n"
            "add_compile_definitions(DEPTH=3)",
            "e.c": "int e() { return 1; }",
            "p.c": f"int e(); int (*use)() = e;\n{NEEDS_A_DEFINE}",
            "CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=/Users/me/p",
        },
    ),
    "CMake that fetches its tests": (
        "gcc",
        {"CMakeLists.txt": "find_package(Unheard REQUIRED)\nadd_executable(p p.c)", "p.c": C},
    ),
    "headers as Windows takes them, and a stray copy": (
        "gcc",
        {
            "src/p.c": f'#include "AI\\eval.h"\nint (*use)() = weight;\n{C}',
            "headers/ai/Eval.h": "int weight();",
            "src/ai/eval.c": "int weight() { return 1; }",
            "src/ai/eval - Copy.c": "int weight() { return 2; }",
        },
    ),
    "a Cargo workspace whose tests want a crate": (
        "cd bot && cargo",
        {
            "Cargo.toml": '[workspace]\nmembers = ["bot", "cards"]',
            "bot/Cargo.toml": f'{CARGO}[dev-dependencies]\nunheard = "1"\n'
            '[dependencies]\ncards = { path = "../cards" }',
            "bot/src/main.rs": f"const _: u8 = cards::RANKS;{RUST}",
            "cards/Cargo.toml": CARGO.replace("player", "cards"),
            "cards/src/lib.rs": "pub const RANKS: u8 = 13;",
        },
    ),
    "Go of the future, with packages and generics": (
        "go build",
        {
            "go.mod": "module club\n\ngo 1.99.1\n\ntoolchain go1.99.2\n",
            "cmd/p/main.go": GO.replace('"fmt";', '"fmt"; "club/cards";') + "var _ = cards.Same(1)",
            "cmd/p/main_test.go": "broken",
            "cards/cards.go": "package cards\nfunc Same[T any](x T) T { return x }",
        },
    ),
    "Maven's resources, and a class with a main of its own": (
        "javac",
        {
            "pom.xml": "<project/>",
            "src/main/java/module-info.java": "module club { requires unheard; }",
            "src/main/java/club/Player (1).java": "package club;"
            + JAVA.replace("/* first */", 'Cards.class.getResource("/w.txt").getPath();'),
            "src/main/java/club/Cards.java": "package club;"
            "class Cards { public static void main(String[] a) {} }",
            "src/main/java/club/Scratch.java": "half a thought",
            "src/main/resources/w.txt": "",
        },
    ),
    "npm start's arguments": (
        None,
        {
            "package.json": '{"scripts": {"start": "node src/p.js --depth 3"}}',
            "src/p.js": f"require('assert').equal(process.argv[3], 3);{JAVASCRIPT}",
        },
    ),
    "a PYTHONPATH of its own": (
        None,
        {
            "run.sh": "export PYTHONPATH=lib\npython3 p.py",
            "p.py": f"import x\n{KIT}",
            "lib/x.py": "",
        },
    ),
    "a folder beside a report": (
        None,
        {"report.pdf": "", "code/p.py": READS + KIT, "code/weights.txt": ""},
    ),
    "paths from the top folder": (
        None,
        {"README.md": "", "src/p.py": f"open('src/w.txt')\n{KIT}", "src/w.txt": ""},
    ),
    "imports from the top folder": (
        None,
        {"bots/p.py": f"from common.cards import X\n{KIT}", "common/cards.py": "X = 1"},
    ),
    "a package by itself": (
        None,
        {
            "club/__init__.py": "X = 1",
            "club/__main__.py": f"from club.cards import Y\nfrom . import X\n{KIT}",
            "club/cards.py": "from . import X as Y",
        },
    ),
    "a declared script": (
        None,
        {
            "pyproject.toml": '[project.scripts]\nbot = "club.cli:start"',
            "src/club/__init__.py": "",
            "src/club/cli.py": "from referee import kit\nfrom club.brain import choose\n"
            "def start():\n    kit.run(choose)",
            "src/club/brain.py": "def choose(turn):\n    return turn.legal[0]",
        },
    ),
    "Python with a part in C": (
        "make",
        {
            "main.py": f"import ctypes\nctypes.CDLL('./e.so').e()\n{KIT}",
            "e.c": "int e() { return 1; }",
            "e.so": "built on a Mac",
            "Makefile": "e.so: e.c\n\tcc -shared e.c -o e.so",
        },
    ),
}


@pytest.mark.parametrize("kind", PASSING)
def test_it_is_built_as_its_author_meant_though_saved_on_windows(referee, tmp_path, kind):
    build, files = PASSING[kind]
    for name, text in files.items():
        is_code = name.endswith((".c", ".h", ".py", ".rs", ".go", ".java", ".js", "Makefile"))
        files[name] = "\ufeff" + text.replace("\n", "\r\n") if is_code else text
    found = verdict(referee, bots.write_folder(tmp_path / "bot", files))
    assert found["reason"] is None, found["reason"]
    assert found["making"]["build"].startswith(build) if build else not found["making"]["build"]


FAILING = {
    "comes from a notebook": {"p.py": f"get_ipython().system('pip install x')\n{KIT}"},
    "start with ! or %": {"p.py": f"!pip install x\n{KIT}"},
    "must end with `run(choose)`": {"p.py": KIT.partition("if __name__")[0], "cards.py": ""},
    "folder is read-only": {"p.py": bots.source(turn="open('log.txt', 'w')")},
    "only on your own computer": {"p.py": bots.source(setup="open('C:/Users/me/w.txt')")},
    "W.txt differs from that only in letter case": {
        "p.py": bots.source(setup="open('w.txt')"),
        "W.txt": "",
    },
    "random.py hides Python's own": {
        "p.py": f"import random\nrandom.seed()\n{KIT}",
        "random.py": "",
    },
    "TypeScript can't be run": {"src/p.ts": "", "jest.config.js": ""},
    "send the whole folder": {"p.py": READS + KIT},
    "only on Windows": {"p.c": f"#include <conio.h>\n{C}"},
    "newer version of its language": {
        "Cargo.toml": f'{CARGO}rust-version = "1.999"',
        "src/main.rs": f"use player::X;{RUST}",
        "src/lib.rs": "pub struct X;",
    },
    "nothing can be downloaded": {"p.js": f"require('lodash');{JAVASCRIPT}"},
    "Other text came after the reply": {
        "p.py": PYTHON.replace("True}), flush", 'True}), "ok", flush')
    },
    "error: #error no depth": {"Makefile": "p:\n\tcc p.c -o p", "p.c": NEEDS_A_DEFINE, "p": PYTHON},
}


@pytest.mark.parametrize("cause", FAILING)
def test_a_failure_names_its_cause(referee, tmp_path, cause):
    assert cause in verdict(referee, bots.write_folder(tmp_path / "bot", FAILING[cause]))["reason"]


def test_an_old_executable_never_stands_in_for_one_that_the_build_did_not_make(referee, tmp_path):
    settings = 'build = "gcc p.c -o other"\nrun = "./player"'
    folder = bots.write_folder(tmp_path / "bot", {"p.c": C, "bot.toml": settings})
    subprocess.run(["gcc", "p.c", "-o", "player"], cwd=folder, check=True)
    said = referee("check", folder, status=1).stdout
    assert "./player: not found" in said and "Left out: player (an old build)" in said
    (folder / "bot.toml").write_text('run = "./player"')
    assert "player is run as it was sent" in referee("check", folder).stdout


def test_a_match_says_when_a_bots_own_tool_failed(referee, tmp_path):
    folder = bots.write_folder(tmp_path / "bot", {"Makefile": "p:\n\tfalse", "p.c": C})
    said = referee("match", folder, "random", "--games", 2).stderr
    assert (
        "The build with make exited with status 2. So it was built without make and its settings."
        in said
    )
