"""Builds with a project's own CMakeLists.txt or Makefile."""

import re
import shlex

from referee_sandbox.intake.languages.base import OUTPUT, Way, quoted
from referee_sandbox.intake.project import File, Project, is_native

MAKEFILES = ("GNUmakefile", "makefile", "Makefile", "MakeFile")
CMAKE_LISTS = "CMakeLists.txt"
_CMAKE_SETTINGS = (
    "-Wno-dev --no-warn-unused-cli --log-level=WARNING -DCMAKE_BUILD_TYPE=Release"
    " -DCMAKE_CXX_STANDARD=20 -DBUILD_TESTING=OFF"
    # It is built in one folder and runs in another.
    " -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON"
)


def named_by(project: Project, manifest: File) -> list[File]:
    """The files that it mentions, as sources or as object files."""
    code = project.code(manifest)
    words = set(re.findall(r"[\w.+-]+", code))
    if re.search(r"[)}]\.(c|o)", code):  # as in `$(BOT).c`
        values = re.findall(r"(?m)(?:=|\bset\(\w+) *([\w-]+) *\)?$", code)
        words |= {f"{value}.o" for value in values}
    return [file for file in project.files if words & {file.name, f"{file.stem}.o"}]


def own_ways(project: Project, program: File) -> list[Way]:
    """CMake comes first, since a Makefile beside it is usually one that it wrote."""
    lists = [folder / CMAKE_LISTS for folder in program.parents if folder / CMAKE_LISTS in project]
    if lists:
        build = (
            f"cmake -S {quoted([lists[-1].parent])} -B {OUTPUT} {_CMAKE_SETTINGS}"
            f" && cmake --build {OUTPUT} --config Release{_target(project, lists[0], program)}"
        )
        edits = {**_without_programs(project), **_for_any_version(project, lists)}
        return [Way(build, None, edits, "cmake")]
    if makefile := project.above(program, *MAKEFILES):
        return [Way(make_command(makefile), None, _without_programs(project), "make")]
    return []


def make_command(makefile: File) -> str:
    """With -B nothing counts as up to date. An archive's dates can't be trusted for that."""
    folder = f" -C {quoted([makefile.parent])}" if makefile.parent.name else ""
    name = f" -f {makefile.name}" if makefile.name == "MakeFile" else ""
    return f"make -B{folder}{name}"


def _target(project: Project, lists: File, program: File) -> str:
    """An option to build only the program's own executable, if its name is plain to see."""
    pattern = r"(?i)\badd_executable\s*\(\s*([\w.+-]+)\s([^()]*)\)"
    targets = [
        name
        for name, sources in re.findall(pattern, project.code(lists))
        if program.name in re.findall(r"[\w.+-]+", sources)
    ]
    return f" --target {shlex.quote(targets[0])}" if len(targets) == 1 else ""


def _for_any_version(project: Project, lists: list[File]) -> dict[File, bytes]:
    """Editors ask for their own version of CMake, and new versions refuse a very old number."""
    least = r"(?i)(cmake_minimum_required\s*\(\s*VERSION\s+)(?:[\d.]+?\.\.\.)?(\d+)\.(\d+)[\d.]*"

    def as_range(found: re.Match[str]) -> str:
        major, minor = max((int(found[2][:3]), int(found[3][:3])), (3, 5))
        return f"{found[1]}3.5...{major}.{minor}"

    return {file: re.sub(least, as_range, project.text(file)).encode() for file in lists}


def _without_programs(project: Project) -> dict[File, None]:
    """So that any executable that is there after the build is a new one."""
    return dict.fromkeys(file for file in project.files if is_native(project.folder / file))
