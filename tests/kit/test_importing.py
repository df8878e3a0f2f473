import pickle
import sys
from pathlib import Path
from types import ModuleType

import pytest

from referee.kit import import_bot, score
from referee.kit.greedy import greedy
from referee.kit.parameters import BadParameter
from tests.support.bots import write_folder

RUN = "from referee.kit import run\n"
MAIN = f"""{RUN}
import helper
calls = []
def choose(turn):
    from deep.late import WORD
    import helper as again
    calls.append(turn)
    return helper.WORD, again.WORD, WORD, helper.AT_START, open("data.txt").read(), len(calls)
run(choose)
raise RuntimeError("A real process is told no more once `run` is over.")
"""


def version(folder, word):
    files = {
        "main.py": MAIN,
        "helper.py": f"WORD = {word!r}\nAT_START = open('data.txt').read()",
        "deep/late.py": f"WORD = {word!r}",
        "data.txt": word,
    }
    return write_folder(folder / word, files)


def test_a_bot_can_be_sent_to_another_process(tmp_path):
    sent = pickle.loads(pickle.dumps(import_bot(version(tmp_path, "old"))))
    assert sent(None) == ("old",) * 5 + (1,)


def test_versions_side_by_side_keep_their_own_modules_data_and_globals(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "helper", ours := ModuleType("helper"))
    before = Path.cwd(), list(sys.path), sys.modules["__main__"]
    old, new = import_bot(version(tmp_path, "old")), import_bot(version(tmp_path, "new"))
    for calls in (1, 2):
        assert (old(None), new(None)) == ((*["old"] * 5, calls), (*["new"] * 5, calls))
    assert import_bot(tmp_path / "old/main.py")(None)[-1] == 1
    (tmp_path / "old/data.txt").unlink()
    with pytest.raises(FileNotFoundError):
        old(None)
    assert (Path.cwd(), sys.path, sys.modules["__main__"]) == before
    assert sys.modules["helper"] is ours and "deep.late" not in sys.modules


PLAYS = "run(lambda turn: WORD)"
WORD = "WORD = 'found'\n"


@pytest.mark.parametrize(
    "files",
    [
        {"player.py": f"{RUN}{WORD}if __name__ == '__main__':\n    {PLAYS}", "tune.py": "1 / 0"},
        {"__main__.py": f"{RUN}from .words import WORD\n{PLAYS}", "words.py": WORD},
        {"main.py": f"{RUN}from mine.w import WORD\n{PLAYS}", "w.py": WORD, "__init__.py": ""},
        {"src/main.py": f"{RUN}from words import WORD\n{PLAYS}", "src/words.py": WORD},
        {"a.py": RUN + PLAYS, "b.py": RUN + WORD + PLAYS, "bot.toml": "\ufeffprogram = 'b.py'\r\n"},
        {"random.py": f"{RUN}import random\nrandom.seed\n{WORD}{PLAYS}"},
        {"main.py": f"{RUN}import argparse\nargparse.ArgumentParser().parse_args()\n{WORD}{PLAYS}"},
    ],
)
def test_the_program_is_found_and_run_as_in_a_match(tmp_path, files):
    assert import_bot(write_folder(tmp_path / "mine", files))(None) == "found"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"main.py": "import sys\nfor line in sys.stdin: pass"}, "without calling"),
        ({"main.c": ""}, "no Python file"),
        ({"a.py": RUN + PLAYS, "b.py": RUN + PLAYS}, "More than one"),
    ],
)
def test_what_cannot_be_loaded_says_why(tmp_path, files, why):
    with pytest.raises(ImportError, match=why):
        import_bot(write_folder(tmp_path, files))


def test_a_sample_is_loaded_by_name():
    assert score("battle", import_bot("greedy"), greedy, deals=3) == 0.5
    assert score("battle", import_bot("random"), greedy, deals=10) < 0.5


def test_parameters_take_the_kinds_of_their_defaults(tmp_path):
    code = (
        RUN + "run(lambda turn, depth=3, risk=0.5, bold=False, path='a': (depth, risk, bold, path))"
    )
    folder = write_folder(tmp_path, {"main.py": code})
    assert import_bot(folder)(None) == (3, 0.5, False, "a")
    assert repr(import_bot(folder, risk=1, bold="yes", path=7)(None)) == "(3, 1.0, True, '7')"
    for wrong in ({"dpeth": 1}, {"depth": 1.5}, {"depth": True}, {"risk": "x"}, {"bold": 2}):
        with pytest.raises(BadParameter, match=next(iter(wrong))):
            import_bot(folder, **wrong)
