import pytest

from referee_sandbox.backends import Program
from referee_sandbox.packages.listing import BadPackageList, read_packages
from referee_sandbox.packages.shortfall import notes_on


@pytest.mark.parametrize(
    "typed",
    [
        "scikit-learn, scipy, torch",
        "SciPy\r\n\r\nScikit_Learn\r\nTORCH\r\n",
        "\ufeff# for the course\nscipy  # maths\nscikit.learn\ntorch\nscipy",
        "scipy;\tscikit-learn;\u00a0torch;",
        "pip install scipy sklearn \\\n  torch",
        "scipy, scikit-learn and PyTorch.",
        "- scipy\n- scikit-learn\n- torch",
        '"scipy", "scikit-learn", "torch",',
    ],
)
def test_a_list_is_read_however_it_is_typed(typed):
    assert read_packages(typed) == ["scikit-learn", "scipy", "torch"]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("scipy >= 1.11, < 2, torch==2.5.1", ["scipy<2,>=1.11", "torch==2.5.1"]),
        ("scipy 1.11, torch=2.5 3to2", ["3to2", "scipy==1.11.*", "torch==2.5.*"]),
        ("jax[cpu, tpu]~=0.4 six", ["jax[cpu,tpu]~=0.4", "six"]),
        ("colorama ; sys_platform == 'win32'", ['colorama; sys_platform == "win32"']),
        (" \n# nothing", []),
    ],
)
def test_versions_extras_and_conditions_are_kept(typed, read):
    assert read_packages(typed) == read
    assert read_packages("\n".join(read)) == read


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("scipy\n--index-url https://example.org/simple", "`--index-url` is one of pip's options"),
        ("scipy -r more.txt", "`-r` is one of pip's options"),
        ("git+https://example.org/a.git", "`git+https://example.org/a.git` is a web address"),
        ("torch @ https://example.org/t.whl", "`torch @ https://example.org/t.whl` is a web"),
        ("./mine", "`./mine` is a file or a folder"),
        ("mine-1.0-py3-none-any.whl", "is a file or a folder"),
        ("C:\\wheels\\mine", "is a file or a folder"),
        ("scipy==", "`scipy==` can't be read"),
        ("scipy==latest", "`scipy==latest` can't be read"),
        ("scipy, Random", "has `random` already"),
        (" ".join(f"p{number}" for number in range(301)), "the limit is 300"),
    ],
)
def test_what_is_not_a_package_is_refused_by_name(typed, said):
    with pytest.raises(BadPackageList) as refusal:
        read_packages(typed)
    assert said in str(refusal.value)


def notes(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return " ".join(notes_on(folder, Program(folder, ""), {"scipy": "1.17.1", "numpy": "2.4.6"}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_bots_requirements_are_set_against_what_is_there(tmp_path, encoding):
    frozen = (
        "# café\r\n-i https://example.org\r\nNumPy==1.26.4\r\nscipy @ file:///conda/scipy\r\n"
        "pytest==8.0 \\\r\n  --hash=sha256:00\r\nreferee\r\n-e git+https://example.org/a.git\r\n"
    )
    said = notes(tmp_path, {"requirements.txt": frozen.encode(encoding)})
    assert "not here: numpy==1.26.4 (this is 2.4.6), pytest, -e git+" in said
    assert "here are scipy 1.17.1, numpy 2.4.6." in said


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"requirements.txt": "scipy>=1"}, "All that requirements.txt asks for is here."),
        ({"pyproject.toml": '[project]\ndependencies = ["torch>2", "scipy"]'}, "here: torch."),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython="3"\njax="*"'}, "here: jax."),
        ({"pyproject.toml": "[project"}, "pyproject.toml can't be read."),
        (
            {"main.py": "import os, mine\ndef f():\n  from jax.numpy import x", "mine.py": ""},
            "imports what is not here: jax (in main.py).",
        ),
        (
            {"requirements.txt": "six", "six-1.0.dist-info/RECORD": "", "six.py": "import winreg2"},
            "All that requirements.txt asks for is here.",
        ),
    ],
)
def test_notes_name_what_is_lacking(tmp_path, files, said):
    assert said in notes(tmp_path, files)


def test_a_bot_that_asks_for_nothing_gets_no_notes(tmp_path):
    assert not notes(tmp_path, {"main.py": '"""We\nimport the rules from there."""\nimport numpy'})
