import json

from tests.support import bots, copies


def program(seed, *disguises):
    return copies.bot("python", copies.functions("python", seed), disguises)["main.py"]


def report(referee, *arguments):
    return json.loads(referee("similar", *arguments, "--json").stdout)


def pairs(found):
    return [(each["a"], each["b"]) for each in found["pairs"]]


def test_a_download_with_bots_that_could_never_play(referee, tmp_path):
    download = {
        "Ann Ash_11_assignsubmission_file/bot.py": program(0),
        "Bo Birch_12_assignsubmission_file/one.py": program(0, "renamed") + "'\x1b[2J\ndef (",
        "Bo Birch_12_assignsubmission_file/two.py": "import referee.kit",
        "Cy Cole_13_assignsubmission_file/bot.py": program(1),
        "Di Dean_14_assignsubmission_file/bot.zip": "cut short",
    }
    (tmp_path / "class.zip").write_bytes(bots.zipped(download))
    found = report(referee, "class.zip")
    assert pairs(found) == [("Ann Ash", "Bo Birch")] and found["pairs"][0]["similarity"] > 0.9
    assert [each["name"] for each in found["left_out"]] == ["Di Dean"]
    shown = referee("similar", "class.zip", "--show", 1).stdout
    assert "\x1b" not in shown and "not proof" in shown
    assert any("def f3(" in line and "def my_3f_thing(" in line for line in shown.splitlines())


def test_earlier_classes_and_handouts(referee, tmp_path):
    now = {"ann/main.py": program(0), "bo/main.py": program(1), "cy/main.py": program(2)}
    then = {"ann/main.py": program(0), "di/main.py": program(1), "ed/main.py": program(1)}
    bots.write_folder(tmp_path / "now", now)
    bots.write_folder(tmp_path / "then", then)
    assert pairs(report(referee, "now", "--earlier", "then")) == [("bo", "di"), ("bo", "ed")]
    assert pairs(report(referee, "now", "then")) == [("bo", "di"), ("bo", "ed"), ("di", "ed")]
    said = referee("similar", "now/ann", "now/bo", "then/ann", "then/di", "--handout", "then/ed")
    assert "100%  ann  ann#2" in said.stdout and " di" not in said.stdout
