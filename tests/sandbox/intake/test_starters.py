"""The starters under bubblewrap. The test of `doctor` plays them in Docker too."""

import re
import shutil
import sys

import pytest
from click.testing import CliRunner

from referee.cli.commands import check, doctor, new
from referee_sandbox.backends import host_provisions
from referee_sandbox.intake.languages.provisions import GSON, NLOHMANN_JSON, PROVISIONS
from referee_sandbox.intake.recipe import read_recipe
from tests.support import ROOT, SAMPLES, bots, need_program, odd_games
from tests.support.languages import need_language

# For each starter: its entry file, the first line of `choose`, and a line that notes the turn.
NOTING = {
    "python": (
        "main.py",
        "    move = None\n",
        '    turn.note = f"{turn.game} {turn.seat} {turn.teams[0][1]} {len(turn.events)}'
        " {len(turn.view['dice'])} {len(turn.legal)} {turn.clock.move_ms}\"\n",
    ),
    "c": (
        "main.c",
        "    const char *move = NULL;\n",
        'static char note[99]; turn->note = note; sprintf(note, "%s %d %d %d %d %d %g", turn->game,'
        " turn->seat, turn->teams->child->child->next->valueint, cJSON_GetArraySize(turn->events),"
        ' cJSON_GetArraySize(get(turn->view, "dice")), turn->legal_count, turn->clock.move_ms);',
    ),
    "cpp": (
        "main.cpp",
        "    std::string move;\n",
        "turn.note = json{turn.game, turn.seat, turn.teams[0][1], turn.events.size(),"
        ' turn.view["dice"].size(), turn.legal.size(), int(turn.clock.move_ms)}.dump();',
    ),
    "rust": (
        "src/main.rs",
        "    let chosen = match",
        'turn.note = Some(format!("{} {} {} {} {} {} {}", turn.game, turn.seat, turn.teams[0][1],'
        ' turn.events.len(), turn.view["dice"].as_array().unwrap().len(), turn.legal.len(),'
        " turn.clock.move_ms));",
    ),
    "go": (
        "main.go",
        '\tmove := ""\n',
        "turn.Note = fmt.Sprintln(turn.Game, turn.Seat, turn.Teams[0][1], len(turn.Events),"
        ' len(turn.View["dice"].([]any)), len(turn.Legal), turn.Clock.MoveMs)\n',
    ),
    "java": (
        "Main.java",
        "        String move = null;\n",
        "turn.note = java.util.List.of(turn.game, turn.seat, turn.teams[0][1], turn.events.size(),"
        ' turn.view.getAsJsonArray("dice").size(), turn.legal.size(), (int) turn.clock.moveMs)'
        ".toString();",
    ),
    "javascript": (
        "main.js",
        "  let move;\n",
        "turn.note = [turn.game, turn.seat, turn.teams[0][1], turn.events.length,"
        " turn.view.dice.length, turn.legal.length, turn.clock.move_ms].join();",
    ),
    "shell": (
        "main.sh",
        "    case $game in\n",
        'note="$game $seat ${teams[0.1]} ${events[length]} ${view[dice.length]} ${#legal[@]}'
        ' $move_ms"\n',
    ),
}
LOCK_FROM_HOME = """version = 4

[[package]]
name = "bot"
version = "0.1.0"
dependencies = ["serde_json"]

[[package]]
name = "serde_json"
version = "1.0.999"
source = "registry+https://github.com/rust-lang/crates.io-index"
"""


@pytest.mark.parametrize("language", NOTING)
def test_each_starter_beats_random_in_both_games(referee, language):
    need_language(language)
    for game, games in (("battle", 160 if language == "shell" else 400), ("durak", 32)):
        played = referee.match(language, "random", "--game", game, "--seed", 1, games=games)
        starter = played.summary["bots"][0]
        assert starter["name"] == language and starter["interval"][0] > 1500 and not played.faults


@pytest.mark.parametrize("language", NOTING)
def test_a_new_bot_is_told_its_whole_turn_in_any_game(referee, tmp_path, language):
    need_language(language)
    name, first_line, noting = NOTING[language]
    typed = "C++" if language == "cpp" else language
    assert f"mine/{name}" in referee("new", "mine", "--language", typed).stdout
    main = tmp_path / "mine" / name
    main.write_text(main.read_text().replace(first_line, noting + first_line))
    if language == "rust":  # as after `cargo add` and `cargo build`, some years on
        manifest = (SAMPLES / "rust/Cargo.toml").read_text().replace('"1"', '"1.0.999"')
        bots.write_folder(tmp_path / "mine", {"Cargo.toml": manifest, "Cargo.lock": LOCK_FROM_HOME})

    referee.environment["PYTHONPATH"] = odd_games.install(tmp_path / "packages")
    played = referee.match("mine", "random", "--game", "bazaar", "--move-ms", 700)
    assert played.faults == {}
    for game in played.games:
        told = [re.findall(r"\w+", note["text"]) for note in game["notes"]]
        ours = [move for move in range(9) if game["seats"][move % 3] == "mine"]
        # Its moves are sealed, so there are no events. A die is added each round.
        assert told == [f"bazaar {move % 3} 2 0 {move // 3 + 1} 2005 700".split() for move in ours]


def test_the_image_and_ci_install_each_library():
    image, ci = ((ROOT / name).read_text() for name in ("sandbox/Dockerfile", ".ci/run"))
    for provision in PROVISIONS:
        for package in provision.packages["apt-get"].split():
            assert package in image.split() and package in re.split(r"[\s;]", ci)


@pytest.mark.parametrize(
    ("language", "own_copy"),
    [
        ("c", "cjson/cJSON.c"),
        ("cpp", "third_party/nlohmann/json.hpp"),
        ("java", "lib/gson-2.11.0.jar"),
    ],
)
def test_a_bot_with_its_own_copy_needs_none_from_the_host(tmp_path, language, own_copy):
    folder = shutil.copytree(SAMPLES / language, tmp_path / "bot")
    assert read_recipe(folder).ways[0].provisions
    assert not read_recipe(bots.write_folder(folder, {own_copy: ""})).ways[0].provisions


def test_new_and_doctor_say_how_to_get_a_missing_library(tmp_path, monkeypatch):
    need_program("g++")
    absent = NLOHMANN_JSON._replace(places=("include/none",), packages={"brew": "nlohmann-json"})
    monkeypatch.setattr(host_provisions, "PROVISIONS", [absent])
    monkeypatch.setitem(host_provisions._BY_NAME, absent.name, absent)
    monkeypatch.setattr(host_provisions, "_MANAGERS", {"brew": "brew install"})
    brew = bots.write_folder(tmp_path, {"brew": '#!/bin/sh\necho "$@" >"$0.asked"'}) / "brew"
    brew.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    said = CliRunner().invoke(new.command, [str(tmp_path / "mine"), "--language", "cpp"]).output
    assert "Run: brew install nlohmann-json" in said and "folder named nlohmann" in said
    installing = CliRunner().invoke(doctor.command, ["--install"])
    assert (tmp_path / "brew.asked").read_text() == "install nlohmann-json\n"
    assert installing.exit_code == 1 and "NO  C++: " in installing.output


def test_a_library_in_referees_own_environment_is_shown_to_bots(tmp_path, monkeypatch):
    need_language("java")
    (system,) = host_provisions.on_this_host([GSON.name])
    bots.write_folder(tmp_path, {"share/own/gson.jar": system.place.read_bytes()})
    monkeypatch.setitem(host_provisions._BY_NAME, "Gson", GSON._replace(places=("share/own/*",)))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    checked = CliRunner().invoke(check.command, ["java"])
    assert checked.exit_code == 0, checked.output
