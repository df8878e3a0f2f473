import json
import re
import subprocess

from packaging.requirements import Requirement

from tests.support import ROOT, bots, need_program, tiny_bots
from tests.support.languages import need_language

STARTERS = ["python", "c", "cpp", "rust", "go", "java", "javascript", "shell"]


def test_numpy_and_the_kit_can_be_imported(any_sandbox):
    bot = bots.write(
        any_sandbox.folder / "b.py",
        setup="import numpy, referee.kit\nnumpy.linalg.inv(numpy.eye(3))",
    )
    assert any_sandbox.match(bot, "random").faults == {}


def test_the_kit_is_compiled_for_the_python_that_the_bot_runs(each_back_end):
    setup = "import referee.kit; print(os.path.exists(referee.kit.__spec__.cached))"
    bot = bots.write(each_back_end.folder / "b.py", setup=setup)
    assert each_back_end.match(bot, "random").log.split() == ["True", "True"]


ABOUT_NUMPY = """
    import numpy, platform
    numpy.ones((64, 64)) @ numpy.ones((64, 64))
    mapped = {os.path.basename(line.split()[-1]) for line in open("/proc/self/maps")}
    about = {
        "python": platform.python_version(),
        "numpy": numpy.__version__,
        "blas": [name for name in mapped if "blas" in name],
        "threads": len(os.listdir("/proc/self/task")),
    }
    print(json.dumps(about), file=sys.stderr)
"""


def locked_numpy():
    return re.findall(r"(?m)^(numpy==.*?) \\$", (ROOT / "requirements.lock").read_text())


def test_numpy_is_the_locked_version_with_its_own_blas(each_back_end):
    bot = bots.write(each_back_end.folder / "b.py", setup=ABOUT_NUMPY)
    about = json.loads(each_back_end.match(bot, "random").log.splitlines()[0])
    python = {"python_full_version": about["python"]}
    pins = map(Requirement, locked_numpy())
    (locked,) = (pin for pin in pins if not pin.marker or pin.marker.evaluate(python))
    assert about["numpy"] in locked.specifier
    assert [name.startswith("libscipy_openblas") for name in about["blas"]] == [True]
    assert about["threads"] == 1


def test_the_sandboxs_image_names_every_locked_numpy():
    assert re.findall(r'"(numpy==.*)"', (ROOT / "sandbox/Dockerfile").read_text()) == locked_numpy()


def test_a_ready_made_executable_needs_no_run_bit(referee, tmp_path):
    (tmp_path / "bot.c").write_text(tiny_bots.C)
    subprocess.run([need_program("gcc"), "bot.c"], cwd=tmp_path, check=True)
    (tmp_path / "a.out").chmod(0o644)
    assert referee.match("a.out", "random").faults == {}


def test_a_compilers_error_reaches_the_author(each_back_end):
    need_program("gcc")
    (each_back_end.folder / "oops.c").write_text("int main(void) { return undeclared_thing; }")
    assert "undeclared_thing" in each_back_end("match", "oops.c", "random", status=2).stderr


def test_a_source_is_built_once(referee, tmp_path):
    files = {"bot.toml": 'build = "date +%N"\nrun = "python3 play.py"', "play.py": bots.source()}
    folder = bots.write_folder(tmp_path / "built", files)
    (tmp_path / "same.zip").write_bytes(bots.zipped(files))
    first, second = (referee.json("check", bot)["build_output"] for bot in (folder, "same.zip"))
    (folder / "play.py").write_text(bots.source(setup="# changed"))
    assert first == second != referee.json("check", folder)["build_output"]


def test_a_missing_toolchain_is_named_and_not_blamed_on_the_bot(referee, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").symlink_to(need_program("bwrap"))
    referee.environment["PATH"] = str(tmp_path / "bin")
    said = referee("check", "go", status=2).stderr
    assert "this machine lacks" in said and "apt-get install golang-go" in said
    found = referee("doctor", "--sandbox", "bubblewrap").stdout
    assert "ok  Python" in found and "NO  Go: " in found and "golang-go" in found


def test_with_no_sandbox_it_stops_and_says_what_to_do(referee, tmp_path):
    referee.environment |= {"PATH": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/no-engine"}
    said = referee("match", "random", "greedy", status=2).stderr
    assert "apt-get install bubblewrap" in said and "Docker" in said and "--sandbox none" in said
    assert "--sandbox none" in referee("new", "mine").stdout
    assert "No sandbox confines" in referee("doctor", "--sandbox", "bubblewrap", status=1).stdout


def test_doctor_runs_a_bot_in_each_language(referee):
    for language in STARTERS:
        need_language(language)
    found = referee("doctor", "--sandbox", "bubblewrap").stdout
    assert found.count("  ok  ") == len(STARTERS) + 1 and "NO" not in found and "memory: " in found
