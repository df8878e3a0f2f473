import random
import time

import pytest

from referee.basics.shipped import shipped
from referee.similar import phrases
from referee.similar.handouts import handed_out
from referee.similar.own_code import MOST_CHARACTERS, TOO_MUCH, own_code
from referee.similar.pairs import Work, compare
from referee.similar.passages import passages_of
from referee.source.folder import unpack_files
from referee.source.helper import Helper
from tests.support import bots, copies


@pytest.fixture(scope="module")
def helper():
    with Helper() as helper:
        yield helper


@pytest.fixture
def code_of(tmp_path_factory):
    def code_of(files):
        folder = tmp_path_factory.mktemp("bot")
        return own_code(unpack_files(bots.write_folder(folder / "in", files), folder / "out"))

    return code_of


@pytest.fixture
def likeness(helper, code_of):
    def likeness(*everyone, handouts=()):
        read = [phrases.phrases_of(helper, code_of(files)) for files in (*everyone, *handouts)]
        works = [Work(each, frozenset([n])) for n, each in enumerate(read[: len(everyone)])]
        return compare(works, handed_out(read[len(everyone) :]))

    return likeness


def scores(likeness):
    return {(pair.a, pair.b): pair.similarity for pair in likeness.pairs}


def python(seed, count=12):
    return copies.bot("python", copies.functions("python", seed, count))


@pytest.mark.parametrize("language", copies.SYNTAXES)
def test_disguised_and_partial_copies_stand_above_honest_work(likeness, language):
    first, second, third, fourth = (copies.functions(language, seed) for seed in range(4))
    found = scores(
        likeness(
            copies.bot(language, first),
            copies.bot(language, first, copies.DISGUISES),
            copies.bot(language, second),
            copies.bot(language, second[:6] + third[6:], copies.DISGUISES),
            copies.bot(language, fourth),
            copies.bot(language),
            copies.bot(language),
        )
    )
    assert list(found)[:2] == [(0, 1), (2, 3)] and found[0, 1] > 0.6
    assert not any(b >= 5 for _, b in found)


@pytest.mark.parametrize("language", copies.SYNTAXES)
def test_names_comments_layout_and_constants_change_nothing(likeness, language):
    written = copies.functions(language, 0, 4)
    disguises = ("renamed", "commented", "reformatted", "constants")
    found = likeness(copies.bot(language, written), copies.bot(language, written, disguises))
    assert scores(found) == {(0, 1): 1}


def test_the_first_releases_starters_and_the_tutorial_are_left_out(likeness):
    folder = shipped("referee/similar/first_release")
    old = {path.stem: path.read_text() for path in folder.iterdir()}
    blocks = shipped("docs/tutorial.md").read_text().split("```python\n")[1:]
    followed = copies.bot("python")
    followed["main.py"] += "".join(block.partition("```")[0] for block in blocks)
    assert len(old) > 10 and blocks and not likeness(old, old, followed, followed).pairs


def test_a_handout_or_what_the_class_shares_makes_no_pair(likeness):
    skeleton = copies.functions("python", "skeleton")
    class_ = [
        copies.bot("python", skeleton + copies.functions("python", seed, 3)) for seed in range(6)
    ]
    assert likeness(*class_[:2]).pairs
    assert not likeness(*class_[:2], handouts=[copies.bot("python", skeleton)]).pairs
    assert list(scores(likeness(*class_, class_[0]))) == [(0, 6)]


def test_one_solution_that_went_round_is_not_passed_over(likeness):
    assert len(likeness(*[python(0)] * 4, python(1)).pairs) == 6
    assert likeness(*[python(0)] * 6, python(1)).mostly_common == [0, 1, 2, 3, 4, 5]


def test_libraries_and_tables_make_no_pair(likeness):
    def text(language, seed):
        return copies.bot(language, copies.functions(language, seed), ["reordered"])

    luck = random.Random(1)
    table = "".join(f"  ({luck.random()}, {-luck.randrange(99)}),\n" for _ in range(30_000))
    shared = {
        "treys/deck.py": text("python", "a")["more.py"],
        "treys-1.0.dist-info/RECORD": "treys/deck.py,sha256=x,1\n",
        "json.hpp": text("cpp", "b")["more.cpp"],
        "third_party/x.c": text("c", "c")["more.c"],
        "heap.py": "# SPDX-License-Identifier: MIT\n" + text("python", "d")["more.py"],
        "parser.py": "# Generated. DO NOT EDIT\n" + text("python", "e")["more.py"],
        "weights.py": f"TABLE = [\n{table}]\n",
    }
    assert not likeness(python(0) | shared, python(1) | shared).pairs
    hidden = {"main.py": f"# SPDX-License-Identifier: MIT\nT = [{table}]\n{python(0)['main.py']}"}
    assert scores(likeness(python(0), shared | hidden))[0, 1] > 0.9


def test_neither_padding_nor_a_librarys_folder_hides_a_copy(likeness):
    written = copies.functions("python", 0)
    padded = [
        [
            each
            for at, (depth, line) in enumerate(lines)
            for each in ((depth, f"x{n}_{at} = v0 + 1"), (depth, line))
        ]
        for n, lines in enumerate(written)
    ]
    hidden = {"main.py": "import vendor.x", "vendor/x.py": copies.bot("python", padded)["main.py"]}
    assert scores(likeness(python(0), hidden))[0, 1] > 0.9


def test_a_bot_in_a_folder_called_build_is_still_read(code_of):
    code = code_of({"README.md": "Hello", "build/main.py": "print(1)"})
    assert [file.name for file in code.files] == ["build/main.py"]


def test_a_huge_minified_file_is_cut_and_crowds_out_nothing(code_of):
    code = code_of({"big.js": "var q=r(s)+t;" * 500_000, "z.js": "play()"})
    assert sum(len(file.text) for file in code.files) == MOST_CHARACTERS
    assert code.files[0].name == "z.js" and code.left_out == {"big.js": TOO_MUCH}


def test_endless_work_is_stopped_and_the_helper_goes_on():
    with Helper(0.2) as helper:
        assert helper.call(time.sleep, 600) is None and helper.call(abs, -1) is None
        helper.allow(60)
        assert helper.call(abs, -1) == 1


def test_with_no_time_to_read_them_plain_copies_are_still_found(likeness, code_of, monkeypatch):
    monkeypatch.setattr(phrases, "SECONDS_FOR_A_BOT", 0)
    assert scores(likeness(python(0), python(0))) == {(0, 1): 1}
    read = phrases.phrases_of(Helper(), code_of(python(0)))
    assert read.left_out == {"main.py": phrases.TOO_SLOW}


def test_passages_are_the_copied_function_alone(helper, likeness, code_of):
    written = copies.functions("python", 0)
    longest = max(written, key=len)
    a = copies.bot("python", written)
    b = copies.bot("python", [*copies.functions("python", 1, 3), longest], ["renamed"])
    found = likeness(a, b)
    passage = passages_of(helper, code_of(a), code_of(b), found)[0]
    shown = [line.text.strip() for line in passage.a.lines if line.mark]
    copied = [line for _, line in longest if line]
    assert set(copied) <= set(shown) and len(shown) <= len(copied) + 2
    assert "my_0v_thing" in "".join(line.text for line in passage.b.lines)
