"""Libraries that come inside the bot, put there as docs/libraries.md says."""

import shutil
import subprocess

import pytest

from tests.support import bots, need_program, tiny_bots

# A recent Go compiles each package of its own that a bot imports.
QUICK_TO_BUILD = r"""package main
import ("bufio"; "os"; "strings")
func main() {
    for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
        if _, legal, isTurn := strings.Cut(lines.Text(), `"legal"`); isTurn {
            os.Stdout.WriteString(`{"move": "` + strings.Split(legal, `"`)[1] + "\"}\n")
        } else if strings.Contains(lines.Text(), `"hello"`) {
            os.Stdout.WriteString("{\"ready\": true}\n")
        }
    }
}
"""


def run(command, folder):
    need_program(command.split()[0])
    return subprocess.check_output(command, shell=True, cwd=folder, text=True)


def crates(bot, elsewhere):
    """The crate has Windows' line ends, an editor's folder, and a module named `target`."""
    registry = {
        "dice/Cargo.toml": '[package]\r\nname = "dice"\r\nversion = "1.0.0"\r\n',
        "dice/src/lib.rs": "pub mod target;\r\n",
        "dice/src/target/mod.rs": "pub const SIDES: u8 = 6;\r\n",
        "dice/.vscode/settings.json": "{}",
        "dice/.cargo-checksum.json": f'{{"files": {{}}, "package": "{"ab" * 32}"}}',
    }
    source = '[source.crates-io]\nreplace-with = "ours"\n[source.ours]\ndirectory = "{}"\n'
    files = {
        "Cargo.toml": tiny_bots.CARGO + '[dependencies]\ndice = "1"\n',
        "src/main.rs": tiny_bots.RUST + "const _: u8 = dice::target::SIDES;",
        ".cargo/config.toml": source.format(bots.write_folder(elsewhere, registry)),
    }
    settings = run("cargo vendor --offline --respect-source-config", bots.write_folder(bot, files))
    assert "vendored-sources" in settings
    (bot / ".cargo/config.toml").write_text(settings)


def crates_with_no_settings(bot, elsewhere):
    crates(bot, elsewhere)
    shutil.rmtree(bot / ".cargo")


def go_module(bot, elsewhere):
    module = {"go.mod": "module example.org/dice\n", "dice.go": "package dice\nconst Sides = 6\n"}
    files = {
        "go.mod": "module bot\ngo 1.18\nrequire example.org/dice v1.0.0\n"
        f"replace example.org/dice => {bots.write_folder(elsewhere, module)}\n",
        "main.go": QUICK_TO_BUILD,
        "roll.go": 'package main\nimport "example.org/dice"\nvar sides = dice.Sides\n',
    }
    run("go mod vendor", bots.write_folder(bot, files))


def jar(bot, elsewhere):
    dice = "package dice; public class Dice extends java.util.Random {}"
    main = tiny_bots.JAVA.replace("/* first */", "new dice.Dice();")
    bots.write_folder(bot, {"Main.java": main, "lib/README": ""})
    bots.write_folder(elsewhere, {"Dice.java": dice})
    run(f"javac --release 11 -d . Dice.java && jar cf {bot}/lib/dice.jar dice", elsewhere)


def node_module(bot, _):
    files = {
        "package.json": '{"dependencies": {"dice": "^1.0.0"}}',
        "player.js": "require('dice').roll();\n" + tiny_bots.JAVASCRIPT,
        "node_modules/dice/package.json": '{"main": "dist/main.js"}',
        "node_modules/dice/dist/main.js": "exports.roll = () => 6;",
    }
    need_program("node")
    bots.write_folder(bot, files)


def c_library(bot, _):
    files = {
        "player.c": f"#include <dice/dice.h>\n{tiny_bots.C}int (*used)(void) = roll;",
        "vendor/dice/dice.h": "int roll(void);",
        "vendor/dice/dice.c": '#include "dice.h"\nint roll(void) { return 6; }',
    }
    need_program("gcc")
    bots.write_folder(bot, files)


def python_package(bot, _):
    files = {
        "player.py": bots.source(setup="import dice\ndice.roll()"),
        "dice/__init__.py": "def roll():\n    return 6\n",
        "dice/__main__.py": "import dice\nprint(dice.roll())\n",
        "dice-1.0.dist-info/METADATA": "Name: dice\nVersion: 1.0\n",
        "bin/dice": "#!/home/someone/bin/python\nimport dice.__main__\n",
    }
    bots.write_folder(bot, files)


@pytest.mark.parametrize(
    "vendor",
    [crates, crates_with_no_settings, go_module, jar, node_module, c_library, python_package],
)
def test_a_vendored_library_needs_no_network(each_back_end, tmp_path, vendor):
    vendor(tmp_path / "bot", tmp_path / "elsewhere")
    shutil.rmtree(tmp_path / "elsewhere", ignore_errors=True)
    assert each_back_end.match("bot", "random").faults == {}


def test_a_crate_that_is_neither_vendored_nor_provided_is_named(each_back_end):
    need_program("cargo")
    files = {
        "Cargo.toml": tiny_bots.CARGO + '[dependencies]\nitoa = "1"\n',
        "src/main.rs": tiny_bots.RUST + "use itoa::Buffer;",
    }
    bot = bots.write_folder(each_back_end.folder / "bot", files)
    said = each_back_end("check", bot, status=1).stdout
    assert "`itoa`" in said and "put a copy in the bot's folder" in said
