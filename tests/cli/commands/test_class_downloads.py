import shutil

import pytest

from referee.cli.files.class_download import is_download, sort_out
from referee_sandbox.intake.project import files_in
from tests.support import INPUTS, bots

STUDENTS = {
    "canvas": {"ashann", "birchbo", "cedarcy"},
    "moodle": {"Ann Ash", "Bo Birch", "Cy Cedar"},
}


@pytest.mark.parametrize("is_unpacked", [False, True])
@pytest.mark.parametrize("system", STUDENTS)
def test_each_student_has_one_bot(referee, tmp_path, system, is_unpacked):
    download = INPUTS / f"downloads/{system}.zip"
    if is_unpacked:
        shutil.unpack_archive(download, download := tmp_path / "class")
    saved = (download if is_unpacked else tmp_path) / "games.jsonl"
    for _ in range(2):  # the second goes on from the first
        result = referee.json("tournament", download, "--games", 6, "--save", saved)
        assert {bot["name"] for bot in result["bots"]} == STUDENTS[system]
        assert result["left_out"] == [] and not any(bot["faults"] for bot in result["bots"])


DOWNLOADS = {
    "canvas": (
        {
            "one_1_9001_main.py": "old",
            "one_1_9002_main-2.py": "new",
            "one_1_9003_level-1.txt": "",
            "one_LATE_2_9004_my_bot-1.zip": "zip",
            "three_3_text.html": "",
        },
        {
            "one (1)": {"main.py": "new", "level.txt": "", "level-1.txt": ""},
            "one (2)": {"my_bot.zip": "zip"},
            "three": {"text.html": ""},
        },
    ),
    "moodle without folders, zipped again": (
        {
            "all/Owls-One_1_assignsubmission_file_main.py": "a",
            "all/Two_2_assignsubmission_file_/src/main.py": "b",
            "all/Two_2_assignsubmission_onlinetext_/onlinetext.html": "",
            "__MACOSX/all/._x": "",
        },
        {"Owls-One": {"main.py": "a"}, "Two": {"main.py": "b"}},
    ),
    "brightspace": (
        {
            "11-900 - One - Dec 30, 2026 1159 PM/old.py": "",
            "11-900 - One - Jan 2, 2027 905 AM/new.py": "",
            "11-900 - One - Jan 3, 2027 905 AM/report.pdf": "",
            "12-900 - Two Too- Jan 2, 2027 905 AM - p.py": "",
            "13-900 - Three - Jan 1, 2027 905 AM/p.py": "",
            "13-900 - Three - Jan 1, 2027 905 AM/cards.py": "old",
            "13-900 - Three - Jan 1, 2027 1005 AM/cards.py": "new",
            "index.html": "",
        },
        {"One": {"new.py": ""}, "Two Too": {"p.py": ""}, "Three": {"p.py": "", "cards.py": "new"}},
    ),
    "blackboard, and the teacher's own bot": (
        {
            "Bot 1_one_attempt_2027-01-01-10-00-00.txt": "",
            "Bot 1_one_attempt_2027-01-01-10-00-00_p.py": "old",
            "Bot 1_one_attempt_2027-01-02-10-00-00_p.py": "new",
            "Bot 1_not_one_attempt_2027-01-01-10-00-00_my_bot.py": "",
            "baseline.py": "",
        },
        {"one": {"p.py": "new"}, "not_one": {"my_bot.py": ""}, "baseline": {"baseline.py": ""}},
    ),
}


@pytest.mark.parametrize("system", DOWNLOADS)
def test_each_student_gets_their_latest_files(tmp_path, system):
    files, expected = DOWNLOADS[system]
    (download := tmp_path / "class.zip").write_bytes(bots.zipped(files))
    assert is_download(download)
    assert expected == {
        folder.name: {str(file): (folder / file).read_text() for file in files_in(folder)}
        for folder in sort_out(download, tmp_path / "sorted").folders
    }


def test_one_students_bad_files_leave_out_only_that_student(referee, tmp_path):
    files = {
        "one_1_9001_p.py": bots.source(),
        "two_2_9002_report.pdf": "",
        "three_3_9003_x/../../p.py": "",
    }
    (tmp_path / "class.zip").write_bytes(bots.zipped(files))
    result = referee.json("tournament", "class.zip", "random", "--games", 2)
    assert {bot["name"] for bot in result["bots"]} == {"one", "random"}
    reasons = {each["name"]: each["reason"] for each in result["left_out"]}
    assert "No program" in reasons["two"] and "leads out" in reasons["three"]


def test_a_bot_with_numbered_files_is_no_download(tmp_path):
    files = {"main.py": "", "net_1_2000_a.npy": "", "net_2_2000_b.npy": ""}
    assert not is_download(bots.write_folder(tmp_path, files))
