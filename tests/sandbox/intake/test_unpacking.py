import gzip
import io
import os
import stat
import tarfile
import zipfile
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.basics.errors import BadBot
from referee.basics.units import DAY
from referee_sandbox.cache import KEEP_DAYS, Cache
from referee_sandbox.intake.project import files_in
from tests.support import bots

CODE = bots.source()


def add(tmp_path, name, content):
    (tmp_path / "sent").write_bytes(content.encode() if isinstance(content, str) else content)
    return Cache(tmp_path / "cache").add_source(tmp_path / "sent", name)


def tarred(*entries, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, kind in (("main.py", tarfile.REGTYPE), *entries):
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, "main.py"
            entry.size = len(CODE) if kind == tarfile.REGTYPE else 0
            archive.addfile(entry, io.BytesIO(CODE.encode()))
    return packed.getvalue()


def zip_with_link():
    link = zipfile.ZipInfo("shortcut")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return bots.zipped({"main.py": CODE, link: "main.py"})


def huge_tar():
    entry = tarfile.TarInfo("weights")
    entry.size = 10**12
    return gzip.compress(entry.tobuf())


def huge_header():
    entry = tarfile.TarInfo("header")
    entry.type, entry.size = tarfile.XHDTYPE, 2**31
    return gzip.compress(entry.tobuf() + bytes(10**6))


SAME_BOT = {
    "RANDOM.PY": CODE,
    "bot.py.txt": CODE,
    "C:\\Users\\me\\my bot (2).py": "\ufeff" + CODE.replace("\n", "\r\n"),
    "old mac.py": CODE.replace("\n", "\r"),
    "nested.zip": bots.zipped({"a/b/c/Bot.py": CODE}),
    "powershell.zip": bots.zipped({"bot\\": "", "bot\\main.py": CODE, "bot\\desktop.ini": ""}),
    "twice.zip": bots.zipped({"inner.zip": bots.zipped({"x.py": CODE})}),
    "project.zip": bots.zipped(
        {
            "p/main.py": CODE,
            "p/.git/HEAD": "",
            "p/__pycache__/main.pyc": "",
            "p/env/pyvenv.cfg": "",
            "p/env/lib/six.py": "",
            "p/.vscode/settings.json": "",
            "p/._main.py": "",
        }
    ),
    "notepad.py": CODE.encode("utf-16"),
    "report.zip": bots.zipped({"r.pdf": "", "code.zip": bots.zipped({"x.py": CODE})}),
    "soft link.tar": tarred(("soft", tarfile.SYMTYPE)),
    "hard link.tar": tarred(("hard", tarfile.LNKTYPE)),
    "link.zip": zip_with_link(),
    "plain.tar": tarred(mode="w"),
    "venv.tar.xz": tarred((".venv/bin/python", tarfile.SYMTYPE), mode="w:xz"),
    "no suffix": tarred(mode="w:bz2"),
}


@pytest.mark.parametrize("name", SAME_BOT)
def test_however_it_was_saved_it_is_the_same_bot(tmp_path, name):
    assert add(tmp_path, name, SAME_BOT[name]).digest == add(tmp_path, "main.py", CODE).digest


REFUSED = {
    "'/tmp/x.py' is an absolute": bots.zipped({"/tmp/x.py": CODE}),
    "is an absolute": bots.zipped({"C:\\x.py": CODE}),
    "'../x.py' leads out": tarred(("../x.py", tarfile.REGTYPE)),
    "leads out": bots.zipped({"a\\..\\..\\x.py": CODE}),
    "'disk' is a device": tarred(("disk", tarfile.BLKTYPE)),
    "'pipe' is a device": tarred(("pipe", tarfile.FIFOTYPE)),
    "too many files: the limit is 10,000": bots.zipped({f"{n}.txt": "" for n in range(10_001)}),
    "too large: the limit is 500 MB": huge_tar(),
    "too many": huge_header(),
    "too many folders": bots.zipped({f"{n}/" + "a/" * 29 + "x.py": "" for n in range(400)}),
    "too deep": bots.zipped({"a/" * 40 + "x.py": CODE}),
    "'main.py/x' can't be unpacked": bots.zipped({"main.py": CODE, "main.py/x": ""}),
    "damaged": tarred()[:-20],
    "no files in it": bots.zipped({"folder/": ""}),
    "file is empty": b"",
    "rich text": bots.zipped({"bot.py": "{\\rtf1"}),
    "only the one that holds": bots.zipped({"a.zip": "", "b.zip": ""}),
    "no such file": bots.zipped({"bot.toml": "program = 'y.py'", "x.py": CODE}),
    "export it as a .py": bots.zipped({"bot.ipynb": "{}"}),
    "send the source": bots.zipped({"bot.exe": "MZ"}),
    "built for a Mac": bots.zipped({"bot": b"\xcf\xfa\xed\xfe"}),
    "bot.py, main.py": bots.zipped({"bot.py": CODE, "main.py": CODE}),
    "straight quotes": bots.zipped({"bot.toml": "run = “python3 x.py”", "x.py": CODE}),
    "no `run`": bots.zipped({"bot.toml": "build = 'make'", "x.py": CODE}),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_refusals_name_the_cause_and_leave_nothing(tmp_path, reason):
    with pytest.raises(BadBot) as refusal:
        add(tmp_path, "bot.zip", REFUSED[reason])
    assert reason in str(refusal.value)
    assert files_in(tmp_path) == [PurePosixPath("sent")]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(whole=st.sampled_from([SAME_BOT["project.zip"], tarred(), tarred(mode="w")]), data=st.data())
def test_a_damaged_archive_is_refused_or_read_but_never_crashes(tmp_path_factory, whole, data):
    damaged = bytearray(whole)
    for _ in range(3):
        damaged[data.draw(st.integers(0, min(len(whole), 1500) - 1))] = data.draw(
            st.integers(0, 255)
        )
    try:
        source = add(tmp_path_factory.mktemp("damaged"), "bot.zip", bytes(damaged))
    except BadBot as refusal:
        assert str(refusal).endswith((".", '"'))
    else:
        assert files_in(source.folder)


def test_settings_as_they_are_written_on_windows(tmp_path):
    files = {"Bot.toml.txt": "\ufeffRun\xa0= 'py\xa0src\\player.py'\r\n", "src/player.py": CODE}
    assert add(tmp_path, "b.zip", bots.zipped(files)).recipe.ways[0].run == "py src/player.py"


def test_a_hundred_megabytes_of_weights_arrive_untouched(referee, tmp_path):
    weights = b"\xef\xbb\xbf\r\n" + os.urandom(1000) * 105_000
    check = f"assert os.path.getsize('weights.bin') == {len(weights)}"
    (tmp_path / "big.zip").write_bytes(
        bots.zipped({"bot.py": bots.source(setup=check), "weights.bin": weights})
    )
    assert referee.json("check", "big.zip")["status"] == "passed"


def test_a_single_file_sees_nothing_beside_it_and_may_have_any_name(referee, tmp_path):
    bots.write_folder(tmp_path, {"helper.py": "", "folder/json.py": CODE, "folder/notes.md": ""})
    bot = bots.write(
        tmp_path / "random.py", setup="import random\nrandom.choice([1])\nprint(os.listdir())"
    )
    played = referee.match(bot, "folder")
    assert played.log.startswith("['main.py']") and not any(game["faults"] for game in played.games)


def test_the_cache_forgets_what_is_long_unused(tmp_path):
    old, fresh = add(tmp_path, "a.py", CODE), add(tmp_path, "b.py", CODE + "#")
    then = old.folder.stat().st_mtime - (KEEP_DAYS + 1) * DAY
    os.utime(old.folder.parent, (then, then))
    Cache(tmp_path / "cache").clear_old()
    assert (old.folder.exists(), fresh.folder.exists()) == (False, True)
