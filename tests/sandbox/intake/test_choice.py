"""Which file is the program. Nothing is built here."""

import pytest

from referee_sandbox.cache import Cache
from referee_sandbox.intake.recipe import Undecided, read_recipe
from tests.support import bots
from tests.support.tiny_bots import CARGO, GO, JAVA, JAVASCRIPT, KIT, PYTHON, RUST, C

ELF = b"\x7fELF ready"
PLOT = "print('mean score')"
TUNER = "int main() { return 0; }"
LOOP = """\
import json, sys
def serve(choose):
    for line in sys.stdin:
        print(json.dumps({"ready": True}))
"""
ARENA = """\
import subprocess
bot = subprocess.Popen(["python3", "player.py"], stdin=subprocess.PIPE)
bot.stdin.write(b'{"type": "hello"}')
assert "ready" in bot.stdout.readline()
"""
FORGOT = KIT.partition("if __name__")[0]

# The first file of each is the program.
PROJECTS = {
    "a trainer imports it": {"player.py": KIT, "a_train.py": "import player\nplayer.choose(1)"},
    "main.py is the trainer": {
        "player.py": KIT,
        "main.py": "from player import choose\nfrom referee.kit import play\nplay(choose)",
    },
    "its loop is in a module": {
        "smart.py": "from wire import serve as go\ngo(min)",
        "wire.py": f"import logging\nlogging.basicConfig()\n{LOOP}",
        "plot.py": PLOT,
    },
    "through a package": {
        "play.py": "import club\nclub.serve(min)",
        "club/__init__.py": "from .wire import serve",
        "club/wire.py": LOOP,
        "plot.py": PLOT,
    },
    "a referee of one's own": {"player.py": PYTHON, "arena.py": ARENA},
    "main.py imports it": {"main.py": "import bot", "bot.py": PYTHON},
    "main beside a sparring partner": {"main.py": KIT, "rival.py": KIT},
    "tests speak too": {"src/p.py": KIT, "tests/fake.py": KIT, "test_p.py": PYTHON},
    "old copies": {"src/p.py": KIT, "old/main.py": KIT, "examples/bot.py": KIT},
    "it is called a test": {"test_bot.py": KIT, "cards.py": "RANKS = 13"},
    "run is forgotten": {"p.py": FORGOT, "train.py": "import p\nprint(p)", "old/main.py": KIT},
    "main.py loads it by name": {"main.py": "import importlib", "s/a.py": LOOP, "simple.py": KIT},
    "a Makefile's variable": {"mcts.c": C, "main.c": C, "Makefile": "B ?= mcts\nb: $(B).c"},
    "Maven's sources": {"src/main/java/App.java": JAVA, "Rival.java": JAVA, "pom.xml": ""},
    "Maven's property": {
        "src/main/java/B.java": JAVA,
        "src/main/java/Main.java": JAVA,
        "pom.xml": "<s>B</s><!--<mainClass>Main</mainClass>--><mainClass>${s}</mainClass>",
    },
    "npm start with a variable": {
        "play.js": JAVASCRIPT,
        "old.js": JAVASCRIPT,
        "package.json": '{"main": "old.js", "scripts": {"start": "A=1 node play.js"}}',
    },
    "a bot.toml further in": {
        "p/b.py": KIT,
        "p/main.py": KIT,
        "p/bot.toml": "program = 'b.py'",
        "plot.py": PLOT,
    },
    "a zip beside a stray script": {"main.py.zip": bots.zipped({"main.py": KIT}), "plot.py": PLOT},
    "it only reads so far": {"src/MyBot.py": "print(input())", "plot.py": PLOT},
    "a slip of syntax": {"main.py": f"{KIT}\nif", "v1.py": KIT},
    "a declared script": {
        "src/club/cli.py": "from referee import kit\ndef start():\n    kit.run(min)",
        "src/club/random_bot.py": KIT,
        "pyproject.toml": '[project.scripts]\nbot = "club.cli:start"',
    },
    "a script that only tries it": {"p.py": KIT, "run.sh": "referee match p.py greedy"},
    "an old executable": {"src/p.cpp": C, "bot": ELF, "p": ELF},
    "broken source beside an old executable": {"p.cpp": "int main() { oops", "bot": ELF},
    "an executable with no source": {"player": ELF, "plot.py": PLOT},
    "a wrapper of an executable": {"main.py": "import os\nos.execl('engine', 'e')", "engine": ELF},
    "a tuner with a main": {"src/play.cpp": C, "src/main.cpp": TUNER},
    "the loop is behind a header": {
        "play.c": '#include "wire.h"\nint main() { serve(); }',
        "wire.h": "void serve();",
        "wire.c": C.replace("int main", "void serve"),
        "tune.c": TUNER,
    },
    "the Makefile names it": {"v2.cpp": C, "main.cpp": C, "Makefile": "bot: v2.o\n\tg++ v2.o"},
    "CMake names it": {
        "src/b.cpp": C,
        "src/a.cpp": C,
        "build/CMakeFiles/CMakeCXXCompilerId.cpp": TUNER,
        "CMakeLists.txt": "# not a.cpp\nadd_executable(bot src/b.cpp)",
    },
    "Cargo, and a sparring script": {"src/main.rs": RUST, "rival.py": KIT, "Cargo.toml": CARGO},
    "Cargo's default": {
        "src/bin/play.rs": RUST,
        "src/main.rs": RUST,
        "build.rs": "fn main() {}",
        "Cargo.toml": f'{CARGO}default-run = "play"',
    },
    "Go's commands": {
        "cmd/play/main.go": GO,
        "cmd/tune/main.go": "package main\nfunc main() {}",
        "go.mod": "module club",
    },
    "Gradle's main class": {
        "app/src/main/java/club/test/B.java": JAVA,
        "app/src/main/java/club/A.java": JAVA,
        "app/build.gradle.kts": 'application { mainClass.set("club.test.B") }',
        "gradle/wrapper/gradle-wrapper.jar": "",
        "gradlew": "#!/bin/sh",
    },
    "an old jar": {"src/P.java": JAVA, "bot.jar": "", "target/bot.jar": ""},
    "a jar and its libraries": {"player.jar": "", "lib/gson.jar": ""},
    "what tsc made": {
        "dist/p.js": JAVASCRIPT,
        "src/p.ts": "",
        "jest.config.js": "",
        "tools/plot.js": "",
        "package.json": '{"scripts": {"start": "tsc && node dist/p"}}',
    },
    "node with no manifest": {
        "p.js": "require('./wire')",
        "wire.js": JAVASCRIPT,
        "plot.js": "",
        "node_modules/x/main.js": JAVASCRIPT,
    },
    "a language that we don't know": {"p.pl": '#!/usr/bin/perl\nprint "ready"', "plot.py": PLOT},
}


def recipe_of(tmp_path, files):
    return Cache(tmp_path / "cache").add_source(bots.write_folder(tmp_path / "bot", files)).recipe


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_program_is_found(tmp_path, kind):
    recipe = recipe_of(tmp_path, PROJECTS[kind])
    assert next(iter(PROJECTS[kind])).removesuffix(".zip").endswith(recipe.program)


def test_a_launcher_keeps_its_arguments_and_counts_as_what_it_starts(tmp_path):
    recipe = recipe_of(tmp_path, {"run.sh": "cd . && python3 p.py --depth 3", "p.py": KIT})
    assert (recipe.ways[0].run, recipe.language) == ("bash run.sh", "python")


def test_a_launcher_that_main_py_overrules_is_pointed_out(tmp_path):
    recipe = recipe_of(tmp_path, {"run.sh": "python3 main.py --depth 3", "main.py": KIT})
    assert recipe.program == "main.py" and 'program = "run.sh"' in recipe.notes[0]


OPEN = {
    "two versions": {"v1/main.py": KIT, "v2/main.py": KIT},
    "a sparring partner on top": {"opponent.py": KIT, "src/player.py": KIT},
    "a typo in main.py": {"main.py": PYTHON.replace("ready", "redy"), "first.py": KIT},
    "two languages": {"a.py": KIT, "b.c": C},
    "an unfinished main beside an older bot": {"main.py": FORGOT, "v1.py": KIT},
    "a manifest's program that is silent": {
        "rival.py": KIT,
        "src/main.rs": "fn main() { wire::serve() }",
        "Cargo.toml": CARGO,
    },
}


@pytest.mark.parametrize("kind", OPEN)
def test_an_open_choice_is_asked_and_the_line_to_paste_settles_it(tmp_path, kind):
    with pytest.raises(Undecided) as question:
        recipe_of(tmp_path, OPEN[kind])
    assert question.value.choices == tuple(OPEN[kind])[:2]
    line = str(question.value).splitlines()[-1]
    recipe = recipe_of(tmp_path, {"bot.toml": line})
    assert recipe.program == question.value.choices[0] and recipe.language != "other"


def test_a_stored_upload_keeps_the_language_that_it_was_rated_in(tmp_path):
    folder = bots.write_folder(tmp_path, {"bot": ELF, "src/main.rs": RUST, "Cargo.toml": CARGO})
    assert read_recipe(folder).program == "src/main.rs"
    assert read_recipe(folder, "other").program == "bot"


def test_what_is_left_out_is_named_with_its_reason(tmp_path):
    files = {"p.c": C, "tune.c": TUNER, "p.o": "", "tests/a.c": TUNER, "plot.py": PLOT}
    assert recipe_of(tmp_path, files | {".git/HEAD": "", "p": ELF}).left_out == {
        ".git": "an editor's or a tool's own",
        "p": "an old build",
        "p.o": "an old build",
        "plot.py": "the program does not seem to use it",
        "tests/": "a test",
        "tune.c": "another program",
    }
