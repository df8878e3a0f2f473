import io
import re

import pytest
from sqlalchemy import update

from referee_server.db import Version
from tests.support import INPUTS, awkward, bots, need_program, stand_ins, tiny_bots
from tests.support.local import Local

TWO = {"a.py": bots.source(setup="print('I am a')"), "b.py": bots.source(setup="print('I am b')")}
# The rest differ from these only in what is done before any sandbox sees them.
ONE_FOR_EACH_TOOL = {
    "cpp-cmake-include-src",
    "cpp-deep-recursion",
    "cpp-with-c-library",
    "entry-package-json",
    "entry-run-sh",
    "go-mod-newer",
    "java-lib-jar",
    "link-in-github-zip",
    "py-input-prompt",
    "py-package-relative",
    "rust-cargo-lib-and-bin",
    "stale-make-plays-old-build",
}


@pytest.mark.parametrize("which", ["one for each tool", "the rest"])
@pytest.mark.parametrize("sandbox", ["bubblewrap", "docker"])
def test_each_project_gets_its_verdict_as_an_upload(tmp_path, sandbox, which):
    if sandbox == "docker":
        stand_ins.sandbox_settings()
    else:
        for tool in ("g++", "make", "cmake", "cargo", "go", "javac", "node"):
            need_program(tool)
    site = Local.founded(tmp_path, sandbox=sandbox)
    site.set_contest("battle", is_paused=True)
    entrant = site.person("first")
    for project in sorted((INPUTS / "projects").iterdir()):
        if (project.stem in ONE_FOR_EACH_TOOL) == (which == "the rest"):
            continue
        number = entrant.upload(project.read_bytes(), file_name=project.name)
        site.worker.drain()
        version = entrant.version(number)
        assert version["status"] in ("active", "failed"), project.name
        awkward.assert_right_verdict(project.name, version["reason"], version["making"])
    assert site.visitor.version(number)["making"] is None


def log_of(site, entrant, number):
    site.worker.drain()
    return entrant.api("GET", f"matches/{entrant.version(number)['trials'][0]}/logs/0").text


def test_a_script_is_told_the_choices_and_picks_one(site):
    entrant = site.person("first")

    def send(**more):
        file = (io.BytesIO(bots.zipped(TWO)), "two.zip")
        return entrant.api("POST", "contests/battle/bots", data={"name": "x", "file": file} | more)

    assert send().json["choices"] == ["a.py", "b.py"]
    assert "a.py, b.py" in send(program="../c.py").json["message"]
    for name in "ba":
        assert f"I am {name}" in log_of(site, entrant, send(program=f"{name}.py").json["id"])


def test_the_form_keeps_the_file_only_for_its_owner(site):
    first, second = site.person("first"), site.person("second")
    page = "/contests/battle/upload"
    asked = first.post(page, name="x", file=(io.BytesIO(bots.zipped(TWO)), "two.zip")).text
    mark = re.search(r'name="held" type="hidden" value="(\w+)"', asked)[1]
    assert "no longer kept" in second.post(page, name="y", held=mark, program="b.py").text
    number = first.does(page, name="x", held=mark, program="b.py").rpartition("/")[2]
    assert "I am b" in log_of(site, first, number)


def test_a_version_from_before_makefiles_counted_is_built_as_it_was_rated(site):
    need_program("gcc")
    files = {
        "main.c": f"#ifdef BY_MAKE\nint main() {{}}\n#else\n{tiny_bots.C}#endif",
        "Makefile": "main:\n\tcc -DBY_MAKE main.c -o main",
    }
    entrant = site.person("first")
    number = entrant.upload(bots.zipped(files), file_name="p.zip")
    with site.changing() as db:
        db.execute(update(Version).values(making=None))
    site.worker.drain()
    assert entrant.version(number)["status"] == "active"
    newer = entrant.upload(bots.zipped(files | {"notes": ""}), file_name="p.zip")
    site.worker.drain()
    assert entrant.version(newer)["status"] == "failed"
